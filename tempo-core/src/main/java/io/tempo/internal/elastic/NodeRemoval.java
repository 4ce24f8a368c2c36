package io.tempo.internal.elastic;

import io.tempo.TempoException;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.job.Failure;
import io.tempo.internal.keyed.Repartitioner;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.LeaveObstacle;
import io.tempo.internal.task.NodeLostException;
import io.tempo.internal.task.NodeTask;
import io.tempo.internal.task.NodeTasks;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt of node 0 to have a worker hand over all that it holds, and leave. It runs on a background strand. */
final class NodeRemoval {
    /*
     * 1. The node is leaving, so no new work goes there.
     * 2. Elements move at once, and members at the end of their step. This is repeated until the node is empty, since a call or
     *    a fork that runs there must end first. Between two rounds nothing is held, so the work that it waits for can go on.
     * 3. Node 0 takes the shared values that no other node has.
     * 4. The node is exiting. Its end now costs the job nothing, so all nodes can treat that as they treat a loss.
     */

    private static final String STILL_MOVING = "a move is still under way, or waits for a call to end";
    private static final long FIRST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 100_000_000;

    private final NodeChangeServices services;
    private final NodeStates states;
    private final Membership membership;
    private final int node;
    private final boolean endsAnyway;
    private final BackgroundTask task;
    private final Wait wait;
    private final NodeTasks.On<LeavingNode> leaver;
    private Repartitioner.@Nullable Ranges rangesBefore;

    /** Whether a round is under way that can still be refused. The round and the timer each clear it, and the first one wins. */
    private final AtomicBoolean isInRound = new AtomicBoolean();

    /** What the latest round has found. */
    private volatile String latestClause = STILL_MOVING;

    /** @param endsAnyway as in {@link NodeManager#drain}, and otherwise as in {@link NodeManager#removeNode} */
    NodeRemoval(NodeChangeServices services, NodeStates states, int node, boolean endsAnyway, BackgroundTask task) {
        this.services = services;
        this.states = states;
        this.membership = services.membership();
        this.node = node;
        this.endsAnyway = endsAnyway;
        this.task = task;
        this.wait = () -> "for node " + node + " to leave";
        this.leaver = on(new int[] {node});
    }

    private NodeTasks.On<LeavingNode> on(int[] nodes) {
        return services.base().tasks().on(nodes, LeavingNode.class, task, wait);
    }

    /**
     * Returns nothing once the node has left, or else a clause that says why it has not. A move cannot be cut short, so if one
     * outlasts the limit, {@code onLate} gets that clause at the limit. It must not block.
     */
    Optional<String> run(Duration limit, Signal<Boolean> isGone, Consumer<String> onLate) {
        long beganNanos = services.node().scheduler().nowNanos();
        long deadlineNanos = services.node().deadlineAfter(limit);
        Runnable cancelTimer = services.node().scheduler().after(TimeUnit.NANOSECONDS.convert(limit), () -> {
            if (isInRound.compareAndSet(true, false)) {
                onLate.accept(describeTimeout(limit));
            }
        });
        Optional<String> refusal;
        try {
            refusal = handOver(limit, deadlineNanos);
        } finally {
            cancelTimer.run();
        }
        if (refusal.isPresent()) {
            undo();
            return refusal;
        }
        List<Failure> failures = List.of();
        try {
            Optional.ofNullable(services.traces()).ifPresent(traces -> traces.collectFrom(node, task));
            failures = leaver.ask((leaving, there) -> leaving.finish(there), NodeTask.Combiner.concatenation());
        } catch (IOException | NodeLostException endedTooSoon) {
            // It held nothing any more, and node 0 has had the reports of its failures.
        }
        task.await(states.setExiting(node, failures), wait);
        services.rpc().tell(node, new LeavingNode.Exit());
        task.await(isGone, wait);
        if (services.lostNodes().contains(node)) {
            return Optional.of(describeEnd());
        }
        services.node().jobEvents().nodeLeft(node, beganNanos);
        services.node()
                .log()
                .info("node " + node + " has left; the job has " + NodeManager.describe(membership.active().length));
        return Optional.empty();
    }

