package io.tempo.internal.job;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.PeerTally;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Wait;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the creations that still run on this node, and finds the moment at which none runs on any node. */
public final class TerminationDetector {
    private final NodeContext node;
    private final Membership membership;
    private final Rpc rpc;
    private final AtomicInteger running = new AtomicInteger();
    private final PeerTally creationsSent;
    private final PeerTally creationsReceived;
    private final Queue<Signal<Tally>> idleWatchers = new ConcurrentLinkedQueue<>();

    /** How many creations an idle node has sent to other nodes and received from them, or the sum for several nodes. */
    public record Tally(long sent, long received) {}

    private record WhenIdle() implements CombinedRequest<Tally> {
        @Override
        public Tally combine(Tally first, Tally second) {
            return new Tally(first.sent + second.sent, first.received + second.received);
        }

        @Override
        public Tally answerOfLostNode() {
            return new Tally(0, 0);
        }
    }

    public TerminationDetector(NodeContext node, Membership membership, Rpc rpc) {
        this.node = node;
        this.membership = membership;
        this.rpc = rpc;
        creationsSent = new PeerTally(node.count());
        creationsReceived = new PeerTally(node.count());
        rpc.onRequest(WhenIdle.class, request -> idle());
    }

    public void countCreationsSent(int[] hosts) {
        Arrays.stream(hosts).filter(host -> host != node.index()).forEach(creationsSent::count);
    }

    public void countCreationSent(int host) {
        creationsSent.count(host);
    }

    /** Undoes {@link #countCreationSent}, if the send has failed. */
    public void retractCreation(int host) {
        creationsSent.retract(host);
    }

    /** Call it after {@link #countStart}, so that no tally counts a creation and misses its chares. */
    public void countCreationReceived(int creator) {
        creationsReceived.count(creator);
    }

    public int running() {
        return running.get();
    }

    public void countStart() {
        running.incrementAndGet();
    }

    public void countEnd() {
        if (running.decrementAndGet() == 0) {
            reportIfIdle();
        }
    }

    /** Fires the next time that nothing runs on this node, which may be now. */
    public Signal<Tally> idle() {
        Signal<Tally> idle = new Signal<>();
        idleWatchers.add(idle);
        reportIfIdle();
        return idle;
    }

    private void reportIfIdle() {
        for (Iterator<Signal<Tally>> watchers = idleWatchers.iterator(); watchers.hasNext(); ) {
            Signal<Tally> watcher = watchers.next();
            int[] live = membership.live();
            long received = creationsReceived.sumOver(live);
            if (running.get() > 0) {
                return;
            }
            watchers.remove();
            watcher.fire(new Tally(creationsSent.sumOver(live), received));
        }
    }

    /**
     * Blocks until nothing runs on any node. A creation from another node can make an idle node busy again. So this
     * asks all nodes repeatedly, until two rounds count the same creations, and every one that was sent has been
     * received.
     */
    public void awaitAll(Waiter waiter) {
        Tally previous = null;
        while (true) {
            Tally tally = waiter.await(rpc.askAll(new WhenIdle()), Wait.in("awaitAll", () -> "for all chares to end"));
            waiter.checkPeers();
            if (tally.sent == tally.received && tally.equals(previous)) {
                return;
            }
            previous = tally;
        }
    }
}
