package io.tempo.pekko;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tempo.TempoException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The JVMs that node 0 starts on its own host. Each reads from its standard input the lines that {@link WorkerMain}
 * expects. That pipe then stays open, and the system closes it when this JVM ends, however it ends.
 */
final class LocalWorkers {
    private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(5);
    private static final int FIRST_JDK_WITH_UNSAFE_OPTION = 23;

    /**
     * Without these, a quarter of a worker's start goes into optimising code that only loads classes. The thresholds for
     * loops stay as they are, so a program's kernels are optimised as early as ever.
     */
    private static final List<String> QUICK_START_OPTIONS =
            List.of("-XX:Tier4InvocationThreshold=50000", "-XX:Tier4CompileThreshold=150000");

    private final Inbound inbound;
    private final List<Child> children = new ArrayList<>();
    private final CompletableFuture<Endpoint> seed = new CompletableFuture<>();

    private record Child(int index, Process process, OutputPump out, OutputPump err) {}

    LocalWorkers(Inbound inbound) {
        this.inbound = inbound;
    }

    void start(ClusterSettings settings, Secret secret, ClassPath classPath) {
        for (int index = 1; index < settings.nodes; index++) {
            children.add(launch(index, settings, classPath));
        }
        String startupData = secret.reveal() + "\n" + settings.rendered() + "\n";
        // A pipe holds less than the settings may take, so writing them can block until the worker reads.
        children.forEach(child -> Thread.ofPlatform()
                .name("tempo-supervisor-" + child.index)
                .daemon()
                .start(() -> supervise(child, startupData)));
    }

    /** Tells the workers where node 0 listens. */
    void announce(Endpoint main) {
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

    /** Gives the workers that are not lost some time to end by themselves, and then leaves none. */
    void awaitEnd() {
        long deadlineNanos = System.nanoTime() + EXIT_TIMEOUT.toNanos();
        for (Child child : children) {
            if (!inbound.isLostWithoutGoodbye(child.index)) {
                Uninterruptibly.await(child.process.onExit(), Duration.ofNanos(deadlineNanos - System.nanoTime()));
            }
        }
        kill();
    }

    void kill() {
        // Process.destroyForcibly would also close the pipes, and lose a worker's last words.
        children.forEach(child -> child.process.toHandle().destroyForcibly());
        for (Child child : children) {
            Uninterruptibly.await(child.process.onExit(), EXIT_TIMEOUT);
            child.out.awaitEnd();
            child.err.awaitEnd();
        }
    }
}
