package io.tempo.pekko.internal.hosted;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Limits the number of unacknowledged frames to one node. Artery drops any message that finds its queue full, so
 * without a limit Tempo's frames could make it drop the application's own messages.
 */
final class SendWindow {
    /**
     * Frames beyond this many are dropped, as a wire may do. It is far more than a link sends without an
     * acknowledgement, so only its repeated probes of a silent node reach the limit.
     */
    private static final int MAX_WAITING = 4096;

    private final int window;
    private final Output output;
    private final Deque<byte[]> waiting = new ArrayDeque<>();
    private long sent;
    private long received;

    /** Sends frames in order, and must not block. An empty frame only requests an acknowledgement. */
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

    /** Records that the first {@code count} frames have arrived or are lost. */
    synchronized void onAck(long count) {
        received = Math.max(received, count);
        emitWhatFits();
    }

    /** Requests an acknowledgement if frames are waiting, since the last request or its answer may have been lost. */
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
