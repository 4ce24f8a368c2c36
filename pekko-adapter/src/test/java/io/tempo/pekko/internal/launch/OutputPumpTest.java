package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputPumpTest {
    private final BlockingQueue<String> writes = new LinkedBlockingQueue<>();
    private final PrintStream recorder = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8) {
        @Override
        public void write(byte[] bytes, int offset, int length) {
            writes.add(new String(bytes, offset, length, UTF_8));
        }

        @Override
        public void println() {
            writes.add("\n");
        }
    };
    private final SharedOutput output = new SharedOutput(() -> recorder);

    private OutputPump pump(InputStream input) {
        return OutputPump.start("test", input, (buffer, oldLength, length) -> length, output);
    }

    /** Returns the writes that the pump makes when each of its reads gets at most one of the pieces, with no pause. */
    private List<String> writesFor(String... pieces) {
        pump(new SequenceInputStream(Collections.enumeration(Stream.of(pieces)
                        .map(piece -> new ByteArrayInputStream(piece.getBytes(UTF_8)))
                        .toList())) {
                    @Override
                    public int available() {
                        return 1;
                    }
                })
                .awaitEnd();
        return List.copyOf(writes);
    }

    private PrintStream newWorker() throws IOException {
        PipedOutputStream pipe = new PipedOutputStream();
        pump(new PipedInputStream(pipe));
        return new PrintStream(pipe, true, UTF_8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"50%\r", "\r50%", "Working..."})
    void anUnfinishedLineIsShownWhileItsWorkerRuns(String progress) throws Exception {
        try (PrintStream worker = newWorker()) {
            worker.print(progress);
            assertThat(writes.take()).isEqualTo(progress);

            worker.print("done\n");
            assertThat(writes.take()).isEqualTo("done\n");
        }
    }

    @Test
    void aWholeLineDoesNotContinueTheUnfinishedLineOfAnotherWorker() throws Exception {
        try (PrintStream first = newWorker();
                PrintStream second = newWorker()) {
            first.print("\r50%");
            assertThat(writes.take()).isEqualTo("\r50%");

            second.print("whole\n");
            assertThat(List.of(writes.take(), writes.take())).containsExactly("\n", "whole\n");
        }
    }

    @Test
    void onlyWholeLinesAreWrittenUntilTheInputEnds() {
        assertThat(writesFor("o", "ne\ntw", "o\nthree\nfo", "ur")).containsExactly("one\n", "two\nthree\n", "four");
    }

    @Test
    void aLineLongerThanTheBufferIsWrittenInParts() {
        String line = "x".repeat(600_000) + "\n";

        assertThat(writesFor(line)).hasSizeGreaterThan(1);
        assertThat(String.join("", writes)).isEqualTo(line);
    }
}
