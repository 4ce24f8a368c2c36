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

/** Finds the cycles of waits that form while other chares still run. {@link DeadlockDetector} deals with a job in which none does. */
public final class CycleDetector {
    /*
     * Each node looks at its waits about once a second, and tells node 0 only when the long ones have changed. If those
     * form a cycle, every link is flushed and every node looks again. A waiter that is the same in both looks has not
     * run in between, and all that such waiters sent has arrived. So a cycle among them is real.
     */
    private static final long PERIOD_NANOS = 1_000_000_000;

    private final NodeContext node;
    private final MonitorServices services;
    private final Pinning pinning;
    private final DeadlockResolver resolver;

    /** Only the periodic look uses it. */
    private @Nullable WaitReport lastSent;

    // On node 0.
    private final Map<Integer, WaitReport> reports = new ConcurrentHashMap<>();
    private final AtomicBoolean hasNews = new AtomicBoolean();
    private volatile boolean isConfirming;

    public CycleDetector(MonitorServices services, Pinning pinning, StatusCollector status) {
        this.node = services.node();
        this.services = services;
        this.pinning = pinning;
        this.resolver = new DeadlockResolver(services, status);
        Rpc rpc = services.rpc();
        rpc.on(Changed.class, changed -> {
            reports.put(changed.report.node(), changed.report);
            hasNews.set(true);
        });
        rpc.onRequest(FlushLinks.class, request -> rpc.askAll(new Ping()).map(answers -> !answers.contains(false)));
        rpc.onRequest(Ping.class, request -> Signal.fired(true));
        rpc.onRequest(LookAgain.class, request -> lookAgain());
    }

    public void start() {
        lookAfter(0);
    }

    private void lookAfter(long extraNanos) {
        node.scheduler().whenIdle(PERIOD_NANOS + extraNanos, () -> inBackground(this::look));
    }

    /** A look at a million chares must hold up no timer and no link. In a simulation it takes no time. */
    private void inBackground(Runnable task) {
        if (node.scheduler().isSimulated()) {
            task.run();
        } else {
            node.scheduler().newBackgroundStrand("cycle detector", task).start();
        }
    }

    private void look() {
        if (services.job().isClosing() || services.job().hasFailed()) {
            return;
        }
        WaitScan scan = new WaitScan(node.index(), services.directory(), true);
        try {
            WaitReport report = reportOf(scan);
            if (!report.equals(lastSent != null ? lastSent : WaitReport.empty(node.index()))) {
                lastSent = report;
                services.rpc().tellCoordinator(new Changed(report));
            }
            if (!node.scheduler().isSimulated()) {
                // This look is itself one of the runnable strands.
                pinning.look(scan.isAnyChareStuck() && node.scheduler().runnable() > 1);
            }
            if (!isConfirming && (hasNews.getAndSet(false) || resolver.isLoggedCycleAwaited())) {
                analyse();
            }
        } finally {
            lookAfter(scan.pauseNanos());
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
                        .askAll(nodes, new LookAgain())
                        .subscribe(after -> inBackground(
                                () -> confirmed(before, after, flushed).subscribe(done -> {
                                    hasNews.set(true);
                                    isConfirming = false;
                                }))));
    }

    private Signal<Boolean> confirmed(List<WaitReport> before, List<SecondLook> after, List<Boolean> flushed) {
        boolean isSound = !flushed.contains(false) && services.membership().live().length == before.size();
        if (!isSound || services.job().isClosing() || after.stream().allMatch(SecondLook::isNodeStill)) {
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

    /** The answer comes once all that the node has sent so far has been handled. */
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

    private record SecondLook(WaitReport report, boolean isNodeStill) {}

    private record LookAgain() implements Observation<SecondLook> {
        @Override
        public SecondLook answerOfLostNode() {
            return new SecondLook(WaitReport.empty(-1), false);
        }
    }

    private Signal<SecondLook> lookAgain() {
        Signal<SecondLook> answer = new Signal<>();
        inBackground(() -> {
            WaitScan scan = new WaitScan(node.index(), services.directory(), false);
            WaitReport report = reportOf(scan);
            boolean maySend = services.timers().hasOneOff()
                    || services.timers().hasPeriodic()
                    || services.job().hasBackgroundWork();
            answer.fire(new SecondLook(report, scan.isEveryChareStuck() && !maySend));
        });
        return answer;
    }
}
