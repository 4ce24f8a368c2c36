package io.tempo.internal.chare;

import io.tempo.internal.diagnosis.WaitGraph;
import io.tempo.internal.diagnosis.WaitReport;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the cycles of waits that form while other chares still run. {@link DeadlockDetector} deals with a job in which none does. */
final class CycleDetector {
    /*
     * Each node looks at its waits about once a second, and tells node 0 only when the long ones have changed. If those
     * form a cycle, every link is flushed and every node looks again. A waiter that is the same in both looks has not
     * run in between, and all that such waiters sent has arrived. So a cycle among them is real.
     */
    private static final long PERIOD_NANOS = 1_000_000_000;

    private final Node node;
    private final DeadlockResolver resolver;
    private final Map<Long, ExternalWaiter> hostThreads = new ConcurrentHashMap<>();
    private final AtomicLong serials = new AtomicLong();

    /** Only the periodic look uses it. */
    private @Nullable WaitReport lastSent;

    // On node 0.
    private final Map<Integer, WaitReport> reports = new ConcurrentHashMap<>();
    private final AtomicBoolean hasNews = new AtomicBoolean();
    private volatile boolean isConfirming;

    CycleDetector(Node node) {
        this.node = node;
        this.resolver = new DeadlockResolver(node);
    }

    void start() {
        lookAfter(0);
    }

    long nextSerial() {
        return serials.incrementAndGet();
    }

    /** Returns the waits of the threads that drive no chare, by their serials. */
    Map<Long, ExternalWaiter> hostThreads() {
        return hostThreads;
    }

    private void lookAfter(long extraNanos) {
        node.scheduler.whenIdle(PERIOD_NANOS + extraNanos, () -> inBackground(this::look));
    }

    /** A look at a million chares must hold up no timer and no link. In a simulation it takes no time. */
    private void inBackground(Runnable task) {
        if (node.scheduler.isSimulated()) {
            task.run();
        } else {
            node.scheduler.newBackgroundStrand("cycle detector", task).start();
        }
    }

    private void look() {
        if (node.shutdown.hasBegun() || node.failures.isNodeLost()) {
            return;
        }
        WaitScan scan = new WaitScan(node.index, node.directory, true);
        try {
            WaitReport report = reportOf(scan);
            if (!report.equals(lastSent != null ? lastSent : WaitReport.empty(node.index))) {
                lastSent = report;
                node.peers.tell(0, new Changed(report));
            }
            if (!node.scheduler.isSimulated()) {
                // This look is itself one of the runnable strands.
                node.pinning.look(scan.isAnyChareStuck() && node.scheduler.runnable() > 1);
            }
            if (!isConfirming && (hasNews.getAndSet(false) || resolver.isLoggedCycleAwaited())) {
                analyse();
            }
        } finally {
            lookAfter(scan.pauseNanos());
        }
    }

    private WaitReport reportOf(WaitScan scan) {
        return scan.report(hostThreads.values(), node.replies, node.scheduledSends);
    }

    private record Changed(WaitReport report) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.cycles.reports.put(report.node(), report);
            node.cycles.hasNews.set(true);
        }

        @Override
        public boolean isObservation() {
            return true;
        }
    }

    private void analyse() {
        int[] nodes = node.peers.allNodes();
        List<WaitReport> before = Arrays.stream(nodes)
                .mapToObj(peer -> reports.getOrDefault(peer, WaitReport.empty(peer)))
                .toList();
        if (resolver.unresolved(WaitGraph.deadlocksIn(before)).isEmpty()) {
            return;
        }
        isConfirming = true;
        node.peers
                .askAll(nodes, new FlushLinks())
                .subscribe(flushed -> node.peers
                        .askAll(nodes, new LookAgain())
                        .subscribe(after -> inBackground(
                                () -> confirmed(before, after, flushed).subscribe(done -> {
                                    hasNews.set(true);
                                    isConfirming = false;
                                }))));
    }

    private Signal<Boolean> confirmed(List<WaitReport> before, List<SecondLook> after, List<Boolean> flushed) {
        boolean isSound = !flushed.contains(false) && node.peers.allNodes().length == before.size();
        if (!isSound || node.shutdown.hasBegun() || after.stream().allMatch(SecondLook::isNodeStill)) {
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

    /** The answer comes once all that the node has sent so far has had its effect. */
    private record FlushLinks() implements Observation<Boolean> {
        @Override
        public Signal<Boolean> answerOn(Node node) {
            return node.peers.askAll(node.peers.allNodes(), new Ping()).map(answers -> !answers.contains(false));
        }

        @Override
        public Boolean answerOfLostNode() {
            return false;
        }
    }

    private record Ping() implements Observation<Boolean> {
        @Override
        public Signal<Boolean> answerOn(Node node) {
            return Signal.fired(true);
        }

        @Override
        public Boolean answerOfLostNode() {
            return false;
        }
    }

    private record SecondLook(WaitReport report, boolean isNodeStill) {}

    private record LookAgain() implements Observation<SecondLook> {
        @Override
        public Signal<SecondLook> answerOn(Node node) {
            Signal<SecondLook> answer = new Signal<>();
            node.cycles.inBackground(() -> {
                WaitScan scan = new WaitScan(node.index, node.directory, false);
                WaitReport report = node.cycles.reportOf(scan);
                boolean hasTimers = node.timers.once.get() + node.timers.periodic.get() > 0;
                answer.fire(new SecondLook(report, scan.isEveryChareStuck() && !hasTimers));
            });
            return answer;
        }

        @Override
        public SecondLook answerOfLostNode() {
            return new SecondLook(WaitReport.empty(-1), false);
        }
    }
}
