package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;

/** Asks Linux which JVMs of a job are connected. */
@ExtendWith(NoProcessLeft.class)
@EnabledOnOs(OS.LINUX)
class ConnectionsTest {
    private static final Tag<Integer> NUMBER = Tag.of("number");
    private static final String ESTABLISHED = "01";

    private record Ends(String local, String remote) {}

    @Test
    void workersHaveAConnectionOnlyOnceTheyHaveTalked() throws Exception {
        try (Tempo job = Jobs.start(3, "")) {
            List<ProcessHandle> nodes = Jobs.processesOf(job);
            assertThat(areConnected(nodes.get(0), nodes.get(2))).isTrue();
            assertThat(areConnected(nodes.get(1), nodes.get(2))).isFalse();

            job.join(job.group(self -> {
                if (self.index() == 1) {
                    self.send(2, NUMBER, 7);
                } else if (self.index() == 2) {
                    assertThat(self.receive(NUMBER)).isEqualTo(7);
                }
            }));

            assertThat(areConnected(nodes.get(1), nodes.get(2))).isTrue();
        }
    }

    private static boolean areConnected(ProcessHandle first, ProcessHandle second) throws IOException {
        Set<Ends> ofSecond = connectionsOf(second);
        return connectionsOf(first).stream()
                .anyMatch(ends -> ofSecond.contains(new Ends(/* local= */ ends.remote, /* remote= */ ends.local)));
    }

    private static Set<Ends> connectionsOf(ProcessHandle process) throws IOException {
        Path folder = Path.of("/proc", Long.toString(process.pid()));
        Set<String> files = new HashSet<>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(folder.resolve("fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    files.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    // It was no lasting connection.
                }
            }
        }
        Set<Ends> connections = new HashSet<>();
        for (Path table : List.of(folder.resolve("net/tcp"), folder.resolve("net/tcp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                String[] columns = line.strip().split(" +", -1);
                if (columns[3].equals(ESTABLISHED) && files.contains("socket:[" + columns[9] + "]")) {
                    connections.add(new Ends(columns[1], columns[2]));
                }
            }
        }
        return connections;
    }
}
