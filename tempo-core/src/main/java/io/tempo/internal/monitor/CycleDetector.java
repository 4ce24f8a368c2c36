package io.tempo.internal.monitor;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.diagnosis.WaitGraph;
import io.tempo.internal.diagnosis.WaitReport;
import io.tempo.internal.job.Workload;
import io.tempo.internal.sync.Signal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds cycles of waits while other chares still run. {@link DeadlockDetector} handles a job in which no chare runs.
 */
public final class CycleDetector {
    /*
     * Each node scans its waits about once a second, and tells node 0 only when the long waits have changed. If the
     * reported waits form a cycle, every link is flushed and every node scans again. A waiter that is the same in both
     * scans has not run in between, and all that such waiters sent has arrived. So a cycle among them is real.
     *
     * A node on which nothing waits without a timeout scans half as often. A wait is reported only when a second scan sees
     * it, and that one follows after the usual period.
     */
    private static final long PERIOD_NANOS = 1_000_000_000;

    private final NodeContext node;
    private final MonitorServices services;
    private final Pinning pinning;
    private final DeadlockResolver resolver;
    private final WaitReports reports;

    // These are made in advance, since they must also run when the heap is full.
    private final Runnable scanAndReport = this::scanAndReport;
    private final Runnable scheduleScan = this::scheduleScan;

    // Only the periodic scan uses these.
    private long pauseNanos;

    // On node 0.
    private volatile boolean mustLookAgain;
    private volatile boolean isConfirming;

    public CycleDetector(MonitorServices services, Pinning pinning, StatusCollector status) {
        this.node = services.node();
        this.services = services;
        this.pinning = pinning;
        this.resolver = new DeadlockResolver(services, status);
        Rpc rpc = services.rpc();
        this.reports = new WaitReports(node.index(), rpc, services.membership());
        rpc.onRequest(
                FlushLinks.class,
                request -> services.network()
                        .drained()
                        .map(done -> Arrays.equals(services.membership().live(), request.nodes)));
        rpc.onRequest(ScanAgain.class, request -> scanAgain().map(List::of));
    }

    public void start() {
        scheduleScan();
    }

    private void scheduleScan() {
        node.scheduler().whenIdle(PERIOD_NANOS + pauseNanos, () -> inBackground(this::scanPeriodically));
    }

    /**
     * Runs a task on its own strand, since a scan of a million chares must not hold up timers or links. In a simulation
     * a scan takes no time, so it runs at once.
     */
    private void inBackground(Runnable task) {
        if (node.scheduler().isSimulated()) {
            task.run();
        } else {
            node.scheduler().newBackgroundStrand("cycle detector", task).start();
        }
    }

    private void scanPeriodically() {
        if (services.job().isClosing() || services.job().hasFailed()) {
            return;
        }
        try {
            node.headroom().runWithRetries(scanAndReport);
            if (!isConfirming && (reports.takeNews() || mustLookAgain || resolver.isLoggedCycleAwaited())) {
                collectReports();
            }
        } finally {
            node.headroom().runWithRetries(scheduleScan);
        }
    }

    private void scanAndReport() {
        WaitScan scan = new WaitScan(node.index(), services.directory(), true);
        WaitReport report = reportOf(scan);
        boolean isQuiet = !scan.isAnyWaiterStuck() && report.stalls().isEmpty() && !reports.isAnyWaitKnown();
        pauseNanos = scan.pauseNanos() + (isQuiet ? PERIOD_NANOS : 0);
        reports.update(report);
        if (!node.scheduler().isSimulated()) {
            // This scan is itself one of the runnable strands.
            pinning.look(scan.isAnyChareStuck() && node.scheduler().runnable() > 1);
        }
    }

    private WaitReport reportOf(WaitScan scan) {
        return scan.report(services.hostThreads().waiters().values(), services.replies(), services.timers());
    }

    private void collectReports() {
        int[] nodes = services.membership().live();
        isConfirming = true;
        reports.collect(nodes).subscribe(before -> inBackground(() -> analyse(nodes, before)));
    }

    private void analyse(int[] nodes, List<WaitReport> before) {
        boolean hasCycle = false;
        try {
            hasCycle = !resolver.unresolved(WaitGraph.deadlocksIn(before)).isEmpty();
        } finally {
            mustLookAgain = hasCycle;
            isConfirming = hasCycle;
        }
        if (hasCycle) {
            services.rpc()
                    .askAll(nodes, new FlushLinks(nodes))
                    .subscribe(isFlushed -> services.rpc()
                            .askAll(nodes, new ScanAgain())
                            .subscribe(after -> inBackground(() -> confirmed(nodes, before, after, isFlushed)
                                    .subscribe(done -> isConfirming = false))));
        }
    }

    private Signal<Boolean> confirmed(int[] nodes, List<WaitReport> before, List<SecondScan> after, boolean isFlushed) {
        boolean isSound = isFlushed && Arrays.equals(services.membership().live(), nodes);
        if (!isSound || services.job().isClosing() || after.stream().allMatch(SecondScan::isNodeStill)) {
            return Signal.fired(false);
        }
        List<WaitReport> unchanged = IntStream.range(0, before.size())
                .mapToObj(rank -> before.get(rank).unchangedIn(after.get(rank).report))
                .toList();
        return resolver.resolve(WaitGraph.deadlocksIn(unchanged));
    }

    private interface Observation<A> extends CombinedRequest<A> {
        @Override
        default boolean isObservation() {
            return true;
        }
    }

    /**
     * Asks a node to flush its links. It answers once all that it has sent so far has been handled, or with false if it
     * knows of other live nodes than node 0. A count would not do, since a join can make up for a loss.
     */
    @SuppressWarnings("ArrayRecordComponent")
    private record FlushLinks(int[] nodes) implements Observation<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return false;
        }

        @Override
        public Boolean combine(Boolean first, Boolean second) {
            return first && second;
        }
    }

    private record SecondScan(WaitReport report, boolean isNodeStill) {}

    private record ScanAgain() implements Observation<List<SecondScan>> {
        @Override
        public List<SecondScan> answerOfLostNode() {
            return List.of(new SecondScan(WaitReport.empty(-1), false));
        }

        @Override
        public List<SecondScan> combine(List<SecondScan> first, List<SecondScan> second) {
            return Stream.concat(first.stream(), second.stream()).toList();
        }
    }

    private Signal<SecondScan> scanAgain() {
        Signal<SecondScan> answer = new Signal<>();
        inBackground(() -> {
            WaitScan scan = new WaitScan(node.index(), services.directory(), false);
            WaitReport report = reportOf(scan);
            boolean maySend = services.timers().hasOneOff()
                    || services.timers().hasPeriodic()
                    || services.job().hasBackgroundWork()
                    || services.job().workloadStamp() == Workload.ACTIVE;
            answer.fire(new SecondScan(report, scan.isEveryChareStuck() && !maySend));
        });
        return answer;
    }
}
