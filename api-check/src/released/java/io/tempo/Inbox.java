package io.tempo;

public interface Inbox extends Chare, AutoCloseable {
    void close();
}
