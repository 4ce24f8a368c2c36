package io.tempo.internal.link;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.Stripes;
import io.tempo.internal.heap.Headroom;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Both directions of the connection to one other node. The sending half is guarded by this object's lock. The receiving
 * half belongs to {@link #onFrame}, whose calls do not overlap, and hands packets on with no lock held.
 *
 * <p>A send that runs out of heap has sent nothing. A frame that cannot be allocated or handed to the wire is treated
 * like one that the wire has lost.
 *
 * <p>Frames with data are numbered, and kept until the peer acknowledges them. The peer asks for a resend when it sees
 * a gap.
 */
final class Link {
    static final int WINDOW_BYTES = 4 << 20;
    static final int WINDOW_FRAMES = 256;

    /** With this many frames under way, short packets wait for an acknowledgement and then leave together. */
    private static final int BATCH_FROM_FRAMES = 16;

    // Both are below the limits at which a sender stops sending, so a sender never has to wait for the periodic tick.
    private static final int ACK_AFTER_FRAMES = BATCH_FROM_FRAMES / 2;
    private static final int ACK_AFTER_BYTES = WINDOW_BYTES / 4;

    private static final long TICK_NANOS = 10_000_000;
    private static final int TICKS_BETWEEN_PROBES = 5;
    private static final int NO_PROBE = -1;

    private final int peer;
    private final Wire wire;
    private final Scheduler scheduler;
    private final Headroom headroom;
    private final FramePool pool;
    private final HoldingLinks holdingLinks;
    private final int payloadBytes;
    private final AtomicInteger arrays = new AtomicInteger();

    private final SendQueue sendQueue = new SendQueue();
    private final ChunkQueue chunks = new ChunkQueue();

    /** Null on a virtual clock, where sending takes no time and so all packets would seem to be one burst. */
    private final @Nullable Batching batching;

    private final Burst calls;

    /** Allocated at its full size, since growing could run out of heap after a frame has left the send queue. */
    private final Deque<ByteBuffer> unacknowledged = new ArrayDeque<>(WINDOW_FRAMES + 1);

    private final List<Runnable> waitingForRoom = new ArrayList<>();
    private final Deque<DrainWatcher> waitingForDrain = new ArrayDeque<>();

    /** Frames below this number were resent. The wire may still hold one of the two copies, so they are not reused. */
    private long resentUpTo;

    /** The peer was asked to acknowledge the frames below this number at once. */
    private long askedUpTo;

    /** As bits, the stripes of {@link HoldingLinks} that list this link. */
    private long listedStripes;

    private long unacknowledgedBytes;
    private long bytesAcknowledged;
    private long sent;
    private long resent;
    private long lastAckSent;
    private long bytesSinceAck;
    private int silentTicks;
    private boolean isTickDue;
    private boolean isStalled;
    private boolean isHolding;

    /** Whether the send queue ends in calls that their {@link Burst} will release. */
    private boolean isGathering;

    private volatile boolean isClosed;
    private volatile boolean hasRoom = true;
    private volatile boolean isAckDue;

    private final FrameOrder incoming;

    private record DrainWatcher(long bytes, Runnable action) {}

    /** What all links of a node share. A link adds itself to {@code holdingLinks} when it holds packets back. */
    record Shared(
            Wire wire,
            Scheduler scheduler,
            Headroom headroom,
            List<FramePool> frames,
            ArrayPool arrays,
            HoldingLinks holdingLinks) {}

    Link(int peer, Shared shared, PacketSink sink) {
        this.peer = peer;
        this.wire = shared.wire;
        this.scheduler = shared.scheduler;
        this.headroom = shared.headroom;
        this.pool = shared.frames.get(peer % shared.frames.size());
        this.holdingLinks = shared.holdingLinks;
        this.payloadBytes = Math.min(FramePool.LARGEST_BYTES, wire.maxFrameBytes()) - Frame.HEADER_BYTES;
        this.batching = scheduler.isSimulated() ? null : new Batching();
        this.calls = new Burst(scheduler, this::tickCalls);
        this.incoming =
                new FrameOrder(new PacketAssembler(sink, headroom), new ArrayAssembler(sink, shared.arrays, headroom));
    }

    int maxPayloadBytes() {
        return payloadBytes;
    }

    FramePool pool() {
        return pool;
    }

    int nextArrayNumber() {
        return arrays.getAndIncrement();
    }

    synchronized void send(int slot, byte[][] parts) {
        if (isClosed) {
            return;
        }
        scheduleTick();
        boolean isInBurst = batching != null && batching.onPacket(scheduler.nowNanos());
        // The acknowledgement that was asked for will release the packet, if nothing else does.
        boolean mayHold = isInBurst && askedUpTo > sent - unacknowledged.size();
        if (mayHold) {
            listAsHolding(Stripes.ofCurrentThread());
        }
        sendQueue.add(slot, parts);
        if (mayHold && sendQueue.bytes() < Batching.MOST_BYTES) {
            isHolding = true;
            return;
        }
        sendQueued(batching != null && batching.mayHoldNext());
        if (batching != null) {
            batching.onWritten(scheduler.nowNanos());
        }
    }

    /** As {@link #send}, for a call to an element or a reply. All threads' calls on this link count as one burst. */
    synchronized void sendCall(byte[][] parts) {
        if (batching != null && !isClosed) {
            listAsHolding(Stripes.ofCurrentThread());
            if (calls.gathers(0) && chunks.isEmpty() && sendQueue.bytes() < Batching.MOST_BYTES) {
                scheduleTick();
                sendQueue.add(SendQueue.NO_SLOT, parts);
                isGathering = sendQueue.bytes() < Batching.MOST_BYTES;
                if (!isGathering) {
                    sendQueued(false);
                }
                return;
            }
        }
        send(SendQueue.NO_SLOT, parts);
    }

    private synchronized void tickCalls() {
        calls.tick();
        releaseGathered();
    }

    private void releaseGathered() {
        if (isGathering && !isClosed) {
            sendQueued(false);
        }
    }

    private void listAsHolding(int stripe) {
        if ((listedStripes & (1L << stripe)) == 0) {
            holdingLinks.add(stripe, this);
            listedStripes |= 1L << stripe;
        }
    }

    /** Queues a filled frame from the pool. If it throws, the frame is still the caller's. */
    synchronized void sendChunk(ByteBuffer frame) {
        if (isClosed) {
            pool.recycle(frame);
            return;
        }
        scheduleTick();
        chunks.add(frame, sendQueue.added());
        sendQueued(false);
    }

    /** Sends the packets that are held back for a batch. The caller has taken this link off a stripe's list. */
    synchronized void release(int stripe) {
        listedStripes &= ~(1L << stripe);
        requireNonNull(batching).onWait();
        calls.end();
        releaseGathered();
        if (isHolding && !isClosed) {
            releaseHeld();
        }
    }

    private void releaseHeld() {
        if (isHolding) {
            requireNonNull(batching).onReleased(scheduler.nowNanos());
        }
        sendQueued(false);
    }

    boolean hasRoom() {
        return hasRoom;
    }

    /** Tells whether so much is under way that an acknowledgement has probably arrived. */
    boolean isAckDue() {
        return isAckDue;
    }

    void whenRoom(Runnable action) {
        synchronized (this) {
            if (!hasRoom) {
                waitingForRoom.add(action);
                return;
            }
        }
        action.run();
    }

    /** Runs {@code action} once the peer has taken in all that was sent before this call. */
    void whenDrained(Runnable action) {
        synchronized (this) {
            long outstanding = unacknowledgedBytes + queuedBytes();
            if (outstanding > 0) {
                waitingForDrain.add(new DrainWatcher(bytesAcknowledged + outstanding, action));
                sendQueued(false);
                sendProbe();
                return;
            }
        }
        action.run();
    }

    private long queuedBytes() {
        return sendQueue.bytes() + chunks.bytes();
    }

    /** Sends what the window allows. If the heap runs out, the next tick continues, so the caller must schedule one. */
    private void sendQueued(boolean asksForAck) {
        isHolding = false;
        isGathering = false;
        try {
            sendFrames(asksForAck);
        } catch (OutOfMemoryError e) {
            isStalled = true;
        }
        boolean roomNow = queuedBytes() < WINDOW_BYTES;
        if (hasRoom != roomNow) {
            hasRoom = roomNow;
        }
        boolean dueNow =
                unacknowledgedBytes > ACK_AFTER_BYTES + payloadBytes || unacknowledged.size() > ACK_AFTER_FRAMES + 1;
        if (isAckDue != dueNow) {
            isAckDue = dueNow;
        }
    }

    private void sendFrames(boolean asksForAck) {
        while (unacknowledgedBytes < WINDOW_BYTES && unacknowledged.size() < WINDOW_FRAMES) {
            long streamBytes = chunks.isEmpty() ? sendQueue.bytes() : chunks.firstPosition() - sendQueue.taken();
            boolean waitsForMore =
                    chunks.isEmpty() && streamBytes < payloadBytes && unacknowledged.size() >= BATCH_FROM_FRAMES;
            if (streamBytes > 0 && !waitsForMore) {
                ByteBuffer frame = pool.take((int) Math.min(payloadBytes, streamBytes));
                sendQueue.fill(frame);
                askedUpTo = asksForAck ? sent + 1 : askedUpTo;
                sendNumbered(frame, asksForAck ? Frame.STREAM | Frame.WANTS_ACK : Frame.STREAM);
            } else if (!chunks.isEmpty()) {
                sendNumbered(chunks.removeFirst(), Frame.CHUNK);
            } else {
                return;
            }
        }
    }

    private void sendNumbered(ByteBuffer frame, int kind) {
        Frame.label(frame.rewind(), kind, acknowledge(), sent++);
        unacknowledged.add(frame);
        unacknowledgedBytes += Frame.payloadBytes(frame);
        wire.send(peer, frame);
    }

    private long acknowledge() {
        lastAckSent = incoming.delivered();
        bytesSinceAck = 0;
        return lastAckSent;
    }

    private void sendProbe() {
        sendControl(Frame.PROBE, sent, probeStamp());
    }

    /** Changes with each resend, so the answer to a probe shows whether the probe left before the last resend. */
    private int probeStamp() {
        return (int) resent & Integer.MAX_VALUE;
    }

    private void sendControl(byte kind, long number, int stamp) {
        try {
            ByteBuffer frame = stamp == NO_PROBE
                    ? Frame.onHeap(0)
                    : Frame.onHeap(Integer.BYTES).putInt(Frame.HEADER_BYTES, stamp);
            wire.send(peer, Frame.label(frame, kind, acknowledge(), number));
        } catch (OutOfMemoryError e) {
            // The frame counts as lost. The side that waits for it will send a probe.
        }
    }

    private void armTick() {
        boolean isBusy = isStalled || !unacknowledged.isEmpty() || lastAckSent < incoming.delivered();
        if (isBusy && !isClosed) {
            scheduleTick();
        }
    }

    private void scheduleTick() {
        for (int attempt = 1; !isTickDue; attempt++) {
            try {
                scheduler.after(TICK_NANOS, this::tick);
                isTickDue = true;
            } catch (OutOfMemoryError e) {
                if (!headroom.awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    /**
     * Runs periodically while the link is busy. A silent peer gets a probe and not the data again, so a peer that only
     * pauses causes little traffic.
     */
    private synchronized void tick() {
        isTickDue = false;
        if (isClosed) {
            return;
        }
        if (isStalled || isHolding) {
            isStalled = false;
            releaseHeld();
        } else if (batching != null) {
            batching.relax();
        }
        if (!unacknowledged.isEmpty() && ++silentTicks % TICKS_BETWEEN_PROBES == 0) {
            sendProbe();
        } else if (lastAckSent < incoming.delivered()) {
            sendControl(Frame.ACK, 0, NO_PROBE);
        }
        armTick();
    }

    /** Takes a frame, which is the buffer's remaining bytes. */
    void onFrame(ByteBuffer frame) {
        if (isClosed) {
            return;
        }
        int bytes = frame.order(ByteOrder.LITTLE_ENDIAN).remaining();
        byte kind = frame.get();
        long acknowledged = frame.getLong();
        long number = frame.getLong();
        long resendUpTo = kind == Frame.ACK ? number : 0;
        long wantedUpTo = FrameOrder.NO_GAP;
        int stamp = (kind == Frame.PROBE || kind == Frame.ACK) && frame.hasRemaining() ? frame.getInt() : NO_PROBE;
        if (kind == Frame.PROBE) {
            wantedUpTo = incoming.endOfGap(number);
        } else if (kind != Frame.ACK) {
            incoming.take(number, (kind & ~Frame.WANTS_ACK) == Frame.CHUNK, frame);
            wantedUpTo = Math.max(incoming.takeNewGap(), (kind & Frame.WANTS_ACK) != 0 ? 0 : FrameOrder.NO_GAP);
        }
        acknowledgeAndReply(bytes, acknowledged, resendUpTo, wantedUpTo, stamp);
    }

    /** Acts on what a frame acknowledges and asks for, and answers it if {@code wantedUpTo} is not negative. */
    private void acknowledgeAndReply(int frameBytes, long acknowledged, long resendUpTo, long wantedUpTo, int stamp) {
        List<Runnable> due;
        synchronized (this) {
            if (isClosed) {
                return;
            }
            forgetBefore(acknowledged);
            // Probes pile up while a connection is down or slow. If each answer brought a resend of the whole window,
            // the copies would keep a slow connection busy for minutes.
            if (stamp == NO_PROBE || stamp == probeStamp()) {
                resendBefore(resendUpTo);
            }
            bytesSinceAck += frameBytes;
            // If each frame that arrives released the calls, two busy nodes would keep each other's batches small.
            if (!isGathering) {
                releaseHeld();
            }
            armTick();
            if (wantedUpTo >= 0
                    || incoming.delivered() - lastAckSent >= ACK_AFTER_FRAMES
                    || bytesSinceAck >= ACK_AFTER_BYTES) {
                sendControl(Frame.ACK, wantedUpTo, wantedUpTo >= 0 ? stamp : NO_PROBE);
            }
            due = takeDueActions();
        }
        for (int action = 0; action < due.size(); action++) {
            due.get(action).run();
        }
    }

    private void forgetBefore(long acknowledged) {
        for (long number = sent - unacknowledged.size(); number < acknowledged; number++) {
            ByteBuffer frame = unacknowledged.removeFirst();
            unacknowledgedBytes -= Frame.payloadBytes(frame);
            bytesAcknowledged += Frame.payloadBytes(frame);
            silentTicks = 0;
            if (number >= resentUpTo) {
                pool.recycle(frame);
            } else {
                pool.forget(frame);
            }
        }
    }

    private void resendBefore(long end) {
        long number = sent - unacknowledged.size();
        if (end <= number) {
            return;
        }
        resentUpTo = Math.max(resentUpTo, end);
        for (ByteBuffer frame : unacknowledged) {
            if (number++ < end) {
                resent++;
                wire.send(peer, frame);
            }
        }
    }

    private List<Runnable> takeDueActions() {
        if (waitingForRoom.isEmpty() && waitingForDrain.isEmpty()) {
            return List.of();
        }
        List<Runnable> due = new ArrayList<>();
        if (hasRoom) {
            due.addAll(waitingForRoom);
            waitingForRoom.clear();
        }
        while (!waitingForDrain.isEmpty() && (isClosed || waitingForDrain.getFirst().bytes <= bytesAcknowledged)) {
            due.add(waitingForDrain.removeFirst().action);
        }
        return due;
    }

    /** Drops what is unsent, and runs the actions of all who wait. It sends the peer a last acknowledgement. */
    void close() {
        List<Runnable> due;
        synchronized (this) {
            if (!isClosed && lastAckSent < incoming.arrived()) {
                wire.send(peer, Frame.label(Frame.onHeap(0), Frame.ACK, incoming.arrived(), 0));
            }
            isClosed = true;
            hasRoom = true;
            isAckDue = false;
            sendQueue.clear();
            while (!chunks.isEmpty()) {
                pool.recycle(chunks.removeFirst());
            }
            unacknowledged.forEach(pool::forget);
            unacknowledged.clear();
            unacknowledgedBytes = 0;
            due = takeDueActions();
        }
        incoming.close();
        due.forEach(Runnable::run);
    }

    synchronized long framesSent() {
        return sent;
    }

    synchronized long framesResent() {
        return resent;
    }

    long framesReceived() {
        return incoming.delivered();
    }
}
