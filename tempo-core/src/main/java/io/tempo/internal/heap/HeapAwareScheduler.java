package io.tempo.internal.heap;

/** A scheduler whose own threads can run out of heap. */
public interface HeapAwareScheduler {
    /** {@code onTaskLost} runs when a task of the runtime has ended in an {@link OutOfMemoryError}, half done. */
    void guard(Headroom headroom, Runnable onTaskLost);
}
