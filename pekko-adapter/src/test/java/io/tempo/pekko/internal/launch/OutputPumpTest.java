package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutputPumpTest {
    /** Returns the writes that the pump makes when each of its reads gets at most one of the pieces. */
    private static List<String> writesFor(String... pieces) {
        List<String> writes = new CopyOnWriteArrayList<>();
        PrintStream recorder = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8) {
            @Override
            public void write(byte[] bytes, int offset, int length) {
                if (length > 0) {
                    writes.add(new String(bytes, offset, length, UTF_8));
                }
            }
        };
        InputStream input = new SequenceInputStream(Collections.enumeration(Stream.of(pieces)
                .map(piece -> new ByteArrayInputStream(piece.getBytes(UTF_8)))
                .toList()));
        OutputPump.start("test", input, (buffer, oldLength, length) -> length, () -> recorder)
                .awaitEnd();
        return writes;
    }

    @Test
    void onlyWholeLinesAreWrittenUntilTheInputEnds() {
        assertThat(writesFor("o", "ne\ntw", "o\nthree\nfo", "ur")).containsExactly("one\n", "two\nthree\n", "four");
    }

    @Test
    void aLineLongerThanTheBufferIsWrittenInParts() {
        String line = "x".repeat(600_000) + "\n";

        List<String> writes = writesFor(line);

        assertThat(writes).hasSizeGreaterThan(1);
        assertThat(String.join("", writes)).isEqualTo(line);
    }
}
