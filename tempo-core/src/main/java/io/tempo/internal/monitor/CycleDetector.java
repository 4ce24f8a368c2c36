package io.tempo.internal.monitor;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.diagnosis.WaitGraph;
import io.tempo.internal.diagnosis.WaitReport;
import io.tempo.internal.sync.Signal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds cycles of waits while other chares still run. {@link DeadlockDetector} handles a job in which no chare runs.
 */
public final class CycleDetector {
    /*
     * Each node scans its waits about once a second, and tells node 0 only when the long waits have changed. If the
     * reported waits form a cycle, every link is flushed and every node scans again. A waiter that is the same in both
     * scans has not run in between, and all that such waiters sent has arrived. So a cycle among them is real.
     */
    private static final long PERIOD_NANOS = 1_000_000_000;

    private final NodeContext node;
    private final MonitorServices services;
    private final Pinning pinning;
    private final DeadlockResolver resolver;

    // These are made in advance, since they must also run when the heap is full.
    private final Runnable scanAndReport = this::scanAndReport;
    private final Runnable scheduleScan = this::scheduleScan;

    // Only the periodic scan uses these.
    private @Nullable WaitReport lastSent;
    private long pauseNanos;

    // On node 0.
    private final Map<Integer, WaitReport> reports = new ConcurrentHashMap<>();
    private final AtomicBoolean hasNewReports = new AtomicBoolean();
    private volatile boolean isConfirming;

    public CycleDetector(MonitorServices services, Pinning pinning, StatusCollector status) {
        this.node = services.node();
        this.services = services;
        this.pinning = pinning;
        this.resolver = new DeadlockResolver(services, status);
        Rpc rpc = services.rpc();
        rpc.on(Changed.class, changed -> {
            reports.put(changed.report.node(), changed.report);
            hasNewReports.set(true);
        });
        rpc.onRequest(FlushLinks.class, request -> rpc.askAll(new Ping()).map(answers -> !answers.contains(false)));
        rpc.onRequest(Ping.class, request -> Signal.fired(true));
        rpc.onRequest(ScanAgain.class, request -> scanAgain());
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
            if (!isConfirming && (hasNewReports.getAndSet(false) || resolver.isLoggedCycleAwaited())) {
                analyse();
            }
        } finally {
            node.headroom().runWithRetries(scheduleScan);
        }
    }

    private void scanAndReport() {
        WaitScan scan = new WaitScan(node.index(), services.directory(), true);
        WaitReport report = reportOf(scan);
        pauseNanos = scan.pauseNanos();
        if (!report.equals(lastSent != null ? lastSent : WaitReport.empty(node.index()))) {
            services.rpc().tellCoordinator(new Changed(report));
            lastSent = report;
        }
        if (!node.scheduler().isSimulated()) {
            // This scan is itself one of the runnable strands.
            pinning.look(scan.isAnyChareStuck() && node.scheduler().runnable() > 1);
        }
    }

    private WaitReport reportOf(WaitScan scan) {
        return scan.report(services.hostThreads().waiters().values(), services.replies(), services.timers());
    }

    private record Changed(WaitReport report) implements ControlMessage {
        @Override
        public boolean isObservation() {
            return true;
        }
    }

    private void analyse() {
        int[] nodes = services.membership().live();
        List<WaitReport> before = Arrays.stream(nodes)
                .mapToObj(peer -> reports.getOrDefault(peer, WaitReport.empty(peer)))
                .toList();
        if (resolver.unresolved(WaitGraph.deadlocksIn(before)).isEmpty()) {
            return;
        }
        isConfirming = true;
        services.rpc()
                .askAll(nodes, new FlushLinks())
                .subscribe(flushed -> services.rpc()
                        .askAll(nodes, new ScanAgain())
                        .subscribe(after -> inBackground(
                                () -> confirmed(before, after, flushed).subscribe(done -> {
                                    hasNewReports.set(true);
                                    isConfirming = false;
                                }))));
    }

    private Signal<Boolean> confirmed(List<WaitReport> before, List<SecondScan> after, List<Boolean> flushed) {
        boolean isSound = !flushed.contains(false) && services.membership().live().length == before.size();
        if (!isSound || services.job().isClosing() || after.stream().allMatch(SecondScan::isNodeStill)) {
            return Signal.fired(false);
        }
        List<WaitReport> unchanged = IntStream.range(0, before.size())
                .mapToObj(rank -> before.get(rank).unchangedIn(after.get(rank).report))
                .toList();
        return resolver.resolve(WaitGraph.deadlocksIn(unchanged));
    }

    private interface Observation<A> extends Request<A> {
        @Override
        default boolean isObservation() {
            return true;
        }
    }

    /** Asks a node to flush its links. It answers once all that it has sent so far has been handled. */
    private record FlushLinks() implements Observation<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return false;
        }
    }

    private record Ping() implements Observation<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return false;
        }
    }

    private record SecondScan(WaitReport report, boolean isNodeStill) {}

    private record ScanAgain() implements Observation<SecondScan> {
        @Override
        public SecondScan answerOfLostNode() {
            return new SecondScan(WaitReport.empty(-1), false);
        }
    }

    private Signal<SecondScan> scanAgain() {
        Signal<SecondScan> answer = new Signal<>();
        inBackground(() -> {
            WaitScan scan = new WaitScan(node.index(), services.directory(), false);
            WaitReport report = reportOf(scan);
            boolean maySend = services.timers().hasOneOff()
                    || services.timers().hasPeriodic()
                    || services.job().hasBackgroundWork();
            answer.fire(new SecondScan(report, scan.isEveryChareStuck() && !maySend));
        });
        return answer;
    }
}
