package io.tempo.internal.monitor;

import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.diagnosis.WaitReport;
import io.tempo.internal.sync.Signal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Brings each node's latest {@link WaitReport} to node 0. Nothing is sent while no report changes. */
final class WaitReports {
    /*
     * A node whose report has changed tells its parent, and node 0 then collects the changed reports along the tree. The
     * collections are numbered, and the news names the last one that its node has answered. A node passes on only the
     * first news with each number, since the next collection serves them all. After a loss every node sends the news
     * anew, in case the lost node had it.
     */

    private final int self;
    private final Rpc rpc;
    private final AtomicLong passedOn = new AtomicLong(-1);

    // Guarded by this.
    private WaitReport latest;
    private WaitReport collected;
    private long answered;

    // On node 0.
    private final Map<Integer, WaitReport> byNode = new ConcurrentHashMap<>();
    private final AtomicBoolean hasNews = new AtomicBoolean();
    private final AtomicLong collections = new AtomicLong();

    private record Changed(long afterCollection) implements ControlMessage {
        @Override
        public boolean isObservation() {
            return true;
        }
    }

    private record Collect(long number) implements CombinedRequest<List<WaitReport>> {
        @Override
        public List<WaitReport> answerOfLostNode() {
            return List.of();
        }

        @Override
        public List<WaitReport> combine(List<WaitReport> first, List<WaitReport> second) {
            return Stream.concat(first.stream(), second.stream()).toList();
        }

        @Override
        public boolean isObservation() {
            return true;
        }
    }

    WaitReports(int self, Rpc rpc, Membership membership) {
        this.self = self;
        this.rpc = rpc;
        this.latest = WaitReport.empty(self);
        this.collected = latest;
        rpc.on(Changed.class, this::passOn);
        rpc.onRequest(Collect.class, collect -> Signal.fired(takeChange(collect.number)));
        membership.onLoss(lost -> {
            long last = passedOn.getAndSet(-1);
            if (last >= 0) {
                passOn(new Changed(last));
            }
        });
    }

    /** Sets this node's report. It is safe to repeat. */
    void update(WaitReport report) {
        Changed news;
        synchronized (this) {
            latest = report;
            news = report.equals(collected) ? null : new Changed(answered);
        }
        if (news != null) {
            passOn(news);
        }
    }

    private void passOn(Changed news) {
        if (self == Membership.COORDINATOR) {
            hasNews.set(true);
        } else if (passedOn.getAndAccumulate(news.afterCollection, Math::max) < news.afterCollection) {
            try {
                rpc.tellParent(news);
            } catch (OutOfMemoryError e) {
                passedOn.set(-1);
                throw e;
            }
        }
    }

    private synchronized List<WaitReport> takeChange(long collection) {
        List<WaitReport> change = latest.equals(collected) ? List.of() : List.of(latest);
        answered = collection;
        collected = latest;
        return change;
    }

    /** Tells whether this is node 0, and some node has reported long waits or is about to. */
    boolean isAnyWaitKnown() {
        return hasNews.get()
                || byNode.values().stream().anyMatch(report -> !report.stalls().isEmpty());
    }

    /** On node 0, tells whether a report has changed since the last call. */
    boolean takeNews() {
        return hasNews.getAndSet(false);
    }

    /** On node 0, fires with the reports of the given nodes, in their order. Calls must not overlap. */
    Signal<List<WaitReport>> collect(int[] nodes) {
        return rpc.askAll(nodes, new Collect(collections.incrementAndGet())).map(changed -> {
            changed.forEach(report -> byNode.put(report.node(), report));
            return Arrays.stream(nodes)
                    .mapToObj(peer -> byNode.getOrDefault(peer, WaitReport.empty(peer)))
                    .toList();
        });
    }
}
