package io.tempo.internal.coordinator;

import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Placement;
import io.tempo.internal.balance.Balancer;
import io.tempo.internal.balance.MoveReview;
import io.tempo.internal.balance.Moves;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.settings.StepSettings;
import io.tempo.internal.steps.StepLoop;
import io.tempo.internal.task.NodeTask;
import io.tempo.internal.trace.job.MoveReason;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides, in a stepped array's pauses, whether its members move and where to. Only the {@link StepDriver} uses it. */
final class MigrationPlanner {
    /**
     * JIT warm-up skews the first loads, so the move that corrects the first one needs only this share of the
     * threshold.
     */
    private static final double CORRECTION_SHARE = 0.3;

    private final StepSettings settings;
    private final UserLog log;

    /** The number of cores of each node, or zero for one that is not up. */
    private int[] cores = {};

    /** By member, the node where the program had placed it, if it has had to leave that node. */
    private final Map<Integer, Integer> displaced = new HashMap<>();

    private boolean mayBalance;
    private boolean isPlacedByProgram;
    private boolean awaitsCorrection;
    private @Nullable Balancer balancer;
    private MoveReview review;

    MigrationPlanner(StepSettings settings, UserLog log, Placement initialRef) {
        this.log = log;
        this.settings = settings;
        this.review = new MoveReview(settings.threshold());
        this.isPlacedByProgram = initialRef instanceof Placement.Runs;
        this.mayBalance = initialRef instanceof Placement.Blocks
                && !settings.balancePeriod().isZero();
    }

    /** Call it at each start of the array. After a rollback, no move may be undone onto a lost node. */
    void setCores(int[] byNode) {
        cores = byNode;
        review = new MoveReview(settings.threshold());
    }

    /**
     * Starts measuring a new placement. A measurement lasts at least as long as the last move took, so that moving
     * never takes most of the time.
     */
    void onPlaced(Placement placement, long tookNanos) {
        long periodNanos = Math.max(TimeUnit.NANOSECONDS.convert(settings.balancePeriod()), tookNanos);
        balancer = mayBalance && Arrays.stream(cores).filter(count -> count > 0).count() > 1
                ? new Balancer(
                        placement, cores, periodNanos, settings.threshold() * (awaitsCorrection ? CORRECTION_SHARE : 1))
                : null;
    }

    long nanosUntilDue() {
        return balancer == null ? Long.MAX_VALUE : balancer.nanosUntilDue();
    }

    long measurement() {
        return balancer == null ? 0 : balancer.measurement();
    }

    /** Tells whether the program has chosen the members' nodes, with {@code placedBy} or {@code moveTo}. */
    boolean isPlacedByProgram() {
        return isPlacedByProgram;
    }

    /** Notes a move off a leaving node, so that it can be undone if the node stays. Other arrays then spread by themselves. */
    void onEvacuation(Placement wanted, Placement given) {
        for (int member = 0; isPlacedByProgram && member < wanted.size(); member++) {
            if (wanted.nodeOf(member) != given.nodeOf(member)) {
                displaced.putIfAbsent(member, wanted.nodeOf(member));
            }
        }
    }

    private void stopBalancing() {
        mayBalance = false;
        balancer = null;
    }

    /**
     * Returns the placement that the members have asked for with {@code moveTo}, if it differs from the current one.
     * Any such call turns balancing off. A placed member also asks for the node that it had to leave, if that is up again.
     */
    Optional<PlannedMove> requestedMove(Placement now, StepLoop.Report report) {
        Map<Integer, Integer> wishes = new HashMap<>(report.wishes());
        if (!wishes.isEmpty()) {
            isPlacedByProgram = true;
            stopBalancing();
        }
        wishes.values().removeIf(node -> !isUp(node));
        displaced
                .entrySet()
                .removeIf(home -> wishes.containsKey(home.getKey()) || home.getValue() == now.nodeOf(home.getKey()));
        displaced.forEach((member, home) -> wishes.put(member, isUp(home) ? home : now.nodeOf(member)));
        wishes.entrySet().removeIf(wish -> wish.getValue() == now.nodeOf(wish.getKey()));
        return wishes.isEmpty()
                ? Optional.empty()
                : Optional.of(new PlannedMove(
                        Placement.Runs.of(
                                now.size(), cores.length, index -> wishes.getOrDefault(index, now.nodeOf(index))),
                        Collections.disjoint(wishes.keySet(), report.wishes().keySet())
                                ? MoveReason.STAY
                                : MoveReason.REQUEST));
    }

    /** A node that is still joining has an index already, but no entry in {@link #cores}. */
    private boolean isUp(int node) {
        return node < cores.length && cores[node] > 0;
    }

    /**
     * Returns a better balanced placement, or the one before a move that did not pay. The program did not ask for
     * this move, so a state that cannot be copied only turns balancing off, and does not fail the array.
     */
    Optional<PlannedMove> balancedMove(
            LiveNodes nodes, CollectionRef where, StepLoop.Report report, long tookNanos, long stepsTaken)
            throws IOException {
        PlannedMove better = balancer == null
                ? null
                : proposal(balancer, nodes, where, balancer.observe(report.loads(), tookNanos, stepsTaken));
        if (better == null) {
            return Optional.empty();
        }
        CollectionRef target = CollectionRef.of(where.id(), better.placement());
        try {
            nodes.run(where.id(), (participant, task) -> participant.checkMovable(target));
        } catch (IOException e) {
            log.warn(where + " cannot be balanced: " + e.getMessage());
            stopBalancing();
            return Optional.empty();
        }
        log.info("moving " + Moves.between(where.placement(), better.placement()) + " at step " + report.step() + ": "
                + better.detail());
        return Optional.of(better);
    }

    private @Nullable PlannedMove proposal(Balancer current, LiveNodes nodes, CollectionRef where, boolean mayPay)
            throws IOException {
        Balancer.Proposal undo = review.review(current).orElse(null);
        if (undo != null) {
            awaitsCorrection = false;
            return new PlannedMove(undo.placement(), MoveReason.UNDO, undo.reason());
        }
        Balancer.Proposal better = mayPay && review.allowsMove(current)
                ? current.propose(fetchLoads(nodes, where)).orElse(null)
                : null;
        if (better == null) {
            return null;
        }
        awaitsCorrection = !awaitsCorrection;
        review.onMoveProposed(current);
        return new PlannedMove(better.placement(), MoveReason.BALANCE, better.reason());
    }

    /** The loads of one node's members, by slot, in each of the latest measurements. */
    private record NodeLoads(int node, List<long[]> byMeasurement) {}

    /** Returns the loads of all members, by index, in each of the latest measurements. */
    private static List<long[]> fetchLoads(LiveNodes nodes, CollectionRef where) throws IOException {
        List<NodeLoads> byNode = nodes.ask(
                where.id(),
                (participant, task) -> {
                    StepLoop paused = participant.loop();
                    return paused == null ? List.of() : List.of(new NodeLoads(task.node.index(), paused.recentLoads()));
                },
                NodeTask.Combiner.concatenation());
        List<long[]> loads = Stream.generate(() -> new long[where.size()])
                .limit(byNode.getFirst().byMeasurement.size())
                .toList();
        for (NodeLoads ofNode : byNode) {
            int[] members = where.rankMap().members(where.rankMap().rankOfNode(ofNode.node));
            for (int measurement = 0; measurement < loads.size(); measurement++) {
                for (int slot = 0; slot < members.length; slot++) {
                    loads.get(measurement)[members[slot]] = ofNode.byMeasurement.get(measurement)[slot];
                }
            }
        }
        return loads;
    }
}
