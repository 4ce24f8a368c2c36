package io.tempo.internal.element;

/**
 * Stands in a lane for an object that can be loaded again from elsewhere. So a move or a checkpoint leaves it out, and its
 * element keeps its messages, timers and watches when it leaves memory.
 */
public interface CachedObject {
    /** Returns the program's object. */
    Object object();
}
