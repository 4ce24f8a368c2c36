package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.TempoException;
import io.tempo.pekko.internal.classes.ClassClient;
import io.tempo.pekko.internal.classes.FetchingClassLoader;
import io.tempo.pekko.internal.classes.MissingClasses;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.standalone.PekkoMembership;
import io.tempo.pekko.internal.standalone.StandaloneWire;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Environment;
import io.tempo.spi.Worker;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The main class of a worker JVM that {@link LocalWorkers} starts. Its argument is the node's index, or 0 if the job is running already. It reads three
 * lines from its standard input: the secret, the settings, and how to join. The last is node 0's port and perhaps a nonce, or
 * in a job with no Pekko what {@link ProcessMembership} announces. Further lines are pages of a {@link ClassPipe}, and the last is a goodbye. The end of that input means that node 0 has ended.
 */
final class WorkerMain {
    /** This system property is true if node 0 may have classes that the worker's class path lacks. */
    static final String FETCHES_CLASSES = "io.tempo.fetches-classes";

    private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(2);

    private final Inbound inbound = new Inbound();
    private final CompletableFuture<String> secret = new CompletableFuture<>();
    private final CompletableFuture<String> config = new CompletableFuture<>();
    private final CompletableFuture<String> announcement = new CompletableFuture<>();

    private volatile @Nullable ClassClient classes;

    private WorkerMain() {}

    public static void main(String[] args) {
        WorkerMain worker = new WorkerMain();
        InputStream pipe = System.in;
        System.setIn(InputStream.nullInputStream());
        Thread.ofPlatform().name("tempo-stdin").daemon().start(() -> worker.readFromMain(pipe));
        // These are looked up early, since the first use of a class needs heap.
        Runtime runtime = Runtime.getRuntime();
        int fullHeapCode = Fault.FULL_HEAP.exitCode;
        try {
            int exitCode = worker.serveForExitCode(Integer.parseInt(args[0]));
            System.out.flush();
            // The threads that a chare has started must not keep the JVM alive.
            System.exit(exitCode);
        } catch (OutOfMemoryError e) {
            runtime.halt(fullHeapCode);
        }
    }

    private int serveForExitCode(int index) {
        boolean isClosedByMain = false;
        try {
            isClosedByMain = serve(index);
        } catch (TempoException e) {
            System.err.println(e.getMessage());
        }
        Fault fault = inbound.fault();
        return fault != null ? fault.exitCode : isClosedByMain ? 0 : 1;
    }

    private boolean serve(int index) {
        ClusterSettings settings = ClusterSettings.ofWorker(ClusterSettings.parse(config.join()));
        Secret jobSecret = new Secret(secret.join());
        ClassLoader classLoader = classLoader(settings);
        if (settings.usesPekko) {
            PekkoMembership membership = new PekkoMembership(settings, index, jobSecret, inbound, () -> {});
            return serve(membership.wire(), () -> {
                String[] words = announcement.join().split(" ", -1);
                Endpoint seed = requireNonNullElse(
                        settings.seed, new Endpoint(membership.endpoint().host(), Integer.parseInt(words[0]), 0));
                return membership.joinAsWorker(seed, words.length > 1 ? words[1] : Secret.randomText(), classLoader);
            });
        }
        ProcessMembership membership = new ProcessMembership(settings, index, inbound, null);
        PortReport.write(new FileOutputStream(FileDescriptor.out), membership.port());
        return serve(membership.wire(), () -> membership.joinAsWorker(announcement.join(), jobSecret, classLoader));
    }

    private ClassLoader classLoader(ClusterSettings settings) {
        ClassLoader local = WorkerMain.class.getClassLoader();
        if (!Boolean.getBoolean(FETCHES_CLASSES)) {
            return local;
        }
        OutputStream pipe = new FileOutputStream(FileDescriptor.err);
        // The timeout is long, because a request waits in the pipe while nobody reads node 0's standard error.
        ClassClient client = new ClassClient(fetch -> ClassPipe.write(pipe, fetch), inbound, settings.joinTimeout);
        classes = client;
        return FetchingClassLoader.around(local, client, new MissingClasses(false, true));
    }

    private static boolean serve(StandaloneWire wire, Supplier<Environment> join) {
        try (wire) {
            wire.addHeapListener(HeapReports.writerTo(new FileOutputStream(FileDescriptor.err)));
            return Worker.serve(join.get());
        }
    }

    private void readFromMain(InputStream pipe) {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(pipe, UTF_8))) {
            for (CompletableFuture<String> part : List.of(secret, config, announcement)) {
                String line = lines.readLine();
                if (line == null) {
                    return;
                }
                part.complete(line);
            }
            String line = lines.readLine();
            for (; line != null && !line.equals(LocalWorkers.GOODBYE); line = lines.readLine()) {
                requireNonNull(classes).onPage(ClassPipe.parsePage(line));
            }
            // After a goodbye it reads no more, since a thread that is blocked in a read delays the JVM's exit.
            if (line != null) {
                inbound.onGoodbye(0, null);
                Thread.sleep(LocalWorkers.EXIT_TIMEOUT);
            } else {
                inbound.onNodeLost(0, "its JVM has ended");
                Thread.sleep(SHUTDOWN_GRACE);
            }
        } catch (IOException | InterruptedException e) {
            System.err.println("This node can no longer tell whether node 0 lives, and ends: " + e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
