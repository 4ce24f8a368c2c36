package io.tempo.spi;

/** Why a strand is parked. */
@FunctionalInterface
public interface Wait {
    /** Completes the sentence "It waits ...", as in {@code for "halo" from array#1[2]}. Any thread may call it. */
    String describe();
}
