package io.tempo.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.link.Links;
import io.tempo.internal.link.OutgoingArray;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Wait;
import io.tempo.spi.Wire;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Puts packets on the links to other nodes, hands those that arrive to their handlers, and counts both. */
public final class Network {
    /** What a profile calls the time for which a sender is held back. */
    public static final String BACK_PRESSURE = "back-pressure";

    private final NodeContext node;
    private final Membership membership;
    private final Links links;
    private final PeerTally packetsSent;
    private final PeerTally packetsReceived;
    private final SendOrder sendOrder;
    private final Relay relay;
    private final Multicast multicast;
    private final Arrivals arrivals;

    // These are set before the links start.
    private final @Nullable PacketHandler[] handlers = new @Nullable PacketHandler[PacketType.values().length];
    private @Nullable FaultListener faults;
    private @Nullable IntConsumer beforePacket;

    /** Handles the faults that no packet handler can deal with. Its methods must not block. */
    public interface FaultListener {
        /** A link has run out of heap, and cannot go on. */
        void onHeapFull();

        /** A packet did not fit into the heap, and it is not known who waits for it. */
        void onPacketDropped(Oversized packet);

        /** A node is lost. The listener removes it from the {@link Membership}. */
        void onNodeLost(int peer, String reason);
    }

    public Network(NodeContext node, Wire wire, Membership membership) {
        this.node = node;
        this.membership = membership;
        this.packetsSent = new PeerTally(node.count());
        this.packetsReceived = new PeerTally(node.count());
        this.links =
                new Links(wire, node.scheduler(), node.headroom(), node.codec().arrays(), new Dispatcher());
        this.sendOrder = new SendOrder(links, node.count());
        this.relay = new Relay(links, node.headroom(), this::sendToChild);
        this.multicast = new Multicast(
                node, membership, sendOrder, relay, () -> requireNonNull(faults).onHeapFull());
        this.arrivals = new Arrivals(node, membership, relay, new Handlers());
        membership.onLoss(lost -> {
            arrivals.onLoss(lost);
            relay.onLoss(lost);
            multicast.onLoss(lost);
        });
        if (!node.isAlone()) {
            node.poller().beforeEachWait(links::releaseHeld);
        }
    }

    /** Call it before {@link #start}. */
    public void onPacket(PacketType type, PacketHandler handler) {
        handlers[type.code] = handler;
    }

    /** Sets an action that runs before each packet to a peer, except observations. The action may send observations. */
    public void beforeEachPacket(IntConsumer action) {
        beforePacket = action;
    }

    public void start(FaultListener listener) {
        faults = listener;
        links.start();
    }

    public void close() {
        links.close();
    }

    /** Treats a node as lost, as if the wire had reported the loss. */
    public void disconnect(int peer, String reason) {
        links.lose(peer, reason);
    }

    /** Queues a packet without waiting. If it throws, nothing was sent. */
    public void send(int peer, byte[]... parts) {
        if (PacketType.OBSERVATION.isTypeOf(parts)) {
            links.send(peer, parts);
            return;
        }
        prepareToSend(peer, parts, 0);
        try {
            int hash = PacketHeader.hashOf(parts[0]);
            if (PacketType.ELEMENT_CALL.isTypeOf(parts) || PacketType.REPLY.isTypeOf(parts)) {
                links.sendCall(peer, parts);
            } else if (hash == PacketHeader.NOT_SHARED) {
                links.send(peer, parts);
            } else {
                links.sendInterned(peer, hash, parts);
            }
        } catch (OutOfMemoryError e) {
            packetsSent.retract(peer);
            throw e;
        }
        sendOrder.afterDirect(peer, parts, 0);
    }

    /** Tells whether a packet to these nodes, of which this one may be one, should go by {@link #multicast}. */
    public boolean relaysTo(int[] nodes) {
        return multicast.relaysTo(nodes);
    }

    /**
     * As {@link #send}, to each of the nodes but this one. The packet travels along a tree. Each node handles it as if it
     * had come on its own link to this node, and in the same order.
     */
    public void multicast(int[] nodes, byte[]... parts) {
        multicast.send(nodes, parts);
    }

    private void sendToChild(int child, RelayPacket packet) {
        node.headroom().runWithRetries(() -> {
            byte[][] parts = packet.encode();
            if (PacketType.of(packet.inner()).isCounted()) {
                announce(child, parts, 0);
            }
            links.send(child, parts);
        });
    }

