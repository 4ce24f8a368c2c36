package io.tempo.internal.cluster;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.link.PeerTable;
import io.tempo.internal.sync.Signal;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Takes the packets from the links. It passes multicasts on, and delivers each packet in its origin's order. */
final class Arrivals {
    private final NodeContext node;
    private final Membership membership;
    private final Relay relay;
    private final Receiver receiver;

    /** By origin. A node has no entry until it has sent a multicast here. */
    private final PeerTable<ArrivalOrder> orders;

    private final AtomicInteger holdingOrders = new AtomicInteger();

    /** Gets each packet once, with the node that first sent it. */
    interface Receiver {
        void deliver(int origin, byte[][] parts, @Nullable Object array);

        void deliverOversized(byte[][] parts, Oversized packet);
    }

    Arrivals(NodeContext node, Membership membership, Relay relay, Receiver receiver) {
        this.node = node;
        this.membership = membership;
        this.relay = relay;
        this.receiver = receiver;
        this.orders = new PeerTable<>(node.count(), origin -> new ArrivalOrder(holdingOrders));
    }

    void onPacket(int peer, byte[][] parts, @Nullable Object array) {
        PacketType type = PacketType.of(parts);
        if (type == PacketType.RELAY) {
            onRelayed(peer, RelayPacket.decode(parts), null);
        } else if (type == PacketType.CONFIRMATION) {
            relay.onConfirmation(parts);
        } else if (type == PacketType.FENCE) {
            orders.get(peer).addFence(SendOrder.numberOfFence(parts));
        } else if (mustWait(peer, type)) {
            orders.get(peer).addDirect(unlessLost(peer, () -> receiver.deliver(peer, parts, array)));
        } else {
            receiver.deliver(peer, parts, array);
        }
    }

    void onOversized(byte[][] parts, Oversized packet) {
        int peer = packet.sender();
        PacketType type = PacketType.of(parts);
        if (type == PacketType.RELAY) {
            onRelayed(peer, RelayPacket.decode(parts), packet);
        } else if (mustWait(peer, type)) {
            orders.get(peer).addDirect(unlessLost(peer, () -> receiver.deliverOversized(parts, packet)));
        } else {
            receiver.deliverOversized(parts, packet);
        }
    }

    /** Tells whether the direct packets of some peer wait for a multicast. */
    boolean isHoldingAny() {
        return holdingOrders.get() > 0;
    }

    private boolean mustWait(int peer, PacketType type) {
        ArrivalOrder order = orders.find(peer);
        return order != null && order.isHolding() && type.waitsAtFences();
    }

    private Runnable unlessLost(int origin, Runnable delivery) {
        return () -> {
            if (!membership.isLost(origin)) {
                delivery.run();
            }
        };
    }

    /** {@code dropped} is null unless the heap had no room for the packet's long parts. */
    private void onRelayed(int parent, RelayPacket packet, @Nullable Oversized dropped) {
        int origin = packet.origin();
        long attempt = packet.attempt();
        List<RelayPacket.Target> below =
                packet.targets().subList(1, packet.targets().size());
        if (membership.isLost(origin)) {
            return;
        }
        if (dropped != null && !below.isEmpty()) {
            relay.confirm(parent, origin, attempt, false);
            return;
        }
        Signal<Boolean> passedOn =
                relay.forward(packet.to(below), node.settings().treeFanOut());
        Runnable delivery = dropped == null
                ? () -> receiver.deliver(origin, packet.inner(), null)
                : () -> receiver.deliverOversized(packet.inner(), new Oversized(origin, node.index(), dropped.bytes()));
        orders.get(origin)
                .addRelayed(packet.targets().getFirst(), unlessLost(origin, delivery))
                .subscribe(here -> passedOn.subscribe(all -> relay.confirm(parent, origin, attempt, all)));
    }

    /** Drops what waits for a multicast of a lost node, which may never come. */
    void onLoss(int lost) {
        ArrivalOrder order = orders.find(lost);
        if (order != null) {
            // The caller may be a handler, which holds the lock of another origin's order.
            node.scheduler().after(0, order::close);
        }
    }
}
