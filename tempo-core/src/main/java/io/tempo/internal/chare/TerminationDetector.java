package io.tempo.internal.chare;

import io.tempo.spi.Wait;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the chare sets that run on this node, and finds the moment when none runs on any. */
final class TerminationDetector {
    private final Node node;
    private final AtomicInteger running = new AtomicInteger();
    private final PeerTally creationsSent;
    private final PeerTally creationsReceived;
    private final Queue<Signal<Tally>> idleWatchers = new ConcurrentLinkedQueue<>();

    /** The creations that crossed nodes, as counted by idle nodes. */
    record Tally(long sent, long received) {
        Tally plus(Tally other) {
            return new Tally(sent + other.sent, received + other.received);
        }
    }

    TerminationDetector(Node node, int nodes) {
        this.node = node;
        creationsSent = new PeerTally(nodes);
        creationsReceived = new PeerTally(nodes);
    }

    void countCreationsSent(int[] hosts) {
        Arrays.stream(hosts).filter(host -> host != node.index).forEach(creationsSent::count);
    }

    /** Call it once the chare set has begun, so that no tally counts a creation and misses its chares. */
    void countCreationReceived(int creator) {
        creationsReceived.count(creator);
    }

    int sets() {
        return running.get();
    }

    void setBegan() {
        running.incrementAndGet();
    }

    void setEnded() {
        if (running.decrementAndGet() == 0) {
            reportIfIdle();
        }
    }

    /** Fires the next time that no chare set runs here. */
    Signal<Tally> idle() {
        Signal<Tally> idle = new Signal<>();
        idleWatchers.add(idle);
        reportIfIdle();
        return idle;
    }

    private void reportIfIdle() {
        for (Iterator<Signal<Tally>> watchers = idleWatchers.iterator(); watchers.hasNext(); ) {
            Signal<Tally> watcher = watchers.next();
            int[] living = node.peers.allNodes();
            long received = creationsReceived.sumOver(living);
            if (running.get() > 0) {
                return;
            }
            watchers.remove();
            watcher.fire(new Tally(creationsSent.sumOver(living), received));
        }
    }

    /**
     * Blocks until no chare set runs on any node. An idle node can be made busy again by a creation from another, so this
     * asks in waves until two in a row count the same creations, all of them received.
     */
    void awaitAll(Waiter waiter) {
        Tally previous = null;
        while (true) {
            Tally tally = waiter
                    .await(
                            node.peers.askAll(node.peers.allNodes(), new WhenIdle()),
                            Wait.in("awaitAll", () -> "for all chares to end"))
                    .stream()
                    .reduce(new Tally(0, 0), Tally::plus);
            waiter.checkPeers();
            if (tally.sent == tally.received && tally.equals(previous)) {
                return;
            }
            previous = tally;
        }
    }

    private record WhenIdle() implements Request<Tally> {
        @Override
        public Signal<Tally> answerOn(Node node) {
            return node.census.idle();
        }

        @Override
        public Tally answerOfLostNode() {
            return new Tally(0, 0);
        }
    }
}
