package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A program runs on two JVMs however it is packaged and started. */
@Timeout(180)
class ShippingIT {
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";
    private static final String QUICK_WORKERS = "-Dtempo.cluster.jvm-options.0=" + QUICK_START;
    private static final String WITH_PEKKO = "-Dtempo.cluster.membership=pekko";
    private static final Path TEST_JARS = Path.of("target/test-jars");

    /** A {@code Place} has no empty constructor, so copying one needs the module jdk.unsupported. */
    private static final String APP = """
            import io.tempo.*;

            public class App {
                static final class Place {
                    final int node;
                    Place(int node) { this.node = node; }
                    public String toString() { return "node " + node; }
                }

                public static void main(String[] args) {
                    try (Tempo tempo = Tempo.start()) {
                        System.out.println(tempo.compute(2, self -> new Place(self.node())));
                        // more
                    }
                }
            }
            """;

    private static final String BOTH_NODES = "[node 0, node 1]";

    @TempDir
    static Path folder;

    private static Shell shell;

    /** What a build tool gives a program that depends on the adapter. */
    private static List<Path> libraries;

    private static Path classes;

    @AutoClose("shutdownNow")
    private final ExecutorService background = Executors.newCachedThreadPool();

    @BeforeAll
    static void compileApp() throws IOException {
        shell = new Shell(folder);
        libraries = Jars.in(
                Shell.HOME.resolve("lib"),
                name -> name.matches("(tempo-core|pekko-|scala|ssl-config|config|agrona|asn|reactive|kryo|minlog"
                        + "|objenesis|reflectasm|slf4j).*"));
        classes = folder.resolve("classes");
        javac("-cp", Jars.asPath(libraries), "-d", classes, shell.write("source/App.java", APP));
    }

    @Test
    void aSourceFileRunsWithJava() throws Exception {
        assertThat(linesOf(java("-cp", Jars.asPath(libraries), "source/App.java")))
                .containsExactly(BOTH_NODES);
    }

    @Test
    void jshellShipsWhatItDefinesLaterAndTellsOfWhatItChanges() throws Exception {
        shell.write("session.jsh", """
                var warning = new java.util.concurrent.LinkedBlockingQueue<String>();
                var tempo = io.tempo.Tempo.start();
                System.out.println(tempo.compute(2, self -> self.node()));
                record Square(int value) {}
                int square(int x) { return x * x; }
                System.out.println(tempo.compute(2, self -> new Square(square(self.node() + 2))));
                System.setErr(new PrintStream(System.err) { public void println(String line) { warning.add(line); } });
                int square(int x) { return -x * x; }
                System.out.println(warning.take());
                tempo.close();
                /exit
                """);

        List<String> lines = linesOf(shell.run(
                tool("jshell"),
                "-J" + QUICK_START,
                "-J-Djava.util.prefs.userRoot=" + folder,
                "-R" + QUICK_START,
                "-R" + QUICK_WORKERS,
                "-R-Dtempo.nodes=2",
                // The default connection gives a new JVM only five seconds.
                "--execution=jdi:hostname(127.0.0.1),timeout(120000)",
                "--class-path",
                Jars.asPath(libraries),
                "session.jsh"));

        assertThat(lines).hasSize(3).startsWith("[0, 1]", "[Square[value=4], Square[value=9]]");
        assertThat(lines.getLast()).startsWith("JShell has changed code that a worker has already fetched");
    }

    @Test
    void aSpringBootJarRuns() throws Exception {
        Jars jar = withApp("BOOT-INF/classes/", """
                Main-Class: org.springframework.boot.loader.launch.JarLauncher
                Start-Class: App
                """)
                .contentsOf(Jars.in(TEST_JARS, name -> name.startsWith("spring-boot-loader"))
                        .getFirst());
        for (Path library : libraries) {
            jar.file("BOOT-INF/lib/" + library.getFileName(), library);
        }

        assertThat(linesOf(java("-jar", jar.writeTo(folder.resolve("boot.jar")).toString())))
                .containsExactly(BOTH_NODES);
    }

    @Test
    void aModuleRunsWithNoFurtherOptionsAndIsToldWhatToOpen() throws Exception {
        Path module = folder.resolve("module");
        javac(
                "-p",
                Jars.asPath(libraries),
                "-d",
                module,
                shell.write("modular/module-info.java", "module shop { requires io.tempo.core; opens app; }"),
                shell.write("modular/closed/Cart.java", "package closed; public record Cart(int items) {}"),
                shell.write("modular/app/App.java", "package app;" + APP.replace("// more", """
                        System.out.println(tempo.compute(2, self -> App.class.getModule().getName()));
                        try {
                            closed.Cart cart = new closed.Cart(1);
                            tempo.compute(2, self -> cart.items());
                        } catch (RuntimeException e) {
                            System.out.println(e.getMessage());
                        }
                        """)));

        List<String> lines = linesOf(java("-p", Jars.asPath(libraries, module), "-m", "shop/app.App"));

        assertThat(lines).hasSize(3).startsWith(BOTH_NODES, "[shop, shop]");
        assertThat(lines.getLast())
                .contains("Add `opens closed;` to the module-info.java of shop")
                .doesNotContain("transient");
    }

