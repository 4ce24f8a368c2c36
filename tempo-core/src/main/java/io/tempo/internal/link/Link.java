package io.tempo.internal.link;

import io.tempo.internal.heap.Headroom;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Both directions of the stream to one other node. The sending half is guarded by this object's lock. The receiving
 * half belongs to {@link #onFrame}, whose calls do not overlap, and hands messages on with no lock held.
 *
 * <p>A send that runs out of heap has sent nothing. A frame that cannot be allocated or handed to the wire is treated
 * like one that the wire has lost.
 *
 * <p>Data frames are numbered, and kept until the peer acknowledges them. The peer asks for a resend when it sees a
 * gap.
 */
final class Link {
    static final int WINDOW_BYTES = 4 << 20;
    static final int WINDOW_FRAMES = 256;

    /** With this many frames under way, short messages wait for an acknowledgement and then leave together. */
    private static final int BATCH_FROM_FRAMES = 16;

    // Both are below the limits at which a sender stops sending, so a sender never has to wait for the periodic tick.
    private static final int ACK_AFTER_FRAMES = BATCH_FROM_FRAMES / 2;
    private static final int ACK_AFTER_BYTES = WINDOW_BYTES / 4;

    private static final int MAX_PAYLOAD_BYTES = 256 << 10;
    private static final long TICK_NANOS = 10_000_000;
    private static final int TICKS_BETWEEN_PROBES = 5;

    private final int peer;
    private final Wire wire;
    private final Scheduler scheduler;
    private final Headroom headroom;
    private final int payloadBytes;

    private final SendQueue sendQueue = new SendQueue();

    /** Allocated at its full size, since growing could run out of heap after a frame has left the send queue. */
    private final Deque<byte[]> unacknowledged = new ArrayDeque<>(WINDOW_FRAMES + 1);

    private final List<Runnable> waitingForRoom = new ArrayList<>();
    private final Deque<DrainWatcher> waitingForDrain = new ArrayDeque<>();
    /**
     * Acknowledged frames of full size, kept for reuse while the link is busy. Allocating one costs more than filling
     * it.
     */
    private final Deque<byte[]> spare = new ArrayDeque<>(0);

    /** Frames below this number were resent. The wire may still hold one of the two copies, so they are not reused. */
    private long resentUpTo;

    private long unacknowledgedBytes;
    private long streamBytesAcknowledged;
    private long sent;
    private long sentAtLastTick;
    private long resent;
    private long lastAckSent;
    private long bytesSinceAck;
    private int silentTicks;
    private boolean isTickDue;
    private boolean isStalled;
    private volatile boolean isClosed;
    private volatile boolean hasRoom = true;

    private final MessageAssembler assembler;
    private final NavigableMap<Long, byte[]> early = new TreeMap<>();
    private long reportedGap = -1;
    private volatile long arrived;
    private volatile long delivered;

    private record DrainWatcher(long streamBytes, Runnable action) {}

    Link(int peer, Wire wire, Scheduler scheduler, Headroom headroom, MessageAssembler.Sink receiver) {
        this.headroom = headroom;
        this.peer = peer;
        this.wire = wire;
        this.scheduler = scheduler;
        this.payloadBytes = Math.min(MAX_PAYLOAD_BYTES, wire.maxFrameBytes() - Frame.HEADER_BYTES);
        this.assembler = new MessageAssembler(receiver, headroom);
    }

    synchronized void send(byte[][] parts) {
        if (!isClosed) {
            scheduleTick();
            sendQueue.add(parts, null);
            sendQueued();
        }
    }

    synchronized void send(byte[][] parts, Object array, boolean isLent) {
        if (!isClosed) {
            scheduleTick();
            sendQueue.add(parts, array);
            sendQueued();
            if (isLent) {
                sendQueue.detachArray();
            }
        }
    }

    boolean hasRoom() {
        return hasRoom;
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
            long outstanding = unacknowledgedBytes + sendQueue.bytes();
            if (outstanding > 0) {
                waitingForDrain.add(new DrainWatcher(streamBytesAcknowledged + outstanding, action));
                sendControl(Frame.PROBE, sent);
                return;
            }
        }
        action.run();
    }

    /** Sends what the window allows. If the heap runs out, the next tick continues, so the caller must schedule one. */
    private void sendQueued() {
        try {
            sendFrames();
        } catch (OutOfMemoryError e) {
            isStalled = true;
        }
        boolean roomNow = sendQueue.bytes() < WINDOW_BYTES;
        if (hasRoom != roomNow) {
            hasRoom = roomNow;
        }
    }

    private void sendFrames() {
        while (sendQueue.bytes() > 0
                && unacknowledgedBytes < WINDOW_BYTES
                && unacknowledged.size() < (sendQueue.bytes() < payloadBytes ? BATCH_FROM_FRAMES : WINDOW_FRAMES)) {
            int length = (int) Math.min(payloadBytes, sendQueue.bytes());
            byte[] frame =
                    length == payloadBytes && !spare.isEmpty() ? spare.pop() : new byte[Frame.HEADER_BYTES + length];
            Frame.label(frame, Frame.DATA, acknowledge(), sent);
            sendQueue.fill(frame, Frame.HEADER_BYTES);
            sent++;
            unacknowledged.add(frame);
            unacknowledgedBytes += length;
            wire.send(peer, frame);
        }
    }

    private long acknowledge() {
        lastAckSent = delivered;
        bytesSinceAck = 0;
        return lastAckSent;
    }

    private void sendControl(byte kind, long number) {
        try {
            wire.send(peer, Frame.of(kind, acknowledge(), number, 0));
        } catch (OutOfMemoryError e) {
            // The frame counts as lost. The side that waits for it will send a probe.
        }
    }

    private void armTick() {
        boolean isBusy = isStalled || !unacknowledged.isEmpty() || lastAckSent < delivered || !spare.isEmpty();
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
        if (isStalled) {
            isStalled = false;
            sendQueued();
        }
        if (!unacknowledged.isEmpty() && ++silentTicks % TICKS_BETWEEN_PROBES == 0) {
            sendControl(Frame.PROBE, sent);
        } else if (lastAckSent < delivered) {
            sendControl(Frame.ACK, 0);
        }
        if (unacknowledged.isEmpty() && sent == sentAtLastTick) {
            spare.clear();
        }
        sentAtLastTick = sent;
        armTick();
    }

    void onFrame(byte[] frame) {
        if (isClosed) {
            return;
        }
        long number = Frame.number(frame);
        switch (Frame.kind(frame)) {
            case Frame.DATA ->
                acknowledgeAndReply(frame, 0, number == arrived ? deliver(frame) : keepIfEarly(number, frame));
            case Frame.PROBE -> acknowledgeAndReply(frame, 0, early.isEmpty() ? number : early.firstKey());
            default -> acknowledgeAndReply(frame, number, -1);
        }
    }

    /**
     * Delivers a frame and the early ones that follow it. Returns the end of a gap that the peer must be told of, or
     * -1.
     */
    private long deliver(byte[] first) {
        for (byte[] frame = first; frame != null && !isClosed; frame = early.isEmpty() ? null : early.remove(arrived)) {
            long count = Frame.number(frame) + 1;
            arrived = count;
            assembler.take(frame, Frame.HEADER_BYTES);
            delivered = count;
        }
        return newGap();
    }

    private long keepIfEarly(long number, byte[] frame) {
        if (number > arrived) {
            try {
                early.put(number, frame.clone());
            } catch (OutOfMemoryError e) {
                // It will be asked for again, like any lost frame.
            }
        }
        return newGap();
    }

    private long newGap() {
        if (early.isEmpty() || reportedGap == arrived) {
            return -1;
        }
        reportedGap = arrived;
        return early.firstKey();
    }

    /** Acts on what a frame acknowledges and asks for, and answers it if {@code wantedUpTo} is not negative. */
    private void acknowledgeAndReply(byte[] frame, long resendUpTo, long wantedUpTo) {
        List<Runnable> due;
        synchronized (this) {
            if (isClosed) {
                return;
            }
            forgetBefore(Frame.acknowledged(frame));
            resendBefore(resendUpTo);
            bytesSinceAck += frame.length;
            sendQueued();
            armTick();
            if (wantedUpTo >= 0 || delivered - lastAckSent >= ACK_AFTER_FRAMES || bytesSinceAck >= ACK_AFTER_BYTES) {
                sendControl(Frame.ACK, wantedUpTo);
            }
            due = takeDueActions();
        }
        due.forEach(Runnable::run);
    }

    private void forgetBefore(long acknowledged) {
        while (sent - unacknowledged.size() < acknowledged) {
            byte[] frame = unacknowledged.removeFirst();
            int length = frame.length - Frame.HEADER_BYTES;
            if (length == payloadBytes && Frame.number(frame) >= resentUpTo) {
                spare.push(frame);
            }
            unacknowledgedBytes -= length;
            streamBytesAcknowledged += length;
            silentTicks = 0;
        }
    }

    private void resendBefore(long end) {
        if (end <= sent - unacknowledged.size()) {
            return;
        }
        for (byte[] frame : unacknowledged) {
            if (Frame.number(frame) < end) {
                resent++;
                resentUpTo = Math.max(resentUpTo, end);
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
        while (!waitingForDrain.isEmpty()
                && (isClosed || waitingForDrain.getFirst().streamBytes <= streamBytesAcknowledged)) {
            due.add(waitingForDrain.removeFirst().action);
        }
        return due;
    }

    /** Drops what is unsent, and runs the actions of all who wait. It sends the peer a last acknowledgement. */
    void close() {
        List<Runnable> due;
        synchronized (this) {
            if (!isClosed && lastAckSent < arrived) {
                wire.send(peer, Frame.of(Frame.ACK, arrived, 0, 0));
            }
            isClosed = true;
            hasRoom = true;
            sendQueue.clear();
            unacknowledged.clear();
            unacknowledgedBytes = 0;
            due = takeDueActions();
        }
        due.forEach(Runnable::run);
    }

    synchronized long framesSent() {
        return sent;
    }

    synchronized long framesResent() {
        return resent;
    }

    long framesReceived() {
        return delivered;
    }
}
