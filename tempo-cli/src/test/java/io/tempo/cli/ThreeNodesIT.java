package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ThreeNodesIT extends InFolder {
    @Test
    void cgPrintsThePublishedZetaAndNoNoise() throws Exception {
        assertThat(shell.tempo("sample", "cg", "--class", "S", "--nodes", "3").quietLines())
                .contains("members = " + Math.max(3, Runtime.getRuntime().availableProcessors()) + ", nodes = 3")
                .endsWith("zeta = 8.5971775078648", "verified");
    }

    @Test
    void everyNodeGetsTheProgramAndItsOptionsAndIsHeard() throws Exception {
        shell.write("job.conf", "tempo.nodes = 3, greeting = hello");
        shell.write("my programs/Roll.java", """
                class Roll {
                    void main() {
                        io.tempo.Tempo.run(3, self -> System.out.println(self.node() + " "
                                + self.config().getString("greeting") + " " + System.getProperty("colour") + " "
                                + Roll.class.desiredAssertionStatus() + " " + java.util.Locale.getDefault()));
                    }
                }
                """);

        List<String> lines = shell.tempo(
                        "run",
                        "--config=job.conf",
                        "-Dcolour=sea green",
                        "--jvm",
                        "-ea",
                        "-Duser.language=de",
                        "-D",
                        "user.country=CH",
                        "my programs/Roll.java")
                .quietLines();

        assertThat(lines)
                .containsExactlyInAnyOrder(
                        "0 hello sea green true de_CH", "1 hello sea green true de_CH", "2 hello sea green true de_CH");
    }
}
