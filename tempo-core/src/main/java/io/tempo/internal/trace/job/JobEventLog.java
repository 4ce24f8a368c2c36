package io.tempo.internal.trace.job;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link JobEvent}s of a traced job. Node 0 leads all of them and keeps the log, so no loss of a worker takes
 * any away. Any thread may call it. Each call reports something that has just ended, and began at {@code startNanos}.
 */
public final class JobEventLog {
    /** Each kind has its own limit, so that frequent checkpoints leave room for a late loss. */
    static final int MOST_OF_A_KIND = 2000;

    private final LongSupplier clock;
    private final boolean isOn;

    // Guarded by this.
    private final List<JobEvent> events = new ArrayList<>();
    private final Map<Class<?>, Integer> countsByKind = new HashMap<>();
    private long dropped;
    private long firstMoveNanos = Long.MAX_VALUE;
    private long firstRollbackNanos = Long.MAX_VALUE;

    /** The losses that no recovery has followed yet. */
    private final List<LostNode> newLosses = new ArrayList<>();

    /** The losses that led to the latest recovery. Each stepped array reports that recovery for itself. */
    private List<LostNode> recoveredLosses = List.of();

    private record LostNode(int node, long atNanos) {}

    /** A log that is not on keeps nothing. */
    public JobEventLog(LongSupplier clock, boolean isOn) {
        this.clock = clock;
        this.isOn = isOn;
    }

    public void membersMoved(
            Id array, long step, Placement before, Placement after, MoveReason reason, String detail, long startNanos) {
        if (isOn) {
            Transfers transfers = Transfers.ofMembers(before, after);
            moved(new JobEvent.Move(array, OptionalLong.of(step), reason, detail, transfers), startNanos);
        }
    }

    public void elementsMoved(Id array, Transfers transfers, MoveReason reason, String detail, long startNanos) {
        moved(new JobEvent.Move(array, OptionalLong.empty(), reason, detail, transfers), startNanos);
    }

    private synchronized void moved(JobEvent.Move move, long startNanos) {
        firstMoveNanos = Math.min(firstMoveNanos, startNanos);
        if (move.transfers().count() > 0) {
            add(move, startNanos);
        }
    }

    /** {@code array} is null for phases. */
    public void checkpointSaved(@Nullable Id array, long step, long bytes, long startNanos) {
        add(new JobEvent.Checkpoint(array, step, bytes), startNanos);
    }

    /**
     * Says that a stepped array, or the phases if {@code array} is null, can go on from a step. After a loss that is a
     * recovery, which counts from the loss. Otherwise it is a resume, unless the step is 0.
     */
    public synchronized void started(@Nullable Id array, long step, boolean isAfterLoss, long startNanos) {
        if (isAfterLoss) {
            recovered(array, step, startNanos);
            return;
        }
        // The job has gone on without those nodes, and with nothing to recover.
        newLosses.removeIf(loss -> loss.atNanos < startNanos);
        if (step > 0) {
            add(new JobEvent.Restart(array, step, List.of()), startNanos);
        }
    }

    private void recovered(@Nullable Id array, long step, long startNanos) {
        if (!newLosses.isEmpty()) {
            recoveredLosses = List.copyOf(newLosses);
            newLosses.clear();
        }
        long lostAtNanos = recoveredLosses.stream().mapToLong(LostNode::atNanos).reduce(startNanos, Math::min);
        firstRollbackNanos = Math.min(firstRollbackNanos, lostAtNanos);
        add(
                new JobEvent.Restart(
                        array,
                        step,
                        recoveredLosses.stream().map(LostNode::node).toList()),
                lostAtNanos);
    }

    public void nodeJoined(int node, long startNanos) {
        add(new JobEvent.Join(node), startNanos);
    }

    public void nodeLeft(int node, long startNanos) {
        add(new JobEvent.Leave(node), startNanos);
    }

    /** Call it before any recovery from the loss can begin. A node that was still joining has held no work. */
    public synchronized void nodeLost(int node, String reason, boolean heldWork) {
        long nowNanos = clock.getAsLong();
        if (isOn && heldWork) {
            newLosses.add(new LostNode(node, nowNanos));
        }
        add(new JobEvent(nowNanos, nowNanos, new JobEvent.Loss(node, reason)));
    }

    private void add(JobEvent.Facts facts, long startNanos) {
        add(new JobEvent(startNanos, clock.getAsLong(), facts));
    }

    private synchronized void add(JobEvent event) {
        if (!isOn) {
            return;
        }
        Class<?> kind = event.facts().getClass();
        if (countsByKind.getOrDefault(kind, 0) < MOST_OF_A_KIND) {
            countsByKind.merge(kind, 1, Integer::sum);
            events.add(event);
        } else {
            dropped++;
        }
    }

    public synchronized JobHistory history() {
        return new JobHistory(
                events.stream()
                        .sorted(Comparator.comparingLong(JobEvent::startNanos))
                        .toList(),
                dropped,
                firstMoveNanos,
                firstRollbackNanos);
    }
}
