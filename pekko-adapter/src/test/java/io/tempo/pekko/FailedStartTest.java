package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import io.tempo.Member;
import io.tempo.Tempo;
import io.tempo.spi.Environment;
import io.tempo.spi.Leader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Node 0 fails to start after its workers have joined. */
@ExtendWith(NoProcessLeft.class)
class FailedStartTest {
    private final ClassLoader loader = getClass().getClassLoader();
    private final int port = Jobs.freePort();
    private List<ProcessHandle> workers = List.of();

    /** Returns an environment whose settings lack a section, which makes the runtime fail to start. */
    private Environment openBroken(Config config) {
        Environment sound = new PekkoTransport().open(config, loader);
        workers = ProcessHandle.current().children().toList();
        return new Environment(
                sound.jobId(), config.withoutPath("tempo.collectives"), loader, sound.scheduler(), sound.wire());
    }

    @Test
    void theWorkersEnd() {
        assertThatThrownBy(() -> Leader.start(Jobs.overrides(2, ""), loader, this::openBroken))
                .isInstanceOf(ConfigException.Missing.class);

        assertThat(workers).hasSize(1).allMatch(Jobs::hasEnded);
    }

    @Test
    void thePortsAreFreeForTheNextJob(@TempDir Path folder) throws IOException {
        Path secret = Files.writeString(folder.resolve("secret"), "a secret of some length");
        Config settings = Jobs.overrides(
                1,
                "seed = \"127.0.0.1:%d\", data-port = %d, secret-file = \"%s\""
                        .formatted(port, Jobs.freePort(), secret));

        assertThatThrownBy(() -> Leader.start(openBroken(Leader.settings(settings, loader))))
                .isInstanceOf(ConfigException.Missing.class);

        try (Tempo next = Leader.start(settings, loader, config -> new PekkoTransport().open(config, loader))) {
            assertThat(next.<Integer>compute(1, Member::node)).containsExactly(0);
        }
    }
}
