package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.pekko.internal.wire.HeapMonitor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapReportsTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7, 19, 1000})
    void nodeZeroLearnsEachChangeAndPrintsOnlyTheWorkersOwnOutput(int bytesPerRead) {
        ByteArrayOutputStream pipe = new ByteArrayOutputStream();
        HeapMonitor.Listener worker = HeapReports.writerTo(pipe);
        pipe.writeBytes("one\ntw".getBytes(UTF_8));
        worker.onHeapState(true);
        worker.onHeapState(true);
        pipe.writeBytes("o\0tempo\n".getBytes(UTF_8));
        worker.onHeapState(false);
        worker.onHeapState(true);

        List<Boolean> states = new CopyOnWriteArrayList<>();
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        InputStream inPieces = new ByteArrayInputStream(pipe.toByteArray()) {
            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                return super.read(buffer, offset, Math.min(length, bytesPerRead));
            }
        };
        OutputPump.start(
                        "test",
                        inPieces,
                        HeapReports.readerFor(states::add),
                        new SharedOutput(() -> new PrintStream(printed, false, UTF_8)))
                .awaitEnd();

        assertThat(states).containsExactly(false, true, false, true);
        assertThat(printed.toString(UTF_8)).isEqualTo("one\ntwo\0tempo\n");
    }
}
