package io.tempo.pekko.internal.launch;

import io.tempo.pekko.internal.sync.Uninterruptibly;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Copies a worker's output to this JVM's. It writes whole lines, so that the lines of two nodes do not mix. */
final class OutputPump {
    private static final int LONGEST_WHOLE_LINE_BYTES = 1 << 18;
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final InputStream from;
    private final Filter filter;
    private final Supplier<PrintStream> to;
    private final CompletableFuture<Boolean> end = new CompletableFuture<>();
    private volatile boolean isWriting;

    /** Removes bytes that are meant for Tempo from a worker's output. */
    interface Filter {

        /** Edits the buffer in place, and returns its new length. It has seen the first {@code oldLength} bytes before. */
        int apply(byte[] buffer, int oldLength, int length);
    }

    private OutputPump(InputStream from, Filter filter, Supplier<PrintStream> to) {
        this.filter = filter;
        this.from = from;
        this.to = to;
    }

    /** {@code to} is called for each write, since a program may replace {@code System.out}. */
    static OutputPump start(String name, InputStream from, Filter filter, Supplier<PrintStream> to) {
        OutputPump pump = new OutputPump(from, filter, to);
        Thread.ofPlatform().name(name).daemon().start(pump::run);
        return pump;
    }

    /**
     * Waits until the worker's output is copied, however slowly this JVM's own output is read. It gives up if the pipe
     * stays open and idle, as it does when a child process of the dead worker has inherited it.
     */
    void awaitEnd() {
        boolean hasEnded;
        do {
            hasEnded = Uninterruptibly.await(end, TIMEOUT);
        } while (!hasEnded && isWriting);
    }

    private void run() {
        byte[] buffer = new byte[LONGEST_WHOLE_LINE_BYTES];
        int filled = 0;
        try {
            for (int count = read(buffer, 0); count >= 0; count = read(buffer, filled)) {
                filled = filter.apply(buffer, filled, filled + count);
                int whole = filled;
                while (whole > 0 && buffer[whole - 1] != '\n') {
                    whole--;
                }
                whole = whole == 0 && filled == buffer.length ? filled : whole;
                write(buffer, whole);
                filled -= whole;
                System.arraycopy(buffer, whole, buffer, 0, filled);
            }
            write(buffer, filled);
        } finally {
            end.complete(true);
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
            PrintStream stream = to.get();
            stream.write(buffer, 0, length);
            stream.flush();
        } catch (OutOfMemoryError linesAreLost) {
            // These lines are lost. The thread must go on reading, or the worker would block on a full pipe.
        } finally {
            isWriting = false;
        }
    }
}
