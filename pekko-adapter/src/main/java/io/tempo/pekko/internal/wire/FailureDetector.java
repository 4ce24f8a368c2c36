package io.tempo.pekko.internal.wire;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Finds the nodes that have stopped answering, with heartbeats on the path that frames take. Pekko's own failure
 * detector is not enough: it ignores other data centres, and stops when its ActorSystem does.
 *
 * <p>A node <i>watches</i> few others: it pings each once a tick, and counts the ticks for which it hears nothing. It
 * always watches its parent and its children in a tree whose root is node 0. It watches any other node from the time it
 * sends that node a frame until it hears from it.
 *
 * <ul>
 *   <li>A worker reports a silent worker to node 0, which then watches the suspect and its children. So node 0 finds
 *       every lost node itself, and takes over the children of one.
 *   <li>The news that node 0 has lost a worker travels down the tree, so that no other waits a whole timeout for it.
 *   <li>A worker finds another worker lost only while it hears node 0. If it is cut off from all nodes, it therefore
 *       loses node 0 and leaves the job, and never blames a healthy worker.
 *   <li>A worker that loses node 0 reports that to its children, which then give node 0 only a moment to answer.
 * </ul>
 *
 * <p>Silence is counted in ticks and not by the clock. So a pause of this JVM does not count against the other nodes,
 * and a job that was suspended as a whole has time to hear from its nodes again. Any thread may call {@link #onSent}
 * and {@link #onHeartbeat}, and one thread at a time the other methods.
 */
public final class FailureDetector {
    public static final Duration TICK = Duration.ofMillis(500);

    /** The most children that a node has in the tree. */
    static final int FAN_OUT = 8;

    /** Ticks added to the timeout, since a pause can begin just before a heartbeat is due and end just after a tick. */
    private static final int SPARE_TICKS = 2;

    /** How long a healthy node can take to answer: it pongs at its next tick, and this node looks at its own next. */
    private static final int ANSWER_TICKS = 3;

    /** A node that has been silent for this long is a suspect. */
    private static final int SUSPECT_TICKS = ANSWER_TICKS + 1;

    // What can have happened since the last tick, as bits.
    private static final int SENT_TO = 1;
    private static final int PINGED_BY = 2;
    private static final int REPORTED = 4;
    private static final int REPORTED_FULL = 8;

    private final int self;
    private final long timeoutTicks;
    private final Heartbeats heartbeats;
    private final Inbound inbound;
    private final Listener listener;

    /** It is replaced by a longer one when a node joins. */
    private volatile Peer[] peers;

    private long ticks;
    private long skippedTicks;

    /** Sends and notices heartbeats. No method blocks. */
    public interface Heartbeats {
        /** The receiver passes the {@link Heartbeat} to its detector's {@link FailureDetector#onHeartbeat}. */
        void sendHeartbeat(int node, int heartbeat);

        /** Tells whether a heartbeat or a frame has come from the node since the last call. */
        boolean takeSignOfLife(int node);

        /** Tells whether the node's latest heartbeat said that its heap is full. */
        default boolean hasReportedFullHeap(int node) {
            return false;
        }
    }

    /** Must report the node to the {@link Inbound} as lost. The wire supplies it, since it knows the node's address. */
    public interface Listener {
        void onSilent(int node, Evidence evidence);
    }

    /** What is known of a node that does not answer. */
    public enum Evidence {
        /** Nothing more: it has been silent for the whole timeout. */
        SILENCE,
        FULL_HEAP,
        CLOSED_PORT,
        /** It is node 0, and this node's parent has lost it. */
        LOST_BY_PARENT,
        LOST_BY_ROOT
    }

    private static final class Peer {
        final AtomicInteger events = new AtomicInteger();
        boolean isWatched;
        boolean hasEverAnswered;
        boolean isLostByRoot;
        long lastAnswerTick;
        Evidence evidence = Evidence.SILENCE;

        /** It is negative while a node has time to start. */
        long silentTicks;

        boolean isSuspect() {
            return isWatched && silentTicks >= SUSPECT_TICKS;
        }
    }

    public FailureDetector(
            int self, int nodes, Duration timeout, Heartbeats heartbeats, Inbound inbound, Listener listener) {
        this.self = self;
        this.timeoutTicks = Math.ceilDiv(timeout.toMillis(), TICK.toMillis());
        this.heartbeats = heartbeats;
        this.inbound = inbound;
        this.listener = listener;
        peers = new Peer[nodes];
        Arrays.setAll(peers, node -> new Peer());
    }

    /** Adds the node with the next index. The heartbeats must be able to reach it by now. Calls must not overlap. */
    public void addPeer() {
        Peer[] more = Arrays.copyOf(peers, peers.length + 1);
        more[more.length - 1] = new Peer();
        peers = more;
    }

    private static int parentOf(int worker) {
        return (worker - 1) / FAN_OUT;
    }

    /** Learns that a frame goes to a node, which must therefore answer. */
    public void onSent(int node) {
        note(node, SENT_TO);
    }

    public void onHeartbeat(int sender, int heartbeat) {
        if (heartbeat == Heartbeat.PING && sender < peers.length) {
            note(sender, PINGED_BY);
        } else if (Heartbeat.isReport(heartbeat) && Heartbeat.suspectIn(heartbeat) < peers.length) {
            note(Heartbeat.suspectIn(heartbeat), REPORTED | (Heartbeat.isHeapFullIn(heartbeat) ? REPORTED_FULL : 0));
        }
    }

    /** It writes only what is new, so all but the first send of a tick only read. */
    private void note(int node, int event) {
        AtomicInteger events = peers[node].events;
        for (int known = events.get(); (known & event) != event; known = events.get()) {
            events.compareAndSet(known, known | event);
        }
    }

    /**
     * Learns that a node which once took connections refuses them, and so has ended. A worker gets a moment more, in
     * which its exit code or its goodbye can bring a better reason.
     */
    public void onPortClosed(int node) {
        Peer peer = peers[node];
        peer.evidence = Evidence.CLOSED_PORT;
        if (node == 0) {
            declareLost(node);
        } else {
            startWatching(node);
            peer.silentTicks = Math.max(peer.silentTicks, limitFor(node) - ANSWER_TICKS);
        }
    }

    /** Sends the heartbeats, and reports the nodes that have been silent for too long. Call it once a {@link #TICK}. */
    public void tick() {
        skippedTicks = 0;
        ticks++;
        for (int node = 0; node < peers.length && !inbound.isLeaving(); node++) {
            if (node != self) {
                int happened = peers[node].events.getAndSet(0);
                boolean isLost = inbound.isLost(node);
                if (node != 0 && !peers[node].isLostByRoot && (self == 0 ? isLost : (happened & REPORTED) != 0)) {
                    peers[node].isLostByRoot = true;
                    reportToChildren(node);
                }
                if (!isLost) {
                    tick(node, happened);
                }
            }
        }
    }

    private void tick(int node, int happened) {
        Peer peer = peers[node];
        boolean isNeeded = (happened & SENT_TO) != 0 || isNeighbour(node);
        if (peer.isLostByRoot) {
            // A worker that has no business with the node is left to hear of the loss from node 0, with the reason.
            if (isNeeded || peer.isWatched) {
                listener.onSilent(node, Evidence.LOST_BY_ROOT);
            }
            return;
        }
        isNeeded |= (happened & REPORTED) != 0;
        if (!peer.isWatched) {
            if (isNeeded) {
                startWatching(node);
                takeReport(node, happened, true);
            }
        } else if (heartbeats.takeSignOfLife(node)) {
            peer.isWatched = isNeeded;
            peer.hasEverAnswered = true;
            peer.lastAnswerTick = ticks;
            peer.silentTicks = 0;
            peer.evidence = Evidence.SILENCE;
        } else {
            peer.silentTicks++;
            takeReport(node, happened, peer.silentTicks < 0);
        }
        if (peer.isWatched) {
            heartbeats.sendHeartbeat(node, Heartbeat.PING);
        } else if ((happened & PINGED_BY) != 0) {
            heartbeats.sendHeartbeat(node, Heartbeat.PONG);
        }
        if (peer.isSuspect()) {
            judge(node);
        }
    }

    private boolean isNeighbour(int node) {
        if (node == 0) {
            return parentOf(self) == 0 || inbound.isLost(parentOf(self));
        }
        int parent = parentOf(node);
        if (self == 0) {
            return parent == 0 || peers[parent].isSuspect() || inbound.isLost(parent);
        }
        return parent == self || node == parentOf(self);
    }

    private void startWatching(int node) {
        Peer peer = peers[node];
        if (!peer.isWatched) {
            // A sign from the time before says nothing about now.
            peer.hasEverAnswered |= heartbeats.takeSignOfLife(node);
            peer.isWatched = true;
            // The nodes do not start at the same moment, so each has one more timeout for its first answer.
            peer.silentTicks = peer.hasEverAnswered ? 0 : Math.min(0, ticks - timeoutTicks);
        }
    }

    /** Counts the silence that another node has seen, unless this node has its own count. */
    private void takeReport(int node, int happened, boolean hasNoCount) {
        Peer peer = peers[node];
        if ((happened & REPORTED_FULL) != 0) {
            peer.evidence = Evidence.FULL_HEAP;
        }
        if ((happened & REPORTED) == 0) {
            return;
        }
        if (node == 0) {
            peer.evidence = Evidence.LOST_BY_PARENT;
            peer.silentTicks = Math.max(peer.silentTicks, limitFor(node) - ANSWER_TICKS);
        } else if (hasNoCount) {
            peer.silentTicks = SUSPECT_TICKS;
        }
    }

    private void judge(int suspect) {
        boolean needsRoot = self != 0 && suspect != 0;
        if (needsRoot) {
            heartbeats.sendHeartbeat(0, Heartbeat.reportOf(suspect, heartbeats.hasReportedFullHeap(suspect)));
            onSent(0);
        }
        boolean hearsRoot = peers[0].lastAnswerTick > Math.max(0, ticks - SUSPECT_TICKS);
        if (peers[suspect].silentTicks >= limitFor(suspect) && (!needsRoot || hearsRoot)) {
            declareLost(suspect);
        }
    }

    /** A worker waits longer for other workers than node 0 does, so that node 0 decides if it can. */
    private long limitFor(int node) {
        return timeoutTicks + (self != 0 && node != 0 ? 2 * SPARE_TICKS : SPARE_TICKS);
    }

    private void declareLost(int node) {
        if (node == 0) {
            reportToChildren(0);
        }
        listener.onSilent(node, heartbeats.hasReportedFullHeap(node) ? Evidence.FULL_HEAP : peers[node].evidence);
    }

    private void reportToChildren(int lost) {
        for (int node = self + 1; node < peers.length; node++) {
            if (node != lost && isNeighbour(node) && !inbound.isLost(node)) {
                heartbeats.sendHeartbeat(node, Heartbeat.reportOf(lost, false));
            }
        }
    }

    /**
     * Call this in place of {@link #tick} if this node was unable to receive, so that the silence does not count
     * against the other nodes. Returns true once this node has been unable to receive for the whole timeout.
     */
    public boolean skipTick() {
        return ++skippedTicks > timeoutTicks;
    }

    public boolean isWatching(int node) {
        return peers[node].isWatched;
    }

    /** Returns true for one tick, when the node has been silent for half of the timeout. */
    public boolean isHalfwayToLoss(int node) {
        return node < peers.length
                && peers[node].isWatched
                && peers[node].silentTicks == timeoutTicks / 2 + SPARE_TICKS;
    }
}
