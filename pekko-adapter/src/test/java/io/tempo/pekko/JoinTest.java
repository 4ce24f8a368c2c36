package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs whose nodes are started one by one, and meet at a seed. */
class JoinTest {
    private String secret;

    @BeforeEach
    void makeSecret(@TempDir Path folder) throws IOException {
        secret = SeededJob.secretIn(folder, "a secret of some length");
    }

    @Test
    void nodesJoinInAnyOrderAndTakeTheSettingsOfNodeZero() throws Exception {
        SeededJob job = new SeededJob(3, secret);
        Future<Boolean> second = job.startWorker(2, "");
        Future<Boolean> first = job.startWorker(1, "");

        try (Tempo main = Tempo.start(ConfigFactory.parseString("app.steps = 7").withFallback(job.overrides(0, "")))) {
            assertThat(main.<Integer>compute(3, self -> self.config().getInt("app.steps") + self.node()))
                    .containsExactly(7, 8, 9);
        }
        assertThat(first.get()).isTrue();
        assertThat(second.get()).isTrue();
    }

    @Test
    void aRunningJobTakesANodeOnlyWhileItHasRoom() throws Exception {
        SeededJob job = new SeededJob(2, secret);
        Future<Boolean> worker = job.startWorker(1, "");
        Future<Boolean> successor;

        try (Tempo main = job.startMain("")) {
            Future<Boolean> twin = job.startWorker(1, "");
            Future<Boolean> surplus = job.startWorker(0, "");
            assertThatThrownBy(twin::get).hasMessageContaining("has that index already");
            assertThatThrownBy(surplus::get).hasMessageContaining("tempo.cluster.max-nodes allows no more");
            assertThat(SeededJob.countNodes(main)).containsExactly(2, 2);

            main.removeNode(1);
            assertThat(worker.get()).isTrue();
            Tag<List<Integer>> nodes = Tag.of("nodes");
            main.watchNodes(nodes);
            successor = job.startWorker(1, "");
            assertThat(main.receive(nodes)).containsExactly(0, 2);
            assertThat(main.<Integer>compute(2, Member::node)).containsExactly(0, 2);
        }
        assertThat(successor.get()).isTrue();
    }

    /** Removes its worker, and dies when another has joined. */
    static final class Doomed {
        private Doomed() {}

        public static void main(String[] args) {
            Tempo tempo = Tempo.start(ConfigFactory.parseString(args[0]));
            tempo.removeNode(1);
            Tag<List<Integer>> nodes = Tag.of("nodes");
            tempo.watchNodes(nodes);
            System.out.println("has room");
            tempo.receive(nodes);
            Runtime.getRuntime().halt(9);
        }
    }

    @Test
    void aWorkerThatCameLateTakesAFreePlaceAfterARestart() throws Exception {
        SeededJob job = new SeededJob(2, secret);
        Config restarted = ConfigFactory.parseString("io.tempo.restarts-left = 1");
        Process first = Jobs.launch(Doomed.class, restarted.withFallback(job.overrides(0, "")), Map.of());
        Future<Boolean> late;
        try {
            assertThat(job.startWorker(1, "").get()).isTrue();
            assertThat(first.inputReader().lines().anyMatch("has room"::equals)).isTrue();
            late = job.startWorker(2, "");
            assertThat(first.waitFor()).isEqualTo(9);
        } finally {
            first.destroyForcibly();
        }

        try (Tempo main = job.startMain("")) {
            assertThat(SeededJob.countNodes(main)).containsExactly(2, 2);
        }
        assertThat(late.get()).isTrue();
    }

    @Test
    void aNodeWithOtherVitalSettingsIsRefusedAndBothSidesLearnTheDifference() {
        SeededJob job = new SeededJob(2, secret);
        Config odd = ConfigFactory.parseString("tempo.limits.nesting-depth = 77")
                .withFallback(job.overrides(1, "link = artery"));
        Future<Boolean> worker = Jobs.inBackground(() -> Jobs.serve(odd));
        String[] differences = {
            "Node 1 at 127.0.0.1:",
            "its tempo.cluster.link is artery, and node 0's is direct",
            "its tempo.limits.nesting-depth is 77"
        };

        assertThatThrownBy(() -> job.startMain(""))
                .isInstanceOf(TempoException.class)
                .hasMessageContainingAll(differences);
        assertThatThrownBy(worker::get).hasMessageContainingAll(differences);
    }

    @Test
    void nodesThatNeverArriveAreNamedWithWhereTheyWereExpected() {
        SeededJob job = new SeededJob(3, secret);

        assertThatThrownBy(() -> job.startMain("join-timeout = 1s"))
                .isInstanceOf(TempoException.class)
                .hasMessageStartingWith("Nodes 1, 2 did not join at " + job.seed + " within 1 s");
    }

    @Test
    void aSeedThatIsTakenIsNamed() throws IOException {
        SeededJob job = new SeededJob(2, secret);

        try (ServerSocket squatter = new ServerSocket(job.port, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> job.startMain(""))
                    .isInstanceOf(TempoException.class)
                    .hasMessageStartingWith("This node cannot listen at " + job.seed);
        }
    }
}
