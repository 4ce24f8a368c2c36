package io.tempo.pekko.internal.wire;

import java.util.Arrays;
import java.util.Optional;

/** A problem on a node that makes it leave the job. A worker that node 0 has started reports it in its exit code. */
public enum Fault {
    FULL_HEAP(86, "its heap is full"),
    PEKKO_STOPPED(87, "its Pekko has stopped, as Pekko does when the heap is full");

    public final int exitCode;

    /** Completes "Node 1 cannot go on, because ...". */
    public final String description;

    Fault(int exitCode, String description) {
        this.exitCode = exitCode;
        this.description = description;
    }

    public static Optional<Fault> withExitCode(int code) {
        return Arrays.stream(values()).filter(fault -> fault.exitCode == code).findFirst();
    }
}
