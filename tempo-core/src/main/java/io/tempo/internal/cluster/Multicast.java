package io.tempo.internal.cluster;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.sync.Signal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Sends one packet to many nodes down a {@link NodeTree}. Each live target gets it exactly once, and in order with all
 * else that this node sends there.
 *
 * <pre>
 * time      log n / log f * (latency + f * bytes / bandwidth), for n targets and a fan-out of f
 * messages  n, and as many confirmations. No node sends more than f.
 * </pre>
 */
final class Multicast {
    /*
     * The origin keeps a packet until the confirmations of all targets have come up the tree. If a target is lost before
     * that, it sends the packet again down a tree of the others. The order does not depend on the route, and a target
     * knows a second copy by its number.
     */

    /** How much may be unconfirmed before senders should wait. It bounds what piles up on the relaying nodes. */
    static final int WINDOW_BYTES = 4 << 20;

    private static final int BYTES_PER_PACKET = 256;
    private static final int ALL_DIRECTLY = Integer.MAX_VALUE;

    private final NodeContext node;
    private final Membership membership;
    private final SendOrder order;
    private final Relay relay;
    private final Runnable onHeapFull;
    private final PeerTally packetsSent;
    private final AtomicLong attempts = new AtomicLong();
    private volatile int fanOut;

    // The lock of the SendOrder guards changes to these.
    private final Deque<Sent> unconfirmed = new ArrayDeque<>();
    private volatile long unconfirmedBytes;

    private static final class Sent {
        final List<RelayPacket.Target> targets;
        final byte[][] packet;

        /** Fires once this packet and all before it are confirmed. */
        final Signal<Boolean> delivered = new Signal<>();

        volatile boolean isConfirmed;

        Sent(List<RelayPacket.Target> targets, byte[][] packet) {
            this.targets = targets;
            this.packet = packet;
        }
    }

    Multicast(NodeContext node, Membership membership, SendOrder order, Relay relay, Runnable onHeapFull) {
        this.node = node;
        this.membership = membership;
        this.order = order;
        this.relay = relay;
        this.onHeapFull = onHeapFull;
        this.packetsSent = new PeerTally(node.count());
        this.fanOut = node.settings().treeFanOut();
    }

    /** Returns about how much heap a packet takes while it is kept. */
    static long heapBytesOf(byte[][] packet) {
        long bytes = BYTES_PER_PACKET;
        for (byte[] part : packet) {
            bytes += part.length;
        }
        return bytes;
    }

    /** Tells whether a tree from this node to the given ones would have more than one level. */
    boolean relaysTo(int[] nodes) {
        int others = nodes.length;
        for (int at = 0; at < nodes.length && others - 1 == fanOut; at++) {
            others -= nodes[at] == node.index() ? 1 : 0;
        }
        return others > fanOut;
    }

    /** Sends a packet to those of the nodes that are not this one, without waiting. If it throws, nothing was sent. */
    void send(int[] nodes, byte[][] packet) {
        List<Integer> peers = NodeTree.of(node.index(), nodes, fanOut).below();
        Sent sent;
        boolean isCommitted = false;
        synchronized (order) {
            sent = new Sent(order.nextPlaces(peers), packet);
            if (PacketType.of(packet).isCounted()) {
                packetsSent.countAll(peers);
            }
            try {
                unconfirmed.add(sent);
                unconfirmedBytes = unconfirmedBytes + keptBytesOf(sent);
                node.headroom().runWithRetries(() -> order.commit(sent.targets, sent.delivered));
                isCommitted = true;
            } catch (OutOfMemoryError e) {
                sent.isConfirmed = true;
            }
        }
        if (!isCommitted) {
            // The targets would wait for ever for a packet whose number has been taken.
            onHeapFull.run();
        } else {
            attempt(sent, fanOut);
        }
    }

    private static long keptBytesOf(Sent sent) {
        return heapBytesOf(sent.packet) + 32L * sent.targets.size();
    }

    private void attempt(Sent sent, int children) {
        try {
            node.headroom().runWithRetries(() -> {
                List<RelayPacket.Target> live = sent.targets.stream()
                        .filter(target -> !membership.isLost(target.node()))
                        .toList();
                relay.forward(new RelayPacket(node.index(), attempts.incrementAndGet(), live, sent.packet), children)
                        .subscribe(isDelivered -> onAnswer(sent, isDelivered));
            });
        } catch (OutOfMemoryError e) {
            onHeapFull.run();
        }
    }

    private void onAnswer(Sent sent, boolean isDelivered) {
        if (!isDelivered) {
            // A node without room for the packet must not keep it from the nodes below.
            attempt(sent, ALL_DIRECTLY);
            return;
        }
        List<Sent> confirmed = new ArrayList<>();
        synchronized (order) {
            sent.isConfirmed = true;
            while (!unconfirmed.isEmpty() && unconfirmed.getFirst().isConfirmed) {
                confirmed.add(unconfirmed.removeFirst());
                unconfirmedBytes = unconfirmedBytes - keptBytesOf(confirmed.getLast());
            }
        }
        confirmed.forEach(each -> each.delivered.fire(true));
    }

    private List<Sent> stillUnconfirmed() {
        synchronized (order) {
            return unconfirmed.stream().filter(sent -> !sent.isConfirmed).toList();
        }
    }

    /** Call it once the node has left the membership. */
    void onLoss(int lost) {
        for (Sent sent : stillUnconfirmed()) {
            if (sent.targets.stream().anyMatch(target -> target.node() == lost)) {
                attempt(sent, fanOut);
            }
        }
    }

    /** Sends directly whatever is unconfirmed, and all later packets. */
    void stopRelaying() {
        fanOut = ALL_DIRECTLY;
        stillUnconfirmed().forEach(sent -> attempt(sent, ALL_DIRECTLY));
    }

    /** Fires once all packets sent before this call have been delivered. */
    Signal<Boolean> delivered() {
        synchronized (order) {
            return unconfirmed.isEmpty() ? Signal.fired(true) : unconfirmed.getLast().delivered;
        }
    }

    /** Returns what a sender should wait for if the window is full, or else null. */
    @Nullable
    Signal<Boolean> congestion() {
        if (unconfirmedBytes < WINDOW_BYTES) {
            return null;
        }
        synchronized (order) {
            return unconfirmed.isEmpty() ? null : unconfirmed.getFirst().delivered;
        }
    }

    /** Counts a packet once for each of its targets among the given nodes. Observations do not count. */
    long packetsSentTo(int[] nodes) {
        return packetsSent.sumOver(nodes);
    }
}
