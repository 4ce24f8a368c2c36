package io.tempo.cli.report.trace;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that has happened to the job as a whole. A number that does not apply, or is not known, is {@link
 * Trace#NOBODY}.
 *
 * @param array null for the events of nodes and of phases
 * @param group the array's {@link Trace.Chare#group}
 * @param step counts phases if there is no array
 * @param nodes the node that joined, left or was lost, or those whose loss led to a recovery
 * @param detail what the balancer had measured, or why a node was lost. It may be empty
 * @param move null unless this is a move
 */
public record JobEvent(
        Kind kind,
        long startNanos,
        long durationNanos,
        @Nullable String array,
        int group,
        long step,
        long bytes,
        List<Long> nodes,
        String detail,
        @Nullable Move move) {
    /** A trace holds these names in lower case. */
    public enum Kind {
        MOVE,
        CHECKPOINT,
        RECOVERY,
        RESUME,
        JOIN,
        LEAVE,
        LOSS
    }

    /**
     * What has moved, and why.
     *
     * @param reason as the trace has it, or empty
     * @param count how many members or elements have moved. The routes may leave some out
     */
    public record Move(boolean isOfElements, String reason, long count, List<Route> routes) {}

    /** What has gone from one node to another. {@code which} has the indices or the names of the first few. */
    public record Route(long from, long to, long count, String which) {}

    public long endNanos() {
        return startNanos + durationNanos;
    }
}
