package io.tempo.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** What is written to standard error until it is closed. */
final class Printed implements AutoCloseable {
    private final PrintStream original = System.err;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    Printed() {
        System.setErr(new PrintStream(bytes, true, UTF_8));
    }

    /** Returns the lines since the last call. */
    List<String> lines() {
        List<String> lines = bytes.toString(UTF_8).lines().toList();
        bytes.reset();
        return lines;
    }

    @Override
    public void close() {
        System.setErr(original);
    }
}
