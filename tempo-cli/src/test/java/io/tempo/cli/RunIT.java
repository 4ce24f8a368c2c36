package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunIT extends InFolder {
    private static final String RING = """
            import io.tempo.*;

            public class Ring {
                static final Tag<Integer> TOKEN = Tag.of("token");

                public static void main(String[] args) {
                    Tempo.run(1000, self -> {
                        self.send((self.index() + 1) % self.size(), TOKEN, self.index());
                        int sum = self.allreduce(self.receive(TOKEN), Op.sum());
                        if (self.index() == 0) System.out.println(sum);
                    });
                }
            }
            """;

    @Test
    void aSourceFilePrintsItsOwnOutputOnlyAndLeavesNoClassesBehind() throws Exception {
        shell.write("my programs/Ring.java", RING);
        Path temporary = Files.createDirectory(shell.folder().resolve("tmp"));

        assertThat(shell.tempo("run", "--jvm", "-Djava.io.tmpdir=tmp", "my programs/Ring.java")
                        .quietLines())
                .containsExactly("499500");
        assertThat(temporary).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aSourceFileMayBeSavedAsWindowsEditorsDo(String charset) throws Exception {
        String source = "\uFEFFclass A {\r\n void main() { System.out.println((int) 'é'); }\r\n}\r\n";
        Files.writeString(shell.folder().resolve("A.java"), source, Charset.forName(charset));

        assertThat(shell.tempo("run", "A.java").quietLines()).containsExactly("233");
    }

    @Test
    void aRefusedResumeNamesTheExceptionAndTheFieldInOneLine() throws Exception {
        String source = """
                import io.tempo.*;

                public class Count {
                    static class State {
                        int before;
                    }

                    public static void main(String[] args) {
                        try (Tempo tempo = Tempo.start()) {
                            tempo.compute(1, Steps.of(3, self -> new State(), (self, state, step) -> state));
                        }
                    }
                }
                """;
        String[] run = {"run", "-Dtempo.checkpoint.directory=saved", "-Dtempo.checkpoint.every-steps=2", "Count.java"};
        shell.write("Count.java", source);
        assertThat(shell.tempo(run).exitCode()).isZero();

        shell.write("Count.java", source.replace("before", "after"));
        Shell.Outcome refused = shell.tempo(run);

        assertThat(refused.exitCode()).isOne();
        assertThat(refused.err())
                .hasLineCount(1)
                .startsWith("io.tempo.CheckpointException: Cannot resume")
                .contains("before");
    }

    @Test
    void theArchiveOfClassesGivesWayToTheUsersOwnChoice() throws Exception {
        shell.write("Archive.java", """
                public class Archive {
                    public static void main(String[] args) {
                        System.out.println(System.getProperty("io.tempo.class-archive", "none"));
                    }
                }
                """);
        assertThat(shell.tempo("run", "Archive.java").quietLines().getLast()).endsWith(".jsa");
        assertThat(shell.tempo("run", "--jvm=-Xshare:auto", "Archive.java").quietLines())
                .containsExactly("none");
    }

    @Test
    void eachNodeShowsInJmxForAsLongAsItRunsThoughJmxStartsLate() throws Exception {
        shell.write("Beans.java", """
                import io.tempo.Tempo;
                import java.lang.management.ManagementFactory;
                import javax.management.*;

                public class Beans {
                    static int count() throws JMException {
                        return ManagementFactory.getPlatformMBeanServer()
                                .queryNames(new ObjectName("io.tempo:*"), null)
                                .size();
                    }

                    public static void main(String[] args) throws Exception {
                        try (Tempo tempo = Tempo.start()) {
                            System.out.println(count());
                            System.out.println(tempo.fork(1, self -> count()).await());
                        }
                        System.out.println(count());
                    }
                }
                """);

        assertThat(shell.tempo("run", "--nodes", "2", "Beans.java").quietLines())
                .containsExactly("1", "1", "0");
    }

    @Test
    void aSourceFileInALegacyEncodingIsRefusedInsteadOfMisread() throws Exception {
        Files.writeString(shell.folder().resolve("A.java"), "class A { char c = 'é'; }", StandardCharsets.ISO_8859_1);

        assertThat(shell.tempo("run", "A.java").complaint(2)).contains("A.java", "Save the file as UTF-8");
    }

    @Test
    void whatFollowsTheProgramIsItsOwnWhateverItsFileIsCalled() throws Exception {
        shell.write("echo-copy.java", """
                package some.where;
                record Helper() {}
                public class Echo {
                    public static void main(String... args) { System.out.println(String.join("|", args)); }
                }
                """);

        assertThat(shell.tempo("run", "echo-copy.java", "--jvm", "-Xbad", "--help", "a b", "@echo-copy.java", "--", "")
                        .quietLines())
                .containsExactly("--jvm|-Xbad|--help|a b|@echo-copy.java|--|");
    }

    @Test
    void aProgramBuiltAgainstTheClassPathGetsEveryLayerOfSettings() throws Exception {
        shell.write("Show.java", """
                public class Show {
                    public static void main(String[] args) {
                        try (io.tempo.Tempo tempo = io.tempo.Tempo.start()) {
                            for (String key : args) System.out.println(tempo.config().getString(key));
                        }
                    }
                }
                """);
        shell.write("out/application.conf", "a = application, b = application, c = application");
        shell.write("job.conf", "b = file, c = file");
        String classPath = shell.tempo("classpath").quietLines().getFirst();
        Path tools = Path.of(System.getProperty("java.home"), "bin");
        shell.run(tools.resolve("javac").toString(), "-cp", classPath, "-d", "out", "Show.java")
                .quietLines();
        shell.run(tools.resolve("jar").toString(), "-cf", "show.jar", "-C", "out", ".")
                .quietLines();

        assertThat(shell.tempo("run", "--config", "job.conf", "-Dc=option", "--classpath", "./*", "Show", "a", "b", "c")
                        .quietLines())
                .containsExactly("application", "file", "option");
    }

    @Test
    void aMemberThatThrowsFailsTheProgramWithItsCause() throws Exception {
        shell.write(
                "Ring.java", RING.replace("int sum", "if (self.index() == 2) throw new AssertionError(42); int sum"));

        assertThat(shell.tempo("run", "Ring.java").complaint(1))
                .contains("ChareFailedException", "AssertionError: 42", "Ring.java:9")
                .doesNotContain("picocli");
    }

    @Test
    void anErrorInMainEndsTheProgramEvenWhileItsThreadsRun() throws Exception {
        shell.write("A.java", "class A { void main() { new java.util.Timer(); throw new AssertionError(7); } }");

        assertThat(shell.tempo("run", "A.java").complaint(1)).contains("AssertionError: 7");
    }

    @Test
    void aCompileErrorNamesTheLine() throws Exception {
        shell.write("Ring.java", RING.replace("Op.sum", "Op.total"));

        assertThat(shell.tempo("run", "Ring.java").complaint(1)).contains("Ring.java:9: error", "total");
    }

    @Test
    void aWrongSettingInTheProgramItselfIsBadUsage() throws Exception {
        shell.write("A.java", """
                class A { void main() { io.tempo.Tempo.start(com.typesafe.config.ConfigFactory.parseString("tempo.node=1")); } }
                """);

        assertThat(shell.tempo("run", "A.java").complaint(2)).contains("Did you mean tempo.nodes?");
    }
}
