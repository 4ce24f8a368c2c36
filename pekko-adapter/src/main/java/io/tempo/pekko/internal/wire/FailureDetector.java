package io.tempo.pekko.internal.wire;

import java.time.Duration;
import java.util.function.IntConsumer;

/**
 * Finds the nodes that have stopped answering. Every node sends heartbeats to every other node, on the path that its
 * frames take. Pekko's own failure detector is not enough: it ignores other data centres, and stops when its
 * ActorSystem does.
 *
 * <p>Silence is counted in ticks and not by the clock. So a pause of this JVM does not count against the other nodes,
 * and a job that was suspended as a whole has time to hear from its nodes again. One thread at a time may use a
 * detector.
 */
public final class FailureDetector {
    public static final Duration TICK = Duration.ofMillis(500);

    /** Ticks added to the timeout, since a pause can begin just before a heartbeat is due and end just after a tick. */
    private static final int SPARE_TICKS = 2;

    private final int self;
    private final long timeoutTicks;
    private final Heartbeats heartbeats;
    private final Inbound inbound;
    private final IntConsumer onSilent;
    private final long[] silentTicks;
    private final boolean[] hasEverAnswered;
    private long skippedTicks;

    /** Sends and notices heartbeats. Neither method blocks. */
    public interface Heartbeats {
        void sendHeartbeat(int node);

        /** Tells whether a heartbeat or a frame has come from the node since the last call. */
        boolean takeSignOfLife(int node);
    }

    /**
     * {@code onSilent} must report the node to {@code inbound} as lost. The wire supplies it, since it knows the
     * reason.
     */
    public FailureDetector(
            int self, int nodes, Duration timeout, Heartbeats heartbeats, Inbound inbound, IntConsumer onSilent) {
        this.self = self;
        this.timeoutTicks = Math.ceilDiv(timeout.toMillis(), TICK.toMillis());
        this.heartbeats = heartbeats;
        this.inbound = inbound;
        this.onSilent = onSilent;
        silentTicks = new long[nodes];
        hasEverAnswered = new boolean[nodes];
    }

    /**
     * Sends a heartbeat to each node, and reports those that have been silent for too long. Call it once a {@link
     * #TICK}.
     */
    public void tick() {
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
        // A node that has never answered gets twice as long, since the nodes do not start at the same moment.
        long limit = (hasEverAnswered[node] ? timeoutTicks : 2 * timeoutTicks) + SPARE_TICKS;
        // A worker waits longer for other workers than for node 0. If it is cut off from all nodes, it therefore loses
        // node 0 first and leaves the job, and never reports a healthy worker as lost.
        return self != 0 && node != 0 ? limit + SPARE_TICKS : limit;
    }

    /**
     * Call this in place of {@link #tick} if this node was unable to receive, so that the silence does not count
     * against the other nodes. Returns true once this node has been unable to receive for the whole timeout.
     */
    public boolean skipTick() {
        return ++skippedTicks > timeoutTicks;
    }

    /** Returns true for one tick, when the node has been silent for half of the timeout. */
    public boolean isHalfwayToLoss(int node) {
        return silentTicks[node] == timeoutTicks / 2 + SPARE_TICKS;
    }
}
