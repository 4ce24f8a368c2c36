package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClassPath;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.sync.Uninterruptibly;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.Inbound;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The worker JVMs that node 0 starts on its own host. Node 0 writes the lines that {@link WorkerMain} expects to each
 * worker's standard input, and keeps that pipe open. The operating system closes the pipe however node 0 ends, and the
 * worker then ends too.
 */
public final class LocalWorkers {
    private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(5);
    private static final int FIRST_JDK_WITH_UNSAFE_OPTION = 23;

    /**
     * Without these options, a worker spends a quarter of its start-up on optimising code that only loads classes. The
     * thresholds for loops are unchanged, so a program's kernels are optimised as early as usual.
     */
    private static final List<String> QUICK_START_OPTIONS =
            List.of("-XX:Tier4InvocationThreshold=50000", "-XX:Tier4CompileThreshold=150000");

    private final Inbound inbound;
    private final List<Child> children = new ArrayList<>();
    private final CompletableFuture<Endpoint> seed = new CompletableFuture<>();

    private record Child(int index, Process process, OutputPump out, OutputPump err) {}

    public LocalWorkers(Inbound inbound) {
        this.inbound = inbound;
    }

    public void start(ClusterSettings settings, Secret secret, ClassPath classPath) {
        for (int index = 1; index < settings.nodes; index++) {
            children.add(launch(index, settings, classPath));
        }
        String startupData = secret.reveal() + "\n" + settings.rendered() + "\n";
        // Each worker gets a thread, because long settings can fill the pipe and block the write until the worker
        // reads.
        children.forEach(child -> Thread.ofPlatform()
                .name("tempo-supervisor-" + child.index)
                .daemon()
                .start(() -> supervise(child, startupData)));
    }

    /** Tells the workers where node 0 listens. */
    public void announce(Endpoint main) {
        seed.complete(main);
    }

    private Child launch(int index, ClusterSettings settings, ClassPath classPath) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        if (Runtime.version().feature() >= FIRST_JDK_WITH_UNSAFE_OPTION) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        command.add("-Dstdout.encoding=" + System.out.charset());
        command.add("-Dstderr.encoding=" + System.err.charset());
        command.addAll(QUICK_START_OPTIONS);
        command.addAll(settings.jvmOptions);
        command.addAll(List.of(WorkerMain.class.getName(), String.valueOf(index)));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("CLASSPATH", classPath.asOption());
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new TempoException("The JVM of node " + index + " cannot be started: " + e.getMessage(), e);
        }
        try {
            return new Child(
                    index,
                    process,
                    OutputPump.start(
                            "tempo-out-" + index, process.getInputStream(), OutputPump.Filter.NONE, () -> System.out),
                    OutputPump.start(
                            "tempo-err-" + index,
                            process.getErrorStream(),
                            HeapReports.readerFor(isFull -> inbound.onHeapReport(index, isFull)),
                            () -> System.err));
        } catch (OutOfMemoryError noThread) {
            process.destroyForcibly();
            throw noThread;
        }
    }

    private void supervise(Child child, String startupData) {
        CompletableFuture<Process> exit = child.process.onExit();
        try {
            OutputStream pipe = child.process.getOutputStream();
            pipe.write(startupData.getBytes(UTF_8));
            pipe.flush();
            if (CompletableFuture.anyOf(seed, exit).join() instanceof Endpoint main) {
                pipe.write((main.port() + "\n").getBytes(UTF_8));
                pipe.flush();
            }
        } catch (IOException brokenPipe) {
            child.process.toHandle().destroyForcibly();
        }
        int code = exit.join().exitValue();
        inbound.onNodeLost(
                child.index,
                Fault.withExitCode(code)
                        .map(fault -> fault.description)
                        .orElse((inbound.hasReportedFullHeap(child.index) ? "its heap was full, and " : "")
                                + "its JVM ended with exit code " + code));
    }

    /** Waits a few seconds for the workers that still answer to exit, and then kills all that remain. */
    public void awaitEnd() {
        long deadlineNanos = System.nanoTime() + EXIT_TIMEOUT.toNanos();
        for (Child child : children) {
            if (!inbound.isLostWithoutGoodbye(child.index)) {
                Uninterruptibly.await(child.process.onExit(), Duration.ofNanos(deadlineNanos - System.nanoTime()));
            }
        }
        kill();
    }

    public void kill() {
        // Process.destroyForcibly would also close the pipes, which would lose a worker's last output.
        children.forEach(child -> child.process.toHandle().destroyForcibly());
        for (Child child : children) {
            Uninterruptibly.await(child.process.onExit(), EXIT_TIMEOUT);
            child.out.awaitEnd();
            child.err.awaitEnd();
        }
    }
}
