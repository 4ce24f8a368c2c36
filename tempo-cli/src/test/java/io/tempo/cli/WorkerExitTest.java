package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.Tempo;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A worker's JVM ends with its job, although a chare has left a thread pool running. */
@Timeout(120)
class WorkerExitTest {
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    /** Returns the worker's process. */
    private static ProcessHandle leavePoolOnWorker(Tempo tempo) {
        long pid = tempo.fork(1, self -> {
                    assertThat(Executors.newFixedThreadPool(1)
                                    .submit(() -> Thread.currentThread().isDaemon())
                                    .get())
                            .isFalse();
                    return ProcessHandle.current().pid();
                })
                .await();
        return ProcessHandle.of(pid).orElseThrow();
    }

    /** It lies below the ports that the system hands out, so that none is taken between the check and its use. */
    private static int freePort() {
        while (true) {
            try (ServerSocket socket = new ServerSocket(
                    ThreadLocalRandom.current().nextInt(10_000, 30_000), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // The loop tries another.
            }
        }
    }

    @Test
    void tempoNodeExitsWithZero(@TempDir Path folder) throws Exception {
        Path secret =
                Files.writeString(folder.resolve("secret"), UUID.randomUUID().toString());
        Path settings = Files.writeString(
                folder.resolve("job.conf"), """
                tempo { nodes = 2, cluster { seed = "127.0.0.1:%d", host = "127.0.0.1", secret-file = %s } }
                """.formatted(freePort(), ConfigUtil.quoteString(secret.toString())));
        Path output = folder.resolve("output.txt");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        QUICK_START,
                        TempoCommand.class.getName(),
                        "node",
                        "--config",
                        settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().putAll(Map.of("CLASSPATH", System.getProperty("java.class.path"), "TEMPO_INDEX", "1"));
        Process worker = builder.start();
        try {
            try (Tempo tempo = Tempo.start(ConfigFactory.parseFile(settings.toFile()))) {
                assertThat(leavePoolOnWorker(tempo)).isEqualTo(worker.toHandle());
            }
            assertThat(worker.waitFor()).as(Files.readString(output)).isZero();
        } finally {
            worker.destroyForcibly();
        }
    }

    @Test
    void aWorkerThatNodeZeroStartedIsGoneWhenCloseReturns() {
        ProcessHandle worker;
        try (Tempo tempo = Tempo.start(
                ConfigFactory.parseString("tempo { nodes = 2, cluster.jvm-options = [\"" + QUICK_START + "\"] }"))) {
            worker = leavePoolOnWorker(tempo);
        }
        assertThat(worker.isAlive()).isFalse();
    }
}
