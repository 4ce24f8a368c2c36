package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;

/**
 * How a worker that node 0 has started reports the port of its direct link. The worker writes a marker to its standard
 * output, and node 0 removes the marker before it prints the rest.
 */
final class PortReport implements OutputPump.Filter {
    // A marker has no line break and is written at once, so the OutputPump does not print a part of one.
    private static final String PREFIX = "\0tempo-port=";
    private static final char END = '\0';

    final CompletableFuture<Integer> port = new CompletableFuture<>();

    static void write(OutputStream pipe, int port) {
        try {
            pipe.write((PREFIX + port + END).getBytes(US_ASCII));
        } catch (IOException brokenPipe) {
            // Node 0 has ended, and this worker is about to learn of it.
        }
    }

    @Override
    public int apply(byte[] buffer, int oldLength, int length) {
        if (port.isDone()) {
            return length;
        }
        String text = new String(buffer, 0, length, US_ASCII);
        int start = text.indexOf(PREFIX);
        int end = start < 0 ? -1 : text.indexOf(END, start + 1);
        if (end < 0) {
            return length;
        }
        port.complete(Integer.parseInt(text, start + PREFIX.length(), end, 10));
        System.arraycopy(buffer, end + 1, buffer, start, length - end - 1);
        return length - (end + 1 - start);
    }
}
