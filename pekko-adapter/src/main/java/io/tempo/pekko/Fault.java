package io.tempo.pekko;

import java.util.Arrays;
import java.util.Optional;

/** A problem on a node that makes it leave the job. A worker that node 0 has started reports it in its exit code. */
enum Fault {
    FULL_HEAP(86, "its heap is full"),
    PEKKO_STOPPED(87, "its Pekko has stopped, as Pekko does when the heap is full");

    final int exitCode;

    /** Completes "Node 1 cannot go on, because ...". */
    final String description;

    Fault(int exitCode, String description) {
        this.exitCode = exitCode;
        this.description = description;
    }

    static Optional<Fault> withExitCode(int code) {
        return Arrays.stream(values()).filter(fault -> fault.exitCode == code).findFirst();
    }
}
