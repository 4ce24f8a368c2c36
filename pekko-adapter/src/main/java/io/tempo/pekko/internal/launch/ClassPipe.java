package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tempo.pekko.internal.classes.ClassServer;
import io.tempo.pekko.internal.classes.Fetch;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * How a worker that node 0 has started fetches classes. It writes each request as a marker to its standard error, and node 0
 * answers with a line on its standard input. An object of this class is node 0's end for one worker.
 */
final class ClassPipe {
    // A marker has no line break and is written at once, so the OutputPump does not print a part of one.
    private static final String PREFIX = "\0tempo-fetch=";
    private static final char END = '\0';

    private final ClassServer server;
    private final OutputStream toWorker;

    /** A frozen worker blocks only this thread, which ends when it is idle. */
    private final ExecutorService writer;

    ClassPipe(ClassServer server, OutputStream toWorker, int number) {
        this.server = server;
        this.toWorker = toWorker;
        writer = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform().name("tempo-classes-" + number).daemon().factory());
    }

    /** On a worker. One short write to a pipe is never mixed with another. */
    static void write(OutputStream pipe, Fetch fetch) {
        String name = Base64.getEncoder().encodeToString(fetch.name().getBytes(UTF_8));
        try {
            pipe.write((PREFIX + fetch.id() + " " + fetch.kind() + " " + name + " " + fetch.offset() + END)
                    .getBytes(ISO_8859_1));
        } catch (IOException brokenPipe) {
            // Node 0 has ended, and this worker is about to learn of it.
        }
    }

    /** On a worker. */
    static Fetch.Page parsePage(String line) {
        String[] words = line.split(" ", -1);
        return new Fetch.Page(
                Long.parseLong(words[0]),
                Boolean.parseBoolean(words[1]),
                Base64.getDecoder().decode(words[2]));
    }

    /** Returns a filter that applies {@code first}, and then removes the requests and has them answered. */
    OutputPump.Filter after(OutputPump.Filter first) {
        return (buffer, oldLength, length) -> removeRequests(buffer, first.apply(buffer, oldLength, length));
    }

    private int removeRequests(byte[] buffer, int length) {
        int remaining = length;
        while (true) {
            String text = new String(buffer, 0, remaining, ISO_8859_1);
            int start = text.indexOf(PREFIX);
            int end = start < 0 ? -1 : text.indexOf(END, start + 1);
            if (end < 0) {
                return remaining;
            }
            answer(text.substring(start + PREFIX.length(), end).split(" ", -1));
            System.arraycopy(buffer, end + 1, buffer, start, remaining - end - 1);
            remaining -= end + 1 - start;
        }
    }

    private void answer(String[] words) {
        Fetch fetch;
        try {
            String name = new String(Base64.getDecoder().decode(words[2]), UTF_8);
            fetch = new Fetch(Long.parseLong(words[0]), Fetch.Kind.valueOf(words[1]), name, Integer.parseInt(words[3]));
        } catch (IllegalArgumentException | IndexOutOfBoundsException mixedWithOutput) {
            // The worker repeats its request.
            return;
        }
        server.answer(
                fetch,
                page -> writeLater(page.id() + " " + page.isLast() + " "
                        + Base64.getEncoder().encodeToString(page.bytes())));
    }

    /** Writes a line behind the pages that are under way. */
    void writeLater(String line) {
        writer.execute(() -> {
            try {
                toWorker.write(line.concat("\n").getBytes(UTF_8));
                toWorker.flush();
            } catch (IOException brokenPipe) {
                // That worker has ended.
            }
        });
    }
}
