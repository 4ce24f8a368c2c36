package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tempo;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** It needs real threads of one JVM, since its element waits outside Tempo. */
class KeyedStatusTest {
    @Test
    void theStatusNamesAnElementWhoseCallDoesNotUseTempo() {
        Semaphore begun = new Semaphore(0);
        Semaphore mayEnd = new Semaphore(0);
        try (Tempo tempo = Setup.ONE_JVM.start("")) {
            Keyed<String, Runnable> tasks = tempo.keyed(Runnable.class, KeyedSpec.named("tasks"), self -> () -> {
                begun.release();
                mayEnd.acquireUninterruptibly();
            });
            tasks.at("slow").run();
            begun.acquireUninterruptibly();
            String status = tempo.status();
            mayEnd.release();
            assertThat(status).contains("tasks[slow]", "KeyedStatusTest.java:");
        }
    }
}
