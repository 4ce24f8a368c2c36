package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.standalone.ClusterWire;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Worker;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The main class of a worker JVM that {@link LocalWorkers} starts. Its argument is the node's index. It reads three
 * lines from its standard input: the secret, the settings and node 0's port. The end of that input means that node 0
 * has ended.
 */
final class WorkerMain {
    private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(2);

    private final Inbound inbound = new Inbound();
    private final CompletableFuture<String> secret = new CompletableFuture<>();
    private final CompletableFuture<String> config = new CompletableFuture<>();
    private final CompletableFuture<String> seedPort = new CompletableFuture<>();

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
        ClusterSettings settings = new ClusterSettings(ClusterSettings.parse(config.join()));
        try (ClusterWire wire = new ClusterWire(settings, index, new Secret(secret.join()), inbound, () -> {})) {
            wire.addHeapListener(HeapReports.writerTo(new FileOutputStream(FileDescriptor.err)));
            Endpoint seed = new Endpoint(wire.endpoint().host(), Integer.parseInt(seedPort.join()), 0);
            return Worker.serve(wire.joinAsWorker(seed, ClassLoader.getSystemClassLoader()));
        }
    }

    private void readFromMain(InputStream pipe) {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(pipe, UTF_8))) {
            for (CompletableFuture<String> part : List.of(secret, config, seedPort)) {
                String line = lines.readLine();
                if (line == null) {
                    return;
                }
                part.complete(line);
            }
            lines.transferTo(Writer.nullWriter());
            inbound.onNodeLost(0, "its JVM has ended");
            Thread.sleep(SHUTDOWN_GRACE);
        } catch (IOException | InterruptedException e) {
            System.err.println("This node can no longer tell whether node 0 lives, and ends: " + e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
