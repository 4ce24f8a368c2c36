package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ChareProxy;
import io.tempo.Match;
import io.tempo.Slice;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two JVMs whose every connection goes through a {@link FaultyProxy}, which needs Linux's second loopback address. */
@ExtendWith(NoProcessLeft.class)
@EnabledOnOs(OS.LINUX)
class NetworkFaultTest {
    private static final Tag<byte[]> DATA = Tag.of("data");
    private static final String SECRET = "a secret of some length";
    private static final int ROUNDS = 10;
    private static final int MESSAGES_A_ROUND = 60;

    private final FaultyProxy toMain = new FaultyProxy();
    private final FaultyProxy toMainData = new FaultyProxy();
    private final FaultyProxy toWorker = new FaultyProxy();
    private final List<FaultyProxy> proxies = List.of(toMain, toMainData, toWorker);

    @TempDir
    private Path folder;

    private Process worker;

    NetworkFaultTest() throws IOException {}

    @AfterEach
    void closeProxies() throws IOException {
        for (FaultyProxy proxy : proxies) {
            proxy.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"direct, false", "direct, true", "artery, false"})
    void resetsUnderLoadLoseDoubleAndReorderNothing(String link, boolean isTls) throws Exception {
        String tls = isTls ? Certificates.create(folder, "job").settings() : "";
        try (Tempo job = start(tls + "link = " + link + ", failure-timeout = 30s")) {
            ChareProxy main = job.proxy();
            ChareProxy echo = job.spawn(1, self -> {
                byte[] buffer = new byte[600_000];
                for (int i = 0; i < ROUNDS * MESSAGES_A_ROUND; i++) {
                    self.sendSlice(main, DATA, Slice.of(buffer, 0, self.receiveInto(DATA, buffer)));
                }
            });
            for (int first = 0; first < ROUNDS * MESSAGES_A_ROUND; first += MESSAGES_A_ROUND) {
                for (int i = first; i < first + MESSAGES_A_ROUND; i++) {
                    job.send(echo, DATA, payload(i));
                }
                for (int i = first; i < first + MESSAGES_A_ROUND; i++) {
                    assertThat(job.receive(DATA)).isEqualTo(payload(i));
                    if (i == first) {
                        assertThat(proxies.stream().mapToInt(FaultyProxy::reset).sum())
                                .isPositive();
                    }
                }
            }
            job.join(echo);
            assertThat(job.poll(Match.any(), Duration.ZERO)).isEmpty();
        }
        assertThat(worker.waitFor()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "artery"})
    void bothSidesOfACutGiveUp(String link) throws Exception {
        assertCutIsReported("link = " + link, proxies);
    }

    @Test
    void aCutOfTheDirectConnectionAloneIsFoundToo() throws Exception {
        assertCutIsReported("link = direct", List.of(toMainData));
    }

    @Test
    void aJobUnderTlsRunsWhereOnlyPekkosPortIsOpen() throws Exception {
        toMainData.cut();
        try (Tempo job = start(Certificates.create(folder, "job").settings() + "failure-timeout = 4s")) {
            job.sleep(Duration.ofSeconds(6));
            assertThat(job.fork(1, self -> payload(3)).await()).isEqualTo(payload(3));
        }
        assertThat(worker.waitFor()).isZero();
    }

    private void assertCutIsReported(String settings, List<FaultyProxy> cut) throws Exception {
        try (Tempo job = start(settings + ", failure-timeout = 4s")) {
            assertThat(Jobs.processesOf(job)).contains(worker.toHandle());
            cut.forEach(FaultyProxy::cut);

            assertThatThrownBy(() -> Jobs.waitOn(1, job))
                    .isInstanceOf(TempoException.class)
                    .hasStackTraceContaining("node 1 is lost");
            assertThat(worker.inputReader().lines()).anyMatch(line -> line.contains("Node 0 is lost"));
            assertThat(worker.waitFor()).isOne();
        }
    }

    /** The worker takes its index, the seed and the secret from its environment. */
    private Tempo start(String settings) throws IOException {
        String shared = settings + ", bind-host = \"" + FaultyProxy.BACK + "\"\n";
        String seed = FaultyProxy.FRONT + ":" + toMain.port;
        Path secretFile = Files.writeString(folder.resolve("secret"), SECRET + "\n");
        worker = Jobs.launch(
                Programs.Joiner.class,
                Jobs.overrides(1, shared + "host = \"" + FaultyProxy.FRONT + "\", port = " + toWorker.port),
                Map.of("TEMPO_INDEX", "1", "TEMPO_SEED", seed, "TEMPO_SECRET", SECRET));
        return Jobs.start(
                2,
                shared
                        + "seed = \"%s\", data-port = %d, secret-file = \"%s\""
                                .formatted(seed, toMainData.port, secretFile));
    }

    private static byte[] payload(int number) {
        Random random = new Random(number);
        byte[] bytes = new byte[number % 4 == 3 ? random.nextInt(600_000) : 8 + random.nextInt(100)];
        random.nextBytes(bytes);
        return bytes;
    }
}
