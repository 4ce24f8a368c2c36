package io.tempo.internal.collective.base;

import java.util.function.IntConsumer;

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

    /** Runs tasks 0 to {@code count - 1}, with the help of waiting members if cores are free. They must not block. */
    void share(int count, IntConsumer task);

    /** Fails the collection because a member's operator threw, and returns what the caller must throw. */
    RuntimeException operatorFailed(int member, Throwable thrown);
}
