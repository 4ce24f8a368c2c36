package io.tempo.internal.coordinator;

import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Placement;
import io.tempo.internal.balance.Balancer;
import io.tempo.internal.balance.Moves;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.settings.StepSettings;
import io.tempo.internal.steps.StepLoop;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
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

    /** The number of cores of each node, or zero for a lost node. */
    private int[] cores = {};

    private boolean mayBalance;
    private boolean awaitsCorrection;
    private @Nullable Balancer balancer;

    MigrationPlanner(StepSettings settings, UserLog log, Placement initialRef) {
        this.log = log;
        this.settings = settings;
        this.mayBalance = initialRef instanceof Placement.Blocks
                && !settings.balancePeriod().isZero();
    }

    void setCores(int[] byNode) {
        cores = byNode;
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

    private void stopBalancing() {
        mayBalance = false;
        balancer = null;
    }

    /**
     * Returns the placement that the members have asked for with {@code moveTo}, if it differs from the current one.
     * Any such call turns balancing off.
     */
    Optional<Placement> requestedMove(Placement now, List<StepLoop.Report> reports) {
        Map<Integer, Integer> wishes = new HashMap<>();
        reports.forEach(report -> wishes.putAll(report.wishes()));
        if (!wishes.isEmpty()) {
            stopBalancing();
        }
        wishes.entrySet().removeIf(wish -> cores[wish.getValue()] == 0 || wish.getValue() == now.nodeOf(wish.getKey()));
        return wishes.isEmpty()
                ? Optional.empty()
                : Optional.of(Placement.Runs.of(
                        now.size(), cores.length, index -> wishes.getOrDefault(index, now.nodeOf(index))));
    }

    /**
     * Returns a better balanced placement, if there is one. The program did not ask for this move, so a state that
     * cannot be copied only turns balancing off, and does not fail the array.
     */
    Optional<Placement> balancedMove(
            PhaseRunner phases, CollectionRef where, List<StepLoop.Report> reports, long tookNanos, long stepsTaken) {
        Balancer.Proposal better = balancer == null
                ? null
                : balancer.observe(loads(where, reports), tookNanos, stepsTaken).orElse(null);
        if (better == null) {
            return Optional.empty();
        }
        CollectionRef target = CollectionRef.of(where.id(), better.placement());
        try {
            phases.run(where.id(), (participant, task) -> participant.checkMovable(target));
        } catch (IOException e) {
            log.warn(where + " cannot be balanced: " + e.getMessage());
            stopBalancing();
            return Optional.empty();
        }
        log.info("moving " + Moves.between(where.placement(), better.placement()) + " at step "
                + reports.getFirst().step() + ": " + better.reason());
        awaitsCorrection = !awaitsCorrection;
        return Optional.of(better.placement());
    }

    private static long[] loads(CollectionRef where, List<StepLoop.Report> reports) {
        long[] loads = new long[where.size()];
        for (int rank = 0; rank < reports.size(); rank++) {
            int[] members = where.rankMap().members(rank);
            for (int slot = 0; slot < members.length; slot++) {
                loads[members[slot]] = reports.get(rank).loads()[slot];
            }
        }
        return loads;
    }
}
