package io.tempo;

public interface Scheduled {
    boolean cancel();
}
