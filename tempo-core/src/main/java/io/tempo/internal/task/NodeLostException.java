package io.tempo.internal.task;

/** Unwinds work that needed a node which is now lost. */
public final class NodeLostException extends RuntimeException {
    public NodeLostException() {
        super(null, null, false, false);
    }
}
