package io.tempo.internal.trace.job;

import io.tempo.internal.address.Id;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Something that has happened to the job. Its times are on node 0's clock. */
public record JobEvent(long startNanos, long endNanos, Facts facts) {
    /** What has happened. */
    public sealed interface Facts {}

    /**
     * A move of members or elements.
     *
     * @param step empty for a keyed array
     * @param detail what the balancer has measured, or empty
     */
    public record Move(Id array, OptionalLong step, MoveReason reason, String detail, Transfers transfers)
            implements Facts {}

    /** For phases, {@code array} is null and {@code step} counts phases. */
    public record Checkpoint(@Nullable Id array, long step, long bytes) implements Facts {}

    /**
     * A recovery or a resume.
     *
     * @param array null for phases, and {@code step} then counts phases
     * @param lostNodes empty for a resume
     */
    public record Restart(@Nullable Id array, long step, List<Integer> lostNodes) implements Facts {}

    public record Join(int node) implements Facts {}

    public record Leave(int node) implements Facts {}

    public record Loss(int node, String reason) implements Facts {}
}
