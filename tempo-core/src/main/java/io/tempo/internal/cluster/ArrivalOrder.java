package io.tempo.internal.cluster;

import io.tempo.internal.sync.Signal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Delivers the packets of one peer in the order in which that peer sent them, whether they came directly or in a
 * multicast. {@link SendOrder} explains the numbers and fences.
 */
final class ArrivalOrder {
    /*
     * Deliveries run under the lock. So when the link acknowledges a direct packet, that packet has been delivered, or
     * it waits for an earlier multicast that this node has not yet confirmed. Network.drained relies on that.
     */

    private final AtomicInteger holdingOrders;
    private final Queue<Direct> direct = new ArrayDeque<>();
    private final Map<Long, Relayed> relayed = new HashMap<>();
    private long delivered;
    private long fenceReached;
    private boolean isClosed;
    private volatile boolean isHolding;

    private sealed interface Direct {}

    private record Fence(long number) implements Direct {}

    private record Packet(Runnable delivery) implements Direct {}

    private record Relayed(boolean awaitsFence, Runnable delivery, Signal<Boolean> done) {}

    /** @param holdingOrders counts the orders of this node that are holding */
    ArrivalOrder(AtomicInteger holdingOrders) {
        this.holdingOrders = holdingOrders;
    }

    /**
     * Tells whether a direct packet must go through {@link #addDirect}. Only a fence makes this true, so the link's
     * thread can rely on a false answer.
     */
    boolean isHolding() {
        return isHolding;
    }

    void addDirect(Runnable delivery) {
        add(new Packet(delivery));
    }

    void addFence(long number) {
        add(new Fence(number));
    }

    private void add(Direct next) {
        List<Signal<Boolean>> done;
        synchronized (this) {
            direct.add(next);
            done = deliverWhatIsDue();
        }
        done.forEach(signal -> signal.fire(true));
    }

    /**
     * Adds a multicast, unless it has come before. The signal fires once it has been delivered, and with it the direct
     * packets that waited only for it.
     */
    Signal<Boolean> addRelayed(RelayPacket.Target place, Runnable delivery) {
        Relayed packet;
        List<Signal<Boolean>> done;
        synchronized (this) {
            if (place.number() <= delivered) {
                return Signal.fired(true);
            }
            packet = relayed.computeIfAbsent(
                    place.number(), number -> new Relayed(place.awaitsFence(), delivery, new Signal<>()));
            done = deliverWhatIsDue();
        }
        done.forEach(signal -> signal.fire(true));
        return packet.done;
    }

    private List<Signal<Boolean>> deliverWhatIsDue() {
        List<Signal<Boolean>> done = new ArrayList<>();
        while (true) {
            Relayed next = relayed.get(delivered + 1);
            if (next != null && (!next.awaitsFence || fenceReached > delivered)) {
                done.add(next.done);
                relayed.remove(++delivered);
                next.delivery.run();
            } else if (fenceReached <= delivered && !direct.isEmpty()) {
                switch (direct.remove()) {
                    case Fence fence -> fenceReached = fence.number;
                    case Packet packet -> packet.delivery.run();
                }
            } else {
                setHolding(fenceReached > delivered && !isClosed);
                return done;
            }
        }
    }

    private void setHolding(boolean holds) {
        if (holds != isHolding) {
            holdingOrders.addAndGet(holds ? 1 : -1);
            isHolding = holds;
        }
    }

    /** Drops all that waits, because the peer is lost. */
    synchronized void close() {
        isClosed = true;
        direct.clear();
        relayed.clear();
        setHolding(false);
    }
}
