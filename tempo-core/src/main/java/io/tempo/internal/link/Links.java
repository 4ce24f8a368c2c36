package io.tempo.internal.link;

import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.bulk.Stripes;
import io.tempo.internal.heap.Headroom;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One node's links to all the others. A link costs nothing until it is used, and has no thread of its own. */
public final class Links {

    private final Wire wire;
    private final Link.Shared shared;
    private final Headroom headroom;
    private final Receiver receiver;
    private final PeerTable<Link> links;
    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();
    private volatile boolean isClosed;

    /** Gets the links' events, with no lock held. Its methods may send, and must not block. */
    public interface Receiver {
        /**
         * Takes each packet of a peer once, in the order sent. If it ends in elements, {@code array} holds them or is {@link
         * IncomingArray#IN_PLACE}.
         */
        void onPacket(int peer, byte[][] parts, @Nullable Object array);

        /** Lets the elements of a packet that is still arriving claim their receiver's array. It may be called repeatedly. */
        void onArrayArriving(byte[][] parts, IncomingArray array);

        /** Takes the place of {@link #onPacket} for one that the heap had no room for. Its long parts are empty. */
        void onOversized(byte[][] parts, Oversized packet);

        /**
         * Learns that a link has run out of heap in a way that it cannot recover from. The peer is then reported as
         * lost.
         */
        void onHeapFull();

        /** Learns that a packet could not be taken in. The peer is then reported as lost. */
        void onBadPacket(int peer, RuntimeException cause);

        /** Learns, once, that a peer is gone. */
        void onNodeLost(int peer, String reason);
    }

    public Links(Wire wire, Scheduler scheduler, Headroom headroom, ArrayPool arrays, Receiver receiver) {
        this.headroom = headroom;
        this.wire = wire;
        this.shared = new Link.Shared(
                wire,
                scheduler,
                headroom,
                FramePool.stripes(Math.min(Stripes.COUNT, wire.nodes()), wire.prefersDirectBuffers()),
                arrays,
                new HoldingLinks());
        this.receiver = receiver;
        this.links = new PeerTable<>(wire.nodes(), peer -> new Link(peer, shared, sinkFor(peer)));
    }

    public void start() {
        wire.listen(new Wire.Listener() {
            @Override
            public void onFrame(int peer, byte[] frame) {
                onFrame(peer, ByteBuffer.wrap(frame));
            }

            @Override
            public void onFrame(int peer, ByteBuffer frame) {
                try {
                    headroom.holdWhileFilling();
                    to(peer).onFrame(frame);
                } catch (OutOfMemoryError e) {
                    receiver.onHeapFull();
                    onNodeLost(peer, "node " + wire.node() + " had no heap left for its messages");
                } catch (RuntimeException e) {
                    // The stream cannot go on past a message that it failed to take in.
                    receiver.onBadPacket(peer, e);
                    onNodeLost(peer, "node " + wire.node() + " could not take in one of its messages (" + e + ")");
                }
            }

            @Override
            public void onNodeLost(int peer, String reason) {
                lose(peer, reason);
            }
        });
    }

    /** Tells the receiver, once, that a peer is gone, and takes in nothing more from it. */
    public void lose(int peer, String reason) {
        if (lost.add(peer)) {
            receiver.onNodeLost(peer, reason);
            to(peer).close();
        }
    }

    private Link to(int peer) {
        Link link = links.find(peer);
        if (link == null) {
            link = links.get(peer);
            if (isClosed) {
                link.close();
            }
        }
        return link;
    }

    private PacketSink sinkFor(int peer) {
        return new PacketSink() {
            @Override
            public void take(byte[][] parts, @Nullable Object array) {
                if (lost.isEmpty() || !lost.contains(peer)) {
                    receiver.onPacket(peer, parts, array);
                }
            }

            @Override
            public void offer(byte[][] parts, IncomingArray array) {
                if (lost.isEmpty() || !lost.contains(peer)) {
                    receiver.onArrayArriving(parts, array);
                }
            }

            @Override
            public void takeOversized(byte[][] parts, long bytes) {
                if (!lost.contains(peer)) {
                    receiver.onOversized(parts, new Oversized(peer, wire.node(), bytes));
                }
            }
        };
    }

    /** Queues a packet without waiting, or throws and sends nothing. Nobody may change the parts afterwards. */
    public void send(int peer, byte[]... parts) {
        to(peer).send(SendQueue.NO_SLOT, parts);
    }

    /** As {@link #send}, for a call to an element or a reply, which may gather with others in a {@link Burst}. */
    public void sendCall(int peer, byte[][] parts) {
        to(peer).sendCall(parts);
    }

    /**
     * As {@link #send}, for a packet whose first part is an array that many packets share. That part usually travels only
     * once. {@code hash} is the same for all those packets.
     */
    public void sendInterned(int peer, int hash, byte[][] parts) {
        to(peer).send(1 + Math.floorMod(hash, SendQueue.SLOTS - 1), parts);
    }

    /** Prepares a packet that ends in the elements of a region. Nothing is sent yet. */
    public OutgoingArray newArray(int peer, byte[][] parts, Region elements) {
        return new OutgoingArray(to(peer), parts, elements);
    }

    /** Sends the calling thread's short packets that links hold back to batch them. Call it before the thread waits. */
    public void releaseHeld() {
        shared.holdingLinks().release();
    }

    /** Tells whether so much is under way to a peer that an acknowledgement has probably arrived. */
    public boolean isAckDue(int peer) {
        return to(peer).isAckDue();
    }

    /** Tells whether less than a window of bytes is waiting to be sent. If not, a sender that can wait should wait. */
    public boolean hasRoom(int peer) {
        return to(peer).hasRoom();
    }

    public void whenRoom(int peer, Runnable action) {
        to(peer).whenRoom(action);
    }

    /** Runs {@code action} once every peer that is not lost has taken in all that was sent before this call. */
    public void whenDrained(Runnable action) {
        List<Link> used = links.all();
        AtomicInteger remaining = new AtomicInteger(used.size() + 1);
        Runnable countDown = () -> {
            if (remaining.decrementAndGet() == 0) {
                action.run();
            }
        };
        used.forEach(link -> link.whenDrained(countDown));
        countDown.run();
    }

    public long framesSent() {
        return links.all().stream().mapToLong(Link::framesSent).sum();
    }

    public long framesReceived() {
        return links.all().stream().mapToLong(Link::framesReceived).sum();
    }

    public long framesResent() {
        return links.all().stream().mapToLong(Link::framesResent).sum();
    }

    public void close() {
        isClosed = true;
        links.all().forEach(Link::close);
    }
}
