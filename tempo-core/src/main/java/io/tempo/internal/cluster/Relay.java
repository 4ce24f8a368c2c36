package io.tempo.internal.cluster;

import io.tempo.internal.heap.Headroom;
import io.tempo.internal.link.Links;
import io.tempo.internal.sync.Signal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Passes the packets of a {@link Multicast} on to this node's children, and collects their confirmations. It keeps no
 * packet: if a node is lost, the origin sends again.
 */
final class Relay {
    private final Links links;
    private final Headroom headroom;
    private final Hop hop;
    private final Map<Attempt, Awaited> awaited = new ConcurrentHashMap<>();

    /** Puts a packet on the link to a child. */
    interface Hop {
        void send(int child, RelayPacket packet);
    }

    private record Attempt(int origin, long number) {}

    private record Awaited(List<RelayPacket.Target> targets, AtomicInteger children, Signal<Boolean> confirmed) {}

    Relay(Links links, Headroom headroom, Hop hop) {
        this.headroom = headroom;
        this.links = links;
        this.hop = hop;
    }

    /**
     * Sends a packet down a tree of its targets. The signal fires with true once all have delivered it, and with false
     * if one had no room to pass it on. It may never fire if a target is lost.
     */
    Signal<Boolean> forward(RelayPacket packet, int fanOut) {
        List<List<RelayPacket.Target>> subtrees = NodeTree.split(packet.targets(), fanOut);
        if (subtrees.isEmpty()) {
            return Signal.fired(true);
        }
        Awaited children = new Awaited(packet.targets(), new AtomicInteger(subtrees.size()), new Signal<>());
        awaited.put(new Attempt(packet.origin(), packet.attempt()), children);
        subtrees.forEach(subtree -> hop.send(subtree.getFirst().node(), packet.to(subtree)));
        return children.confirmed;
    }

    /** Answers the node that a packet came from. */
    @SuppressWarnings("ByteBufferBackingArray")
    void confirm(int parent, int origin, long attempt, boolean isDelivered) {
        headroom.runWithRetries(() -> {
            ByteBuffer packet = ByteBuffer.allocate(1 + Integer.BYTES + Long.BYTES + 1);
            packet.put(PacketType.CONFIRMATION.code).putInt(origin).putLong(attempt);
            links.send(parent, packet.put((byte) (isDelivered ? 1 : 0)).array());
        });
    }

    void onConfirmation(byte[][] parts) {
        ByteBuffer packet = ByteBuffer.wrap(parts[0]).position(1);
        Attempt attempt = new Attempt(packet.getInt(), packet.getLong());
        boolean isDelivered = packet.get() != 0;
        Awaited open = awaited.get(attempt);
        if (open != null && (!isDelivered || open.children.decrementAndGet() == 0)) {
            awaited.remove(attempt);
            open.confirmed.fire(isDelivered);
        }
    }

    /** Forgets the attempts that a lost node took part in. */
    void onLoss(int lost) {
        awaited.entrySet()
                .removeIf(entry -> entry.getKey().origin == lost
                        || entry.getValue().targets.stream().anyMatch(target -> target.node() == lost));
    }
}