    @Test
    void aShadedJarRunsUnmergedAndSaysWhatToMergeOncePekkoIsNeeded() throws Exception {
        Jars jar = withApp("", "Main-Class: App\n");
        // This one's reference.conf is the worst to be left with, since it refers to that of pekko-actor.
        jar.contentsOf(Jars.in(Shell.HOME.resolve("lib"), name -> name.startsWith("pekko-remote"))
                .getFirst());
        for (Path library : libraries) {
            jar.contentsOf(library);
        }
        String shaded = jar.writeTo(folder.resolve("shaded.jar")).toString();

        assertThat(linesOf(java("-jar", shaded))).containsExactly(BOTH_NODES);
        assertThat(java(WITH_PEKKO, "-jar", shaded).complaint(1)).contains("must merge their reference.conf files");
    }

    @Test
    void anOlderPekkoRunsAJobOnOneHostAndIsRefusedOncePekkoIsNeeded() throws Exception {
        List<Path> jars = new ArrayList<>(libraries);
        jars.removeIf(jar -> jar.getFileName().toString().matches("pekko-.*_2\\.13-.*"));
        jars.addAll(Jars.in(TEST_JARS, name -> name.startsWith("pekko-")));
        String classPath = Jars.asPath(jars, classes);

        assertThat(linesOf(java("-cp", classPath, "App"))).containsExactly(BOTH_NODES);
        assertThat(java(WITH_PEKKO, "-cp", classPath, "App").complaint(1))
                .contains("needs Pekko 1.7.0 or newer, and the class path has Pekko 1.1.5");
    }

    @Test
    void aWorkerNeedsNoClassPathAndALibrarysDefaultsMayReferToProperties() throws Exception {
        Path library = new Jars()
                .text("reference.conf", "library.home = ${user.home}\npekko.library.cache = ${library.home}/cache")
                .text("application.conf", "tempo.limits.nesting-depth = 77")
                .text("META-INF/services/java.lang.Runnable", "App$Plugin")
                // So node 0 has another picocli than the worker.
                .text("picocli/OfAnotherVersion.class", "never loaded")
                .writeTo(folder.resolve("library.jar"));
        Path program = folder.resolve("program");
        javac(
                "-cp",
                Jars.asPath(libraries),
                "-d",
                program,
                shell.write(
                        "seeded/App.java",
                        APP.replace("// more", """
                        System.out.println(tempo.compute(2, self -> java.util.ServiceLoader.load(Runnable.class)
                                .findFirst().orElseThrow().getClass().getName()));
                        System.out.println(tempo.compute(2, self -> com.typesafe.config.ConfigFactory.load()
                                .getString("pekko.library.cache").equals(System.getProperty("user.home") + "/cache")));
                        """)
                                .replace(
                                        "App {",
                                        "App { public static class Plugin implements Runnable { public void run() {} }")));
        String seed = "-Dtempo.cluster.seed=127.0.0.1:" + RestartsIT.freePort();
        String secret = "-Dtempo.cluster.secret-file=" + shell.write("secret", "a secret that is long enough");
        Future<Shell.Outcome> worker =
                background.submit(() -> shell.tempo("node", "--jvm=" + QUICK_START, seed, secret));

        Shell.Outcome main = shell.tempo(
                "run",
                "--nodes=2",
                "--jvm=" + QUICK_START,
                seed,
                secret,
                "-cp",
                Jars.asPath(List.of(program, library)),
                "App");

        assertThat(linesOf(main)).containsExactly(BOTH_NODES, "[App$Plugin, App$Plugin]", "[true, true]");
        assertThat(linesOf(worker.get())).isEmpty();
    }

    private static Jars withApp(String prefix, String manifest) throws IOException {
        return new Jars()
                .text("META-INF/MANIFEST.MF", manifest)
                .file(prefix + "App.class", classes.resolve("App.class"))
                .file(prefix + "App$Place.class", classes.resolve("App$Place.class"));
    }

    private static Shell.Outcome java(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(tool("java"), QUICK_START, QUICK_WORKERS, "-Dtempo.nodes=2"));
        command.addAll(List.of(arguments));
        return shell.run(command.toArray(String[]::new));
    }

    private static List<String> linesOf(Shell.Outcome outcome) {
        assertThat(outcome.exitCode()).as(outcome.err()).isZero();
        assertThat(outcome.err()).doesNotContain("Exception", "tempo-fetch");
        return outcome.out().lines().toList();
    }

    private static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    private static void javac(Object... arguments) {
        String[] words = List.of(arguments).stream().map(Object::toString).toArray(String[]::new);
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, words))
                .isZero();
    }
}
