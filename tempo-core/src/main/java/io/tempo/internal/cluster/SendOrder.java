package io.tempo.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.link.Links;
import io.tempo.internal.link.PeerTable;
import io.tempo.internal.sync.Signal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Marks what this node sends, so that each peer's {@link ArrivalOrder} can restore the order between the packets that
 * come directly and the multicasts that come through other nodes.
 */
final class SendOrder {
    /*
     * The multicasts to a peer are numbered. A fence on the link says: the multicasts up to this number come after the
     * direct packets before me, and before those after me. A fence is sent only where the two kinds meet, so a multicast
     * opens no link to a peer that has had no direct packet.
     *
     * A sender sets hasDirect after its packet is on the link, and a multicast clears it before sending its fence. With
     * either pair swapped, a packet could be behind the fence while the flag is clear, and the next multicast could
     * overtake it.
     */

    private final Links links;
    private final PeerTable<Peer> peers;

    private static final class Peer {
        /** Whether a direct packet was sent since the last multicast. */
        volatile boolean hasDirect;

        volatile boolean needsFence;

        /** Fires once the peer no longer holds direct packets behind the last fence. */
        volatile Signal<Boolean> fenceLifted = Signal.fired(true);

        /** About how many bytes the peer may be holding behind fences. */
        final AtomicLong heldBytes = new AtomicLong();

        // Guarded by the SendOrder.
        long multicasts;

        @Nullable
        Signal<Boolean> lastDelivered;
    }

    SendOrder(Links links, int nodes) {
        this.links = links;
        this.peers = new PeerTable<>(nodes, node -> new Peer());
    }

    void beforeDirect(int node) {
        Peer peer = peers.get(node);
        if (peer.needsFence) {
            synchronized (this) {
                sendFenceIfNeeded(node, peer);
            }
        }
    }

    void afterDirect(int node, byte[][] parts, long moreBytes) {
        Peer peer = peers.get(node);
        if (!peer.hasDirect) {
            peer.hasDirect = true;
        }
        if (!peer.fenceLifted.hasFired()) {
            peer.heldBytes.addAndGet(Multicast.heapBytesOf(parts) + moreBytes);
        }
    }

    /**
     * Returns what a sender should wait for if the peer may be holding a whole window behind a fence, or else null. The
     * link has acknowledged those packets, so its own window does not bound them.
     */
    @Nullable
    Signal<Boolean> congestionAt(int node) {
        Peer peer = peers.get(node);
        Signal<Boolean> lifted = peer.fenceLifted;
        return lifted.hasFired() || peer.heldBytes.get() < Multicast.WINDOW_BYTES ? null : lifted;
    }

    /** Returns the places of the next multicast. The caller holds this object's lock until it has called {@link #commit}. */
    List<RelayPacket.Target> nextPlaces(List<Integer> nodes) {
        List<RelayPacket.Target> targets = new ArrayList<>(nodes.size());
        for (int node : nodes) {
            Peer peer = peers.get(node);
            targets.add(new RelayPacket.Target(node, peer.multicasts + 1, peer.hasDirect));
        }
        return targets;
    }

    /**
     * Takes the places, and sends the fences that they await. It is safe to repeat.
     *
     * @param delivered fires once this multicast and all before it have been delivered
     */
    void commit(List<RelayPacket.Target> targets, Signal<Boolean> delivered) {
        for (RelayPacket.Target target : targets) {
            Peer peer = peers.get(target.node());
            peer.multicasts = target.number();
            peer.lastDelivered = delivered;
            peer.needsFence = true;
            if (target.awaitsFence()) {
                peer.hasDirect = false;
                sendFenceIfNeeded(target.node(), peer);
            }
        }
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private void sendFenceIfNeeded(int node, Peer peer) {
        if (peer.needsFence) {
            ByteBuffer fence = ByteBuffer.allocate(1 + Long.BYTES);
            links.send(
                    node,
                    fence.put(PacketType.FENCE.code).putLong(peer.multicasts).array());
            if (peer.fenceLifted.hasFired()) {
                peer.heldBytes.set(0);
            }
            peer.fenceLifted = requireNonNull(peer.lastDelivered);
            peer.needsFence = false;
        }
    }

    static long numberOfFence(byte[][] parts) {
        return ByteBuffer.wrap(parts[0]).getLong(1);
    }
}
