package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ChareProxy;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A thread of the program fills a worker's heap to the last byte, while frames keep arriving. */
@ExtendWith(NoProcessLeft.class)
class FullHeapTest {
    private static final Tag<byte[]> DATA = Tag.of("data");

    /** A chain of arrays that fills the heap. */
    private static volatile Object[] filler;

    private static Tempo start(String settings) {
        return Jobs.start(
                2, settings + "\njvm-options = [\"-Xmx64m\", \"-XX:+UseSerialGC\", \"-XX:TieredStopAtLevel=1\"]");
    }

    /**
     * Fills the heap, and takes whatever others free meanwhile. It stops in time even if a slow machine has not got to the
     * last byte by then, since the runtime's timers wait for only three seconds, and a lost timer fails the job.
     */
    private static void fillHeap(long nanos) {
        LockSupport.parkNanos(200_000_000);
        long start = System.nanoTime();
        for (int length = 1 << 16; System.nanoTime() - start < nanos; ) {
            try {
                Object[] next = new Object[length];
                next[0] = filler;
                filler = next;
            } catch (OutOfMemoryError full) {
                length = Math.max(1, length / 16);
                LockSupport.parkNanos(length > 1 ? 0 : 100_000_000);
            }
        }
        filler = null;
    }

    @Test
    void theDirectLinkOutlivesAHeapThatIsFullForAWhile() {
        try (Tempo job = start("link = direct, failure-timeout = 10s")) {
            Pending<Boolean> filled = job.fork(1, self -> {
                Thread thread = Thread.ofPlatform().start(() -> fillHeap(2_000_000_000L));
                thread.join();
                return true;
            });
            assertThat(filled.await()).isTrue();

            // Longer than the timeout, so that a node whose heartbeats have ended would be lost.
            job.sleep(Duration.ofSeconds(12));
            assertThat(job.<Integer>compute(2, self -> self.allreduce(1, Op.sum())))
                    .containsExactly(2, 2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "artery"})
    void aHeapThatStaysFullIsNamedWithItsNode(String link) {
        assertFullHeapIsNamed(() -> start("failure-timeout = 4s, link = " + link));
    }

    /** Node 0 has no pipe from such a node, so the report must come over the direct link. */
    @Test
    void theFullHeapOfANodeThatJoinedAtASeedIsNamedToo(@TempDir Path folder) throws Exception {
        SeededJob job =
                new SeededJob(2, SeededJob.secretIn(folder, "a secret of some length") + "failure-timeout = 4s");
        Process worker =
                Jobs.launch(Programs.Joiner.class, job.overrides(1, ""), Map.of("JAVA_TOOL_OPTIONS", "-Xmx64m"));
        try {
            assertFullHeapIsNamed(() -> job.startMain(""));
        } finally {
            worker.destroyForcibly().waitFor();
        }
    }

    private static void assertFullHeapIsNamed(Supplier<Tempo> start) {
        assertThatThrownBy(() -> {
                    try (Tempo job = start.get()) {
                        ChareProxy reader = job.spawn(1, self -> {
                            Thread.ofPlatform().daemon().start(() -> fillHeap(Long.MAX_VALUE));
                            self.sleep(Duration.ofDays(1));
                        });
                        while (true) {
                            job.send(reader, DATA, new byte[1000]);
                            job.sleep(Duration.ofMillis(50));
                        }
                    }
                })
                .isInstanceOf(TempoException.class)
                .hasMessageContainingAll("ode 1", "heap");
    }
}