    /** Relies on no other node to pass packets on any more. */
    void stopRelaying() {
        multicast.stopRelaying();
    }

    /**
     * Sends a packet that ends in the elements of a region, which the caller may change afterwards. Whenever the link fills
     * up on the way, it runs {@code whenFull}, which should wait for room. If it throws, nothing was sent.
     */
    public void sendArray(int peer, byte[][] parts, Region elements, Runnable whenFull) {
        OutgoingArray array = links.newArray(peer, parts, elements);
        prepareToSend(peer, parts, (int) Math.min(elements.shape().bytes(), Integer.MAX_VALUE));
        try {
            array.sendChunk();
            while (!array.isSent()) {
                takeAcknowledgement(peer);
                if (!links.hasRoom(peer)) {
                    whenFull.run();
                }
                array.sendChunk();
            }
        } catch (RuntimeException | Error e) {
            withdraw(peer, array);
            throw e;
        }
        sendOrder.afterDirect(peer, parts, elements.shape().bytes());
        takeAcknowledgement(peer);
    }

    /** An acknowledgement frees buffers while they are still in the cache. Reading it here saves waking a thread for it. */
    private void takeAcknowledgement(int peer) {
        if (links.isAckDue(peer)) {
            node.poller().pollOnce();
        }
    }

    /** The receiver may have given the packet its array, and would wait for the rest for ever. */
    private void withdraw(int peer, OutgoingArray array) {
        packetsSent.retract(peer);
        for (int attempt = 1; ; attempt++) {
            try {
                array.withdraw();
                return;
            } catch (OutOfMemoryError e) {
                if (!node.headroom().awaitRoom(attempt)) {
                    requireNonNull(faults).onHeapFull();
                    return;
                }
            }
        }
    }

    private void prepareToSend(int peer, byte[][] parts, int moreBytes) {
        announce(peer, parts, moreBytes);
        sendOrder.beforeDirect(peer);
        packetsSent.count(peer);
    }

    private void announce(int peer, byte[][] parts, int moreBytes) {
        if (beforePacket != null) {
            beforePacket.accept(peer);
        }
        if (node.recorder() != null) {
            node.recorder().countPacket(peer, parts, moreBytes);
        }
    }

    public long framesResent() {
        return links.framesResent();
    }

    /** Returns the packets sent to live nodes, without observations. A packet is counted before it leaves. */
    public long packetsSent() {
        int[] live = membership.live();
        return packetsSent.sumOver(live) + multicast.packetsSentTo(live);
    }

    /**
     * Returns the packets received from live nodes, without observations. A packet is counted after its handler
     * returns.
     */
    public long packetsReceived() {
        return packetsReceived.sumOver(membership.live());
    }

    /** Tells whether {@link #awaitRoom(Waiter, int)} would return at once. */
    public boolean hasRoom(int peer) {
        return links.hasRoom(peer) && sendOrder.congestionAt(peer) == null;
    }

    /**
     * Blocks while the link to a node is full. This cannot deadlock, since a link empties whatever the chares there do.
     */
    public void awaitRoom(Waiter sender, int peer) {
        if (!links.hasRoom(peer) && !sender.spinUntil(() -> links.hasRoom(peer))) {
            Signal<Boolean> room = new Signal<>();
            links.whenRoom(peer, () -> room.fire(true));
            sender.await(room, new ForRoom("the link to node " + peer));
        }
        Signal<Boolean> congestion = sendOrder.congestionAt(peer);
        if (congestion != null) {
            awaitInFlight(sender, congestion, new ForRoom("the link to node " + peer));
        }
    }

    /** As {@link #awaitRoom(Waiter, int)}, for a packet to each of the nodes but this one. */
    public void awaitRoom(Waiter sender, int[] nodes) {
        if (relaysTo(nodes)) {
            for (Signal<Boolean> full = multicast.congestion(); full != null; full = multicast.congestion()) {
                awaitInFlight(sender, full, new ForRoom("the links to other nodes"));
            }
            return;
        }
        for (int peer : nodes) {
            if (peer != node.index()) {
                awaitRoom(sender, peer);
            }
        }
    }

