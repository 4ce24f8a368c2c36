package io.tempo.pekko;

import java.time.Duration;
import java.util.function.IntConsumer;

/**
 * Finds the nodes that have fallen silent. Every node sends heartbeats to every other, on the path that its frames take.
 * Pekko's own verdicts would not do: they leave out other data centres, and end with an ActorSystem.
 *
 * <p>Silence is counted in ticks and not by the clock, so a pause of this JVM is not held against the others, and a job
 * that is suspended as a whole has time to hear from its nodes again. One thread at a time may use a detector.
 */
final class FailureDetector {
    static final Duration TICK = Duration.ofMillis(500);

    /** A pause can begin just before a heartbeat is due, and end just after a tick. */
    private static final int SPARE_TICKS = 2;

    private final int self;
    private final long timeoutTicks;
    private final Heartbeats heartbeats;
    private final Inbound inbound;
    private final IntConsumer onSilent;
    private final long[] silentTicks;
    private final boolean[] hasEverAnswered;
    private long skippedTicks;

    /** The way to the other nodes. Neither method blocks. */
    interface Heartbeats {
        void sendHeartbeat(int node);

        /** Tells whether a heartbeat or a frame has come from the node since the last call. */
        boolean takeSignOfLife(int node);
    }

    /** {@code onSilent} reports a node to {@code inbound} as lost, in the wire's own words. */
    FailureDetector(
            int self, int nodes, Duration timeout, Heartbeats heartbeats, Inbound inbound, IntConsumer onSilent) {
        this.self = self;
        this.timeoutTicks = Math.ceilDiv(timeout.toMillis(), TICK.toMillis());
        this.heartbeats = heartbeats;
        this.inbound = inbound;
        this.onSilent = onSilent;
        silentTicks = new long[nodes];
        hasEverAnswered = new boolean[nodes];
    }

    /** Sends the heartbeats that are due once in a {@link #TICK}, and reports whoever has been silent for too long. */
    void tick() {
        skippedTicks = 0;
        for (int node = 0; node < silentTicks.length && !inbound.isLeaving(); node++) {
            if (node == self || inbound.isLost(node)) {
                continue;
            }
            heartbeats.sendHeartbeat(node);
            if (heartbeats.takeSignOfLife(node)) {
                hasEverAnswered[node] = true;
                silentTicks[node] = 0;
            } else if (++silentTicks[node] >= limitFor(node)) {
                onSilent.accept(node);
            }
        }
    }

    private long limitFor(int node) {
        // The nodes do not start at the same moment.
        long limit = (hasEverAnswered[node] ? timeoutTicks : 2 * timeoutTicks) + SPARE_TICKS;
        // A worker that hears nobody gives up node 0 first. Then it is leaving, and cannot blame a healthy worker.
        return self != 0 && node != 0 ? limit + SPARE_TICKS : limit;
    }

    /**
     * Takes the place of a tick during which this node could not listen, so that the others are not blamed for it. Tells
     * whether that has now lasted for the whole timeout.
     */
    boolean skipTick() {
        return ++skippedTicks > timeoutTicks;
    }

    /** Tells whether the last tick was the one at which the node had been silent for half of the timeout. */
    boolean isHalfwayToLoss(int node) {
        return silentTicks[node] == timeoutTicks / 2 + SPARE_TICKS;
    }
}
