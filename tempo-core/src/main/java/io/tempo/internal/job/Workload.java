package io.tempo.internal.job;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.spi.Strand;
import java.util.List;
import java.util.stream.LongStream;

/** Work of one node that has no chare while it waits for its turn, or even while it runs. */
public interface Workload {
    /** What {@link #stampIfStill} returns while some of the work can run. */
    long ACTIVE = -1;

    /**
     * Returns {@link #ACTIVE}, unless all that is left of the work waits as a chare. Two equal readings of any other
     * value prove that no work has come or begun in between.
     */
    long stampIfStill();

    /**
     * As {@link #stampIfStill}, for the work that a stepped array's chares have made. Work that only a move or a change of
     * nodes holds up counts as active, since it will go on without any message.
     */
    long stampIfStill(Id owner);

    /** Adds up the stamps of several parts. */
    static long sum(LongStream stamps) {
        return stamps.reduce(0, (first, second) -> first == ACTIVE || second == ACTIVE ? ACTIVE : first + second);
    }

    /** A piece of work that runs without a chare, under the address that its chare would have. */
    record Running(ChareRef address, Strand strand) {}

    /** Returns what the job's status would otherwise miss. */
    List<Running> running();

    /** Names what is unfinished, for the warning of a job that closes too early. */
    List<String> unfinished();

    /** Drops what has not begun, and interrupts the rest. */
    void stop();
}
