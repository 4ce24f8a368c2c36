package io.tempo.pekko;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Keeps the frames that are under way to one node within a window. Artery drops whatever finds its queue full, which in
 * an application's system could be the application's own messages.
 */
final class SendWindow {
    /** Far more than a link has unacknowledged. Only its probes of a silent node get here, and a wire may lose them. */
    private static final int MAX_WAITING = 4096;

    private final int window;
    private final Output output;
    private final Deque<byte[]> waiting = new ArrayDeque<>();
    private long sent;
    private long received;

    /** Takes frames in order, and must not block. An empty frame only asks for a receipt. */
    interface Output {
        void emit(long count, boolean wantsAck, byte[] frame);
    }

    SendWindow(int window, Output output) {
        this.window = window;
        this.output = output;
    }

    synchronized void send(byte[] frame) {
        if (waiting.size() < MAX_WAITING) {
            waiting.add(frame);
        }
        emitWhatFits();
    }

    /** Learns that the first {@code count} frames have arrived or are lost. */
    synchronized void onAck(long count) {
        received = Math.max(received, count);
        emitWhatFits();
    }

    /** A receipt, or the frame that asked for it, may have been lost. */
    synchronized void requestAckIfStalled() {
        if (!waiting.isEmpty()) {
            output.emit(sent, true, new byte[0]);
        }
    }

    private void emitWhatFits() {
        while (!waiting.isEmpty() && sent - received < window) {
            sent++;
            output.emit(sent, sent % Math.ceilDiv(window, 2) == 0, waiting.remove());
        }
    }
}
