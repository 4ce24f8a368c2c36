package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;

/**
 * Something that a stepped array did, and that the outside chares of one node may have seen: an output, or the array's
 * end. It names no object of that node, so another node can keep it.
 *
 * @param node where it may have been seen
 * @param epoch that node's entry in the first clock that covers it
 * @param channel as {@link Output#channel}
 * @param count how many outputs the channel had carried in that step, with this one
 */
record CausalEvent(int node, long epoch, Id array, long channel, long step, long count) {
    /** No output comes from this step, so only the array's end can repeat such an event. */
    static final long STEP_OF_END = Long.MAX_VALUE;

    /** A channel of one array. */
    record Key(Id array, long channel) {}

    Key key() {
        return new Key(array, channel);
    }

    /** Tells whether a checkpoint at a step includes this event. Step 0 has no checkpoint, so it includes nothing. */
    boolean isBefore(long checkpointStep) {
        return checkpointStep > 0 && step < checkpointStep;
    }

    Channel.Position position() {
        return new Channel.Position(step, count, 0);
    }
}
