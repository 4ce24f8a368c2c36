package io.tempo.pekko.internal.classes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.pekko.internal.config.ClassChecksums;
import io.tempo.pekko.internal.config.ClassPath;
import io.tempo.pekko.internal.wire.Inbound;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A worker's class loader and node 0's {@link ClassServer}, joined in memory. */
class FetchingClassLoaderTest {
    private static final ClassLoader TEMPO = FetchingClassLoader.class.getClassLoader();
    private static final MissingClasses PACKAGES = new MissingClasses(true, false);
    private static final Duration FOR_EVER = Duration.ofDays(1);

    @TempDir
    static Path compiled;

    @TempDir
    Path root;

    private Path ofNodeZero;
    private final Inbound inbound = new Inbound();
    private final List<Fetch> requests = new CopyOnWriteArrayList<>();
    private volatile Predicate<Fetch> isLost = fetch -> false;
    private volatile ClassClient client;

    @AutoClose
    private ClassServer server;

    @BeforeAll
    static void compile() throws IOException {
        Path main = write(compiled, "Main.java", """
                package app;
                public class Main implements java.util.concurrent.Callable<String> {
                    public String call() { return new lib.Word() + " " + new lib.Word.Next(); }
                }
                """);
        Path word = write(compiled, "Word.java", """
                package lib;
                public class Word {
                    public String toString() { return "fetched"; }
                    public static class Next extends Word { public String toString() { return "too"; } }
                }
                """);
        assertThat(run("javac", "-proc:none", "-d", compiled.toString(), main.toString(), word.toString()))
                .isZero();
    }

    @BeforeEach
    void startNodeZero() throws IOException {
        ofNodeZero = root.resolve("node0");
        copyClasses(ofNodeZero, "app/Main", "lib/Word", "lib/Word$Next");
        server = new ClassServer(loaderOf(ofNodeZero), warning -> {});
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPackageTakesOneRequestFromAFolderOrAJar(boolean isJar) throws Exception {
        if (isJar) {
            Path jar = root.resolve("app.jar");
            run("jar", "cf", jar.toString(), "-C", ofNodeZero.toString(), ".");
            server = new ClassServer(loaderOf(jar), warning -> {});
        }

        assertThat(callMain(worker())).isEqualTo("fetched too");
        assertThat(requests.stream().map(Fetch::name).distinct()).containsExactly("app/Main.class", "lib/Word.class");
    }

    @Test
    void aWorkerThatHasAllClassesAsksForNone() throws Exception {
        assertThat(callMain(worker(loaderOf(ofNodeZero), new MissingClasses(false, false), FOR_EVER)))
                .isEqualTo("fetched too");
        assertThat(requests).isEmpty();
    }

    @Test
    void theWorkersOwnClassesCanUseFetchedOnes() throws Exception {
        Path own = copyClasses(root.resolve("worker"), "app/Main");

        assertThat(callMain(worker(loaderOf(own), PACKAGES, FOR_EVER))).isEqualTo("fetched too");
        assertThat(requests).extracting(Fetch::name).containsOnly("lib/Word.class");
    }

    @Test
    void aLibraryOfAnotherVersionComesFromNodeZero() throws Exception {
        Path own = copyClasses(root.resolve("worker"), "app/Main");
        write(own, "lib/Word.class", "another version");
        MissingClasses missing = new MissingClasses(false, false, List.of("lib", "org.jspecify"));

        ClassLoader worker = worker(loaderOf(own), missing, FOR_EVER);

        assertThat(callMain(worker)).isEqualTo("fetched too");
        // Tempo's own loader has this one.
        assertThat(worker.loadClass("org.jspecify.annotations.Nullable").getClassLoader())
                .isSameAs(worker);
    }

    @Test
    void aClassThatIsMissingOnceIsFoundWhenNodeZeroHasIt() throws Exception {
        Path later = Files.createDirectory(root.resolve("later"));
        server = new ClassServer(loaderOf(later), warning -> {});
        ClassLoader worker = worker();
        assertThatThrownBy(() -> worker.loadClass("lib.Word")).isInstanceOf(ClassNotFoundException.class);

        copyClasses(later, "lib/Word");

        assertThat(worker.loadClass("lib.Word").getClassLoader()).isSameAs(worker);
    }

    @Test
    void aClassThatNodeZeroHasOnlyInMemoryComesBeforeTheWorkersOwn() throws Exception {
        URL inMemory = URL.of(URI.create("memory:/app/Main.class"), new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL url) throws IOException {
                return compiled.resolve("app/Main.class").toUri().toURL().openConnection();
            }
        });
        ClassLoader loader = new ClassLoader(loaderOf(copyClasses(root.resolve("files"), "lib/Word"))) {
            @Override
            protected URL findResource(String name) {
                return name.equals("app/Main.class") ? inMemory : null;
            }
        };
        server = new ClassServer(loader, warning -> {});
        ClassLoader own = loaderOf(copyClasses(root.resolve("worker"), "app/Main", "lib/Word"));

