package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A member of an application's cluster leaves a job, or is cut off from it. */
@ExtendWith(NoProcessLeft.class)
class HostedFaultTest {
    /** A member that serves one job, and terminates its ActorSystem when its standard input ends. */
    static final class Quitter {
        private Quitter() {}

        public static void main(String[] args) throws IOException {
            try (Application member = new Application(ConfigFactory.parseString(args[0]))) {
                var unused = PekkoTempo.serve(member.system);
                System.in.read();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobRecoversFromAWorkerWhoseSystemTerminates(boolean leavesClusterFirst, @TempDir Path folder)
            throws Exception {
        int seed = Jobs.freePort();
        Config forWorkers = ConfigFactory.parseString(
                        "pekko.coordinated-shutdown.run-by-actor-system-terminate = " + leavesClusterFirst)
                .withFallback(Application.member(0, seed, "256KiB"));
        Process leaver = Jobs.launch(Quitter.class, forWorkers, Map.of());
        Config job = ConfigFactory.parseMap(Map.of(
                "tempo.nodes", 3, "tempo.checkpoint.directory", folder.toString(), "tempo.checkpoint.every-steps", 10));
        try (Application main = new Application(Application.member(seed, seed, "256KiB"));
                Application stayer = new Application(forWorkers)) {
            CompletableFuture<Void> served = PekkoTempo.serve(stayer.system);
            try (Tempo tempo = PekkoTempo.start(main.system, job)) {
                long doomed = leaver.pid();
                // The array stays in step 15 until that JVM has left.
                Steps<Long, Long> sums = Steps.of(30, self -> 0L, (self, sum, step) -> {
                    if (step == 15 && ProcessHandle.current().pid() == doomed) {
                        System.out.println("halfway");
                        self.sleep(Duration.ofDays(1));
                    }
                    return sum + self.allreduce(step + self.index(), Op.<Long>sum());
                });
                FutureTask<Boolean> trigger = Jobs.inBackground(() -> {
                    boolean isHalfway = leaver.inputReader().lines().anyMatch("halfway"::equals);
                    leaver.getOutputStream().close();
                    return isHalfway;
                });

                long serial = LongStream.range(0, 30).map(step -> 3 * step + 3).sum();
                assertThat(tempo.compute(3, sums)).containsExactly(serial, serial, serial);
                assertThat(trigger.get()).isTrue();
            }
            assertThat(served.get()).isNull();
        } finally {
            leaver.destroyForcibly().waitFor();
        }
    }

    /** The worker is reached through a {@link FaultyProxy}, which needs Linux's second loopback address. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void bothSidesNoticeACutBetweenTwoDataCentres() throws Exception {
        int seed = Jobs.freePort();
        try (FaultyProxy toWorker = new FaultyProxy();
                Application main = new Application(inDataCentre("east", "", seed, seed))) {
            String behindRelay = "pekko.remote.artery { canonical.hostname = \"%s\", bind.hostname = \"%s\" }"
                    .formatted(FaultyProxy.FRONT, FaultyProxy.BACK);
            Process worker =
                    Jobs.launch(Application.class, inDataCentre("west", behindRelay, toWorker.port, seed), Map.of());
            try (Tempo tempo = PekkoTempo.start(
                    main.system, ConfigFactory.parseString("tempo { nodes = 2, cluster.failure-timeout = 3s }"))) {
                assertThat(Jobs.processesOf(tempo)).contains(worker.toHandle());
                toWorker.cut();

                assertThatThrownBy(() -> Jobs.waitOn(1, tempo))
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("node 1 is lost");
                assertThat(worker.inputReader().lines().anyMatch(line -> line.contains("Node 0 is lost")))
                        .isTrue();
            } finally {
                worker.destroyForcibly().waitFor();
            }
        }
    }

    private static Config inDataCentre(String name, String more, int port, int seed) {
        return ConfigFactory.parseString("pekko.cluster.multi-data-center.self-data-center = " + name + "\n" + more)
                .withFallback(Application.member(port, seed, "256KiB"));
    }
}
