package io.tempo.samples;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Resumes {@code jacobi} from a checkpoint of 12 members at step 20. */
class ResizedJacobiTest {
    @TempDir
    private Path folder;

    private static String[] jacobi(int steps) {
        return new String[] {"jacobi", "--size", "16", "--steps", String.valueOf(steps)};
    }

    private String run(int nodes, int members, int steps) throws Exception {
        try (Tempo tempo = Tempo.start(ConfigFactory.parseMap(Map.of(
                        "transport",
                        "simulated",
                        "simulation.report",
                        false,
                        "nodes",
                        nodes,
                        "checkpoint.directory",
                        folder.toString(),
                        "checkpoint.every-steps",
                        20))
                .atKey("tempo"))) {
            return SampleRun.verified(tempo, members, jacobi(steps));
        }
    }

    private void assertResumesWith(int members) throws Exception {
        assertThat(run(2, members, 45)).contains("checksum").isEqualTo(SampleRun.verified(1, jacobi(45)));
        assertThat(folder.resolve("checkpoint-000000020/manifest")).content().contains("\"members\" : 12");
        assertThat(folder.resolve("checkpoint-000000040/manifest")).content().contains("\"members\" : " + members);
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 1, 19})
    void anotherMemberCountGivesTheChecksumOfAnUndisturbedRun(int members) throws Exception {
        run(3, 12, 25);
        assertResumesWith(members);
    }

    /** Release 0.1.0 wrote these files. */
    @Test
    void aCheckpointOfFormatOneIsResizedToo() throws Exception {
        Path fixture =
                Path.of(getClass().getResource("/checkpoint-format-1-jacobi").toURI());
        Path checkpoint = Files.createDirectory(folder.resolve("checkpoint-000000020"));
        for (String name : List.of("manifest", "part-0", "part-4", "part-8")) {
            Files.copy(fixture.resolve(name), checkpoint.resolve(name));
        }
        assertResumesWith(7);
    }
}
