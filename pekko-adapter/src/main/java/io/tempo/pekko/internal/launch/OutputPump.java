package io.tempo.pekko.internal.launch;

import io.tempo.pekko.internal.sync.Uninterruptibly;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Copies a worker's output to this JVM's. It writes whole lines, so that the lines of two nodes do not mix. If the end of
 * a line does not come, as with a progress bar, it writes what it has. A pipe does not show where the worker has flushed,
 * so only the time can tell such a line from one that {@code printf} writes in pieces.
 */
final class OutputPump {
    private static final int LONGEST_WHOLE_LINE_BYTES = 1 << 18;
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    /** How long the beginning of a line is held back. */
    private static final long HOLD_NANOS = 1_000_000_000;

    /** The same for text with a carriage return, which is meant to be seen before its line ends. */
    private static final long PROGRESS_HOLD_NANOS = 50_000_000;

    private static final long SHORTEST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 25_000_000;

    private final InputStream from;
    private final Filter filter;
    private final SharedOutput to;
    private final CompletableFuture<Boolean> end = new CompletableFuture<>();
    private volatile boolean isWriting;
    private volatile boolean isEnding;

    /** Removes bytes that are meant for Tempo from a worker's output. */
    interface Filter {

        /** Edits the buffer in place, and returns its new length. It has seen the first {@code oldLength} bytes before. */
        int apply(byte[] buffer, int oldLength, int length);
    }

    private OutputPump(InputStream from, Filter filter, SharedOutput to) {
        this.filter = filter;
        this.from = from;
        this.to = to;
    }

    static OutputPump start(String name, InputStream from, Filter filter, SharedOutput to) {
        OutputPump pump = new OutputPump(from, filter, to);
        Thread.ofPlatform().name(name).daemon().start(pump::run);
        return pump;
    }

    /**
     * Waits until the worker's output is copied, however slowly this JVM's own output is read. It gives up if the pipe
     * stays open and idle, as it does when a child process of the dead worker has inherited it.
     */
    void awaitEnd() {
        isEnding = true;
        boolean hasEnded;
        do {
            hasEnded = Uninterruptibly.await(end, TIMEOUT);
        } while (!hasEnded && isWriting);
    }

    private void run() {
        byte[] buffer = new byte[LONGEST_WHOLE_LINE_BYTES];
        int filled = 0;
        long heldSinceNanos = 0;
        try {
            for (int count = read(buffer, 0); count >= 0; count = read(buffer, filled)) {
                boolean wasHolding = filled > 0;
                filled = filter.apply(buffer, filled, filled + count);
                int whole = filled;
                while (whole > 0 && buffer[whole - 1] != '\n') {
                    whole--;
                }
                whole = whole == 0 && filled == buffer.length ? filled : whole;
                write(buffer, whole);
                filled -= whole;
                System.arraycopy(buffer, whole, buffer, 0, filled);
                if (whole > 0 || !wasHolding) {
                    heldSinceNanos = System.nanoTime();
                }
                if (filled > 0 && !awaitInput(heldSinceNanos + holdNanos(buffer, filled))) {
                    write(buffer, filled);
                    filled = 0;
                }
            }
            write(buffer, filled);
        } finally {
            end.complete(true);
        }
    }

    private static long holdNanos(byte[] buffer, int length) {
        for (int at = 0; at < length; at++) {
            if (buffer[at] == '\r') {
                return PROGRESS_HOLD_NANOS;
            }
        }
        return HOLD_NANOS;
    }

    /** Returns false if the pipe is empty at the deadline. It polls, since a read from a pipe cannot time out. */
    private boolean awaitInput(long deadlineNanos) {
        try {
            long pauseNanos = SHORTEST_PAUSE_NANOS;
            while (from.available() == 0) {
                if (isEnding || System.nanoTime() - deadlineNanos >= 0) {
                    return false;
                }
                LockSupport.parkNanos(pauseNanos);
                pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
            }
            return true;
        } catch (IOException closed) {
            return false;
        }
    }

    private int read(byte[] buffer, int offset) {
        try {
            return from.read(buffer, offset, buffer.length - offset);
        } catch (IOException closed) {
            return -1;
        }
    }

    private void write(byte[] buffer, int length) {
        isWriting = true;
        try {
            if (length > 0) {
                to.write(this, buffer, length);
            }
        } catch (OutOfMemoryError linesAreLost) {
            // These lines are lost. The thread must go on reading, or the worker would block on a full pipe.
        } finally {
            isWriting = false;
        }
    }
}
