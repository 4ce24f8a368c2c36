package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tempo.pekko.internal.wire.HeapMonitor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * How a worker that node 0 has started reports the state of its heap. The worker writes a marker to its standard error,
 * and node 0 removes the marker before it prints the rest. Writing to a pipe needs no heap, whereas Artery does.
 */
final class HeapReports {
    // A marker has no line break and is written at once, so the OutputPump does not print a part of one.
    private static final byte[] FULL = "\0tempo-heap-full=1\0".getBytes(US_ASCII);
    private static final byte[] NOT_FULL = "\0tempo-heap-full=0\0".getBytes(US_ASCII);

    private HeapReports() {}

    /** Returns the worker's end, which writes a marker whenever the state changes. */
    static HeapMonitor.Listener writerTo(OutputStream pipe) {
        return new Writer(pipe);
    }

    /** Returns node 0's end, which removes the markers and passes their state to the listener. */
    static OutputPump.Filter readerFor(HeapMonitor.Listener listener) {
        return (buffer, oldLength, length) -> removeMarkers(buffer, oldLength, length, listener);
    }

    private static int removeMarkers(byte[] buffer, int oldLength, int length, HeapMonitor.Listener listener) {
        int remaining = length;
        int at = Math.max(0, oldLength - FULL.length + 1);
        while (at + FULL.length <= remaining) {
            boolean isFull = matches(buffer, at, FULL);
            if (isFull || matches(buffer, at, NOT_FULL)) {
                remaining -= FULL.length;
                System.arraycopy(buffer, at + FULL.length, buffer, at, remaining - at);
                listener.onHeapState(isFull);
            } else {
                at++;
            }
        }
        return remaining;
    }

    private static boolean matches(byte[] buffer, int at, byte[] marker) {
        return buffer[at] == marker[0] && Arrays.equals(buffer, at, at + marker.length, marker, 0, marker.length);
    }

    private static final class Writer implements HeapMonitor.Listener {
        private final OutputStream pipe;
        private boolean wasFull;

        Writer(OutputStream pipe) {
            this.pipe = pipe;
            // The first write loads classes and links a native method, which needs heap.
            write(false);
        }

        @Override
        public void onHeapState(boolean isFull) {
            if (isFull != wasFull) {
                write(isFull);
            }
        }

        private void write(boolean isFull) {
            try {
                pipe.write(isFull ? FULL : NOT_FULL);
            } catch (IOException brokenPipe) {
                // Node 0 has ended, so nobody needs the report.
            }
            wasFull = isFull;
        }
    }
}