    private Optional<String> handOver(Duration limit, long deadlineNanos) {
        Scheduler scheduler = services.node().scheduler();
        for (long pauseNanos = FIRST_PAUSE_NANOS; ; pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS)) {
            Optional<LeaveObstacle> obstacle;
            try {
                isInRound.set(true);
                obstacle = round();
            } catch (NodeLostException e) {
                obstacle = Optional.of(LeaveObstacle.passing("another node was lost meanwhile"));
            } catch (IOException | TempoException e) {
                task.checkPeers();
                return Optional.of(ErrorText.describe(e));
            } finally {
                isInRound.set(false);
            }
            if (obstacle.isEmpty()) {
                return Optional.empty();
            } else if (membership.isLost(node)) {
                return Optional.of(describeEnd());
            } else if (obstacle.get().isLasting() && !endsAnyway) {
                return Optional.of(obstacle.get().clause());
            }
            latestClause = obstacle.get().clause();
            task.pause(wait, Math.min(deadlineNanos, scheduler.nowNanos() + pauseNanos));
            if (scheduler.nowNanos() >= deadlineNanos) {
                return Optional.of(describeTimeout(limit));
            }
        }
    }

    private String describeTimeout(Duration limit) {
        return (limit.equals(services.node().settings().leaveTimeout())
                        ? "at the end of"
                        : "after " + limit.toMillis() + " ms, its share of")
                + " tempo.cluster.leave-timeout, " + latestClause;
    }

    private String describeEnd() {
        String loss = services.lostNodes().reasons().get(node);
        return loss == null ? LeavingNode.REASON : "it is lost: " + loss;
    }

    /** Returns nothing if the node is exiting now. */
    private Optional<LeaveObstacle> round() throws IOException {
        if (rangesBefore == null) {
            Optional<LeaveObstacle> resident = leaver.ask((leaving, there) -> leaving.resident(), LeaveObstacle::worse);
            if (!endsAnyway && resident.filter(LeaveObstacle::isLasting).isPresent()) {
                return resident;
            }
            task.await(states.setLeaving(node, !endsAnyway), wait);
            on(membership.active()).run(LeavingNode::flush);
            rangesBefore = services.keyedArrays().ranges();
        }
        return services.exclusively(task, () -> {
            services.keyedArrays().evacuate(node, task);
            Optional<LeaveObstacle> obstacle = services.steppedArrays().evacuate(node, task);
            // While members are there, they may still await the forks that a look at the remainder would drop.
            boolean hasMembers = obstacle.isPresent();
            obstacle = LeaveObstacle.worse(
                    obstacle,
                    leaver.ask(
                            (leaving, there) -> hasMembers ? leaving.resident() : leaving.remainder(),
                            LeaveObstacle::worse));
            if (obstacle.isPresent()) {
                return obstacle;
            }
            if (!services.shared().takeOverFrom(node, task)) {
                return Optional.of(LeaveObstacle.passing("it holds the only copy of a shared value"));
            }
            if (!isInRound.compareAndSet(true, false)) {
                return Optional.of(LeaveObstacle.passing(STILL_MOVING));
            }
            return services.steppedArrays().release(node, () -> states.markExitingHere(node), task);
        });
    }

    /** Lets the node take work again, and brings back what has been moved. */
    private void undo() {
        if (endsAnyway || membership.stateOf(node) != Membership.State.LEAVING) {
            return;
        }
        task.await(states.set(node, Membership.State.UP), wait);
        Repartitioner.Ranges before = rangesBefore;
        try {
            services.exclusively(task, () -> {
                services.steppedArrays().spread(task);
                if (before != null) {
                    services.keyedArrays().restore(before, task);
                }
                return true;
            });
        } catch (IOException | NodeLostException dealtWithElsewhere) {
            // The array has failed and says why, or the loss of a node halts or repairs it.
        }
    }
}
