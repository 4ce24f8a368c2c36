package io.tempo.internal.collective.base;

import io.tempo.internal.bulk.Region;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a collective call can do on one node, once all members on that node have entered it. Messages go between ranks.
 * Each is tagged with the collection, the number of the call, and a step number that the algorithm picks.
 */
public interface Port {
    int rank();

    int ranks();

    /** Sends to another rank, at most once for each step. Nobody changes the arrays afterwards. */
    void send(int rank, int step, byte[]... parts);

    /** Blocks for what another rank sent in a step. The arrays are the caller's own. */
    byte[][] receive(int rank, int step);

    /** As {@link #send}, with elements after the parts. They are copied before it returns. */
    void sendArray(int rank, int step, Region elements, byte[]... parts);

    /**
     * Lets the elements that a rank sends in a step go straight into a region of their size. It does not wait. The region
     * may be written at any time until {@link #receiveArray} returns that step.
     */
    void post(int rank, int step, Region into);

    /** Blocks for what another rank sent in a step, with or without elements. */
    Received receiveArray(int rank, int step);

    /**
     * What a rank has sent in a step.
     *
     * @param array null if it sent no elements, {@link IncomingArray#IN_PLACE} if they are in the posted region, and
     *     otherwise an array that is the caller's own
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Received(byte[][] parts, @Nullable Object array) {}

    /** Runs tasks 0 to {@code count - 1}, with the help of waiting members if cores are free. They must not block. */
    void share(int count, IntConsumer task);

    /** Fails the collection because a member's operator threw, and returns what the caller must throw. */
    RuntimeException operatorFailed(int member, Throwable thrown);
}