    /** Blocks until {@link #drained} fires. */
    public void awaitDrained(Waiter waiter) {
        awaitInFlight(waiter, drained(), () -> "for the links to drain");
    }

    /**
     * Waits for what only acknowledgements and confirmations bring about. Those are not counted, so the wait itself counts
     * as a packet in flight, from this node to itself. Otherwise it could look like a deadlock.
     */
    private void awaitInFlight(Waiter waiter, Signal<Boolean> signal, Wait wait) {
        packetsSent.count(node.index());
        try {
            waiter.await(signal, wait);
        } finally {
            packetsReceived.count(node.index());
        }
    }

    /** Fires when the other nodes have handled all that was sent to them before this call. */
    public Signal<Boolean> drained() {
        return Signal.all(List.of(multicastsDelivered(), linksDrained())).map(both -> true);
    }

    /** Fires when the multicasts that this node has sent before this call have been handled by all their targets. */
    public Signal<Boolean> multicastsDelivered() {
        return multicast.delivered();
    }

    /** Fires when the nodes at the other ends of the links have taken in all that was put on them before this call. */
    public Signal<Boolean> linksDrained() {
        Signal<Boolean> drained = new Signal<>();
        links.whenDrained(() -> drained.fire(true));
        return drained;
    }

    /**
     * Runs an action once a peer has handled all that was sent to it before this call. Until then it counts as in flight, as
     * in {@link #awaitInFlight}.
     */
    void afterDeliveryTo(int peer, Runnable action) {
        runWhenFired(packetsSent.countOf(peer) == 0 ? multicast.delivered() : drained(), action);
    }

    /** As {@link #afterDeliveryTo}, for all peers. */
    public void whenDrained(Runnable action) {
        runWhenFired(drained(), action);
    }

    private void runWhenFired(Signal<Boolean> delivered, Runnable action) {
        packetsSent.count(node.index());
        delivered.subscribe(done -> {
            action.run();
            packetsReceived.count(node.index());
        });
    }

    private final class Dispatcher implements Links.Receiver {
        @Override
        public void onArrayArriving(byte[][] parts, IncomingArray array) {
            // Elements that go straight into their receiver's array would overtake the multicast that they wait for.
            if (!arrivals.isHoldingAny()) {
                handlerOf(parts).offer(parts, array);
            }
        }

        @Override
        public void onBadPacket(int peer, RuntimeException cause) {
            node.log()
                    .logWarning("Node " + node.index() + " could not take in a message from node " + peer + ".", cause);
        }

        @Override
        public void onPacket(int peer, byte[][] parts, @Nullable Object array) {
            arrivals.onPacket(peer, parts, array);
        }

        @Override
        public void onOversized(byte[][] parts, Oversized packet) {
            arrivals.onOversized(parts, packet);
        }

        @Override
        public void onHeapFull() {
            requireNonNull(faults).onHeapFull();
        }

        @Override
        public void onNodeLost(int peer, String reason) {
            requireNonNull(faults).onNodeLost(peer, reason);
        }
    }

    private PacketHandler handlerOf(byte[][] parts) {
        return requireNonNull(handlers[PacketType.of(parts).code]);
    }

    private final class Handlers implements Arrivals.Receiver {
        @Override
        public void deliver(int peer, byte[][] parts, @Nullable Object array) {
            try {
                handlerOf(parts).handle(peer, parts, array);
            } catch (OutOfMemoryError e) {
                long bytes = Codec.bytesOf(array);
                for (byte[] part : parts) {
                    bytes += part.length;
                }
                Oversized packet = new Oversized(peer, node.index(), bytes);
                // Only a control packet is handled again as oversized. Any other may already have been delivered in
                // part.
                if (!PacketType.CONTROL.isTypeOf(parts) || !handlerOf(parts).handleOversized(parts, packet)) {
                    requireNonNull(faults).onPacketDropped(packet);
                }
            }
            countReceived(peer, parts);
        }

        @Override
        public void deliverOversized(byte[][] parts, Oversized packet) {
            if (!handlerOf(parts).handleOversized(parts, packet)) {
                requireNonNull(faults).onPacketDropped(packet);
            }
            countReceived(packet.sender(), parts);
        }

        private void countReceived(int peer, byte[][] parts) {
            if (!PacketType.OBSERVATION.isTypeOf(parts)) {
                packetsReceived.count(peer);
            }
        }
    }
}
