package io.tempo.internal.recovery;

/** How far one stepped array has got in its current run, as one node knows it. A rollback begins a new run. */
final class ArrayRun {
    volatile boolean hasEnded;

    /** The steps before this one are over. Their sends count as repeated, even if this run left some out. */
    volatile long pausedAtStep;

    /** No rollback goes back further than this step. It is {@link Long#MAX_VALUE} once the array is retired. */
    volatile long oldestStep;

    /** Tells whether this run is past the point at which it could cause an event. */
    boolean hasPassed(CausalEvent event) {
        return hasEnded || event.isBefore(pausedAtStep);
    }

    boolean canUndo(CausalEvent event) {
        return oldestStep != Long.MAX_VALUE && !event.isBefore(oldestStep);
    }
}