        ClassLoader worker = worker(own, new MissingClasses(false, true), FOR_EVER);

        assertThat(worker.loadClass("app.Main").getClassLoader()).isSameAs(worker);
        assertThat(worker.loadClass("lib.Word").getClassLoader()).isSameAs(own);
    }

    @Test
    void aClassFileThatHasChangedSinceTheStartIsRefused() throws Exception {
        server.refuseChangesFrom(ClassChecksums.of(new ClassPath(List.of(ofNodeZero))));
        Files.copy(
                compiled.resolve("app/Main.class"),
                ofNodeZero.resolve("lib/Word$Next.class"),
                StandardCopyOption.REPLACE_EXISTING);

        assertThatThrownBy(() -> callMain(worker()))
                .isInstanceOf(LinkageError.class)
                .hasMessageContaining("lib/Word$Next.class has changed since the job started");
    }

    @Test
    void manyVirtualThreadsGetOneClassEvenIfTheyAreInterrupted() throws Exception {
        ClassLoader worker = worker();
        List<Callable<Class<?>>> loads = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            // Class.forName pins the carrier, and loadClass does not.
            boolean pins = i % 2 == 0;
            loads.add(() -> {
                Thread.currentThread().interrupt();
                Class<?> type = pins ? Class.forName("lib.Word$Next", true, worker) : worker.loadClass("lib.Word$Next");
                assertThat(Thread.interrupted()).isTrue();
                return type;
            });
        }

        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Class<?>> load : threads.invokeAll(loads)) {
                assertThat(load.get()).isSameAs(worker.loadClass("lib.Word$Next"));
            }
        }
    }

    @Test
    void aLongResourceArrivesWholeThoughARequestIsLost() throws IOException {
        byte[] content = new byte[3 * ClassServer.PAGE_BYTES];
        new Random(1).nextBytes(content);
        Files.write(ofNodeZero.resolve("native library.so"), content);
        AtomicBoolean hasLost = new AtomicBoolean();
        isLost = fetch -> fetch.offset() > 0 && !hasLost.getAndSet(true);

        assertThat(worker().getResourceAsStream("native library.so")).hasBinaryContent(content);
        assertThat(hasLost).isTrue();
    }

    @Test
    void resourcesOfBothNodesAreListedAndCopiesOnlyOnce() throws IOException {
        Path own = root.resolve("worker");
        write(own, "same.txt", "both");
        write(ofNodeZero, "same.txt", "both");
        write(own, "other.txt", "worker");
        write(ofNodeZero, "other.txt", "node 0");
        ClassLoader worker = worker(loaderOf(own), PACKAGES, FOR_EVER);

        assertThat(contentsOf(worker, "same.txt")).containsExactly("both");
        assertThat(contentsOf(worker, "other.txt")).containsExactly("worker", "node 0");
        assertThat(contentsOf(worker, "none.txt")).isEmpty();
    }

    @Test
    void aUrlThatIsRelativeToAFetchedResourceOpensItsNeighbour() throws Exception {
        write(ofNodeZero, "conf/a.txt", "a");
        write(ofNodeZero, "conf/b.txt", "b");

        @SuppressWarnings("deprecation") // Only this constructor keeps the handler, and libraries use it.
        URL neighbour = new URL(worker().getResource("conf/a.txt"), "b.txt");

        assertThat(neighbour.openStream()).hasContent("b");
    }

    @Test
    void serviceLoaderFindsNodeZerosProviders() throws Exception {
        write(ofNodeZero, "META-INF/services/java.util.concurrent.Callable", "app.Main");

        Callable<?> provider =
                ServiceLoader.load(Callable.class, worker()).findFirst().orElseThrow();

        assertThat(provider.call()).isEqualTo("fetched too");
    }

    @Test
    void noNameReachesAFileOutsideNodeZerosClassPath() throws IOException {
        Path outside = write(root, "outside.txt", "private");
        ClassLoader worker = worker();

        for (String name : List.of(
                "../outside.txt",
                "app/../../outside.txt",
                "%2e%2e/outside.txt",
                outside.toString(),
                outside.toUri().toString())) {
            assertThat(worker.getResource(name)).as(name).isNull();
            assertThat(contentsOf(worker, name)).as(name).isEmpty();
        }
    }

    @Test
    void theLossOfNodeZeroEndsAFetch() {
        isLost = fetch -> {
            inbound.onNodeLost(0, "its JVM has ended");
            return true;
        };

        assertThatThrownBy(() -> worker().loadClass("app.Main"))
                .isInstanceOf(LinkageError.class)
                .hasMessage("app/Main.class cannot be fetched from node 0: this node is no longer in the job.");
    }

    @Test
    void aNodeZeroThatDoesNotAnswerCountsAsLost() {
        isLost = fetch -> true;

        assertThatThrownBy(() -> worker(TEMPO, PACKAGES, Duration.ofMillis(500)).loadClass("app.Main"))
                .isInstanceOf(LinkageError.class);
        assertThat(inbound.firstLoss.join())
                .isEqualTo("Node 0 is lost: it has not answered a request for app/Main.class in 500 ms.");
    }

    private ClassLoader worker() {
        return worker(TEMPO, PACKAGES, FOR_EVER);
    }

    private ClassLoader worker(ClassLoader local, MissingClasses missing, Duration timeout) {
        client = new ClassClient(
                fetch -> {
                    requests.add(fetch);
                    if (!isLost.test(fetch)) {
                        server.answer(fetch, client::onPage);
                    }
                },
                inbound,
                timeout);
        return FetchingClassLoader.around(local, client, missing);
    }

    private static Object callMain(ClassLoader loader) throws Exception {
        return ((Callable<?>) loader.loadClass("app.Main").getConstructor().newInstance()).call();
    }

    private static List<String> contentsOf(ClassLoader loader, String name) throws IOException {
        List<String> contents = new ArrayList<>();
        for (URL url : Collections.list(loader.getResources(name))) {
            contents.add(new String(ProgramFiles.contentOf(url), UTF_8));
        }
        return contents;
    }

    private static ClassLoader loaderOf(Path entry) throws IOException {
        return new URLClassLoader(new URL[] {entry.toUri().toURL()}, TEMPO);
    }

    private static Path copyClasses(Path folder, String... names) throws IOException {
        for (String name : names) {
            Path copy = folder.resolve(name + ".class");
            Files.createDirectories(copy.getParent());
            Files.copy(compiled.resolve(name + ".class"), copy);
        }
        return folder;
    }

    private static Path write(Path folder, String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private static int run(String tool, String... arguments) {
        return ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments);
    }
}
