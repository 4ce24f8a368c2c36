package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes whose settings spell hosts in ways that Pekko alone would not accept. */
class SpellingsTest {
    static final class Worker {
        private Worker() {}

        public static void main(String[] args) {
            Jobs.serve(ConfigFactory.parseString(args[0]));
        }
    }

    @Test
    void aWorkerJoinsUnderNamesWithUnderscoresAndCapitals(@TempDir Path folder) throws Exception {
        SeededJob job = new SeededJob(2, SeededJob.secretIn(folder, "a secret of some length"));
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 shop_main_1 shop_worker_1\n");
        Config names = job.overrides(1, "seed = \"Shop_Main_1:" + job.port + "\", host = shop_worker_1");
        Process worker = Jobs.launch(Worker.class, names, Map.of("JDK_JAVA_OPTIONS", "-Djdk.net.hosts.file=" + hosts));

        try (Tempo main = job.startMain("seed = \"LOCALHOST:" + job.port + "\"")) {
            assertThat(SeededJob.countNodes(main)).containsExactly(2, 2);
        } finally {
            worker.destroyForcibly().waitFor();
        }
    }
}
