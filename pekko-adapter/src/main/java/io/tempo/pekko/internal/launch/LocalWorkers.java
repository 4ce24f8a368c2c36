package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClassPath;
import io.tempo.pekko.internal.config.ClusterSettings;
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
    /** The line that node 0 sends to its workers when it leaves the job. */
    static final String GOODBYE = "goodbye";

    static final Duration EXIT_TIMEOUT = Duration.ofSeconds(5);
    private static final int FIRST_JDK_WITH_UNSAFE_OPTION = 23;

    /**
     * These have the JIT compiler finish with the path of a message sooner. It starts on Tempo's code early, and does not
     * compile the link again inside each of its callers, which takes seconds and saves nanoseconds beside a system call. Starting
     * still earlier takes the cores from a short computation. The program's own code is compiled as usual. {@code bin/tempo} gives node 0 the same options.
     */
    private static final List<String> JIT_OPTIONS = List.of(
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=CompileThresholdScaling,io.tempo.internal.*::*,0.5",
            "-XX:CompileCommand=CompileThresholdScaling,io.tempo.pekko.internal.*::*,0.5",
            "-XX:CompileCommand=dontinline,io.tempo.internal.link.*::*",
            "-XX:CompileCommand=dontinline,io.tempo.internal.cluster.*::*",
            "-XX:CompileCommand=dontinline,io.tempo.internal.steal.*::*",
            "-XX:CompileCommand=dontinline,io.tempo.pekko.internal.*::*");

    private static final String DEFERRED_JMX_OPTION =
            "-Djavax.management.builder.initial=io.tempo.internal.monitor.DeferredMBeans";

    /** {@code bin/tempo} sets this to the path of its archive of loaded classes. */
    private static final String CLASS_ARCHIVE_PROPERTY = "io.tempo.class-archive";

    private final Inbound inbound;
    private final List<Child> children = new ArrayList<>();
    private final CompletableFuture<String> announcement = new CompletableFuture<>();

    private record Child(int index, Process process, PortReport port, OutputPump out, OutputPump err) {}

    public LocalWorkers(Inbound inbound) {
        this.inbound = inbound;
    }

    /** Starts the JVMs, which then wait for {@link #configure}. */
    public void start(ClusterSettings settings, ClassPath classPath) {
        for (int index = 1; index < settings.nodes; index++) {
            children.add(launch(index, settings, classPath));
        }
    }

    public void configure(ClusterSettings settings, Secret secret) {
        String startupData = String.join("\n", secret.reveal(), settings.rendered());
        // Each worker gets a thread, because long settings can fill the pipe and block the write until the worker
        // reads.
        children.forEach(child -> Thread.ofPlatform()
                .name("tempo-supervisor-", child.index)
                .daemon()
                .start(() -> supervise(child, startupData)));
    }

    /** Sends the workers their third line, which tells them how to join. */
    public void announce(String line) {
        announcement.complete(line);
    }

    /** Returns the port that each worker will report, from node 1 on. */
    List<CompletableFuture<Integer>> ports() {
        return children.stream().map(child -> child.port.port).toList();
    }

    /** A worker that has not had its announcement is not waiting for this line. */
    private void sayGoodbye() {
        for (Child child : announcement.isDone() ? children : List.<Child>of()) {
            try {
                writeLine(child, GOODBYE);
            } catch (IOException brokenPipe) { // That worker has ended.
            }
        }
    }

    private static void writeLine(Child child, String line) throws IOException {
        OutputStream pipe = child.process.getOutputStream();
        pipe.write(line.concat("\n").getBytes(UTF_8));
        pipe.flush();
    }

    private Child launch(int index, ClusterSettings settings, ClassPath classPath) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        if (Runtime.version().feature() >= FIRST_JDK_WITH_UNSAFE_OPTION) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        command.add("-Dstdout.encoding=" + System.out.charset());
        command.add("-Dstderr.encoding=" + System.err.charset());
        command.addAll(JIT_OPTIONS);
        command.add(DEFERRED_JMX_OPTION);
        String archive = System.getProperty(CLASS_ARCHIVE_PROPERTY);
        if (archive != null) {
            // A JVM whose options do not fit the archive runs without it, and would say so on standard output.
            command.addAll(List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off"));
        }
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
            PortReport port = new PortReport();
            return new Child(
                    index,
                    process,
                    port,
                    OutputPump.start("tempo-out-" + index, process.getInputStream(), port, () -> System.out),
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
            writeLine(child, startupData);
            if (CompletableFuture.anyOf(announcement, exit).join() instanceof String line) {
                writeLine(child, line);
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

    /** Says goodbye, waits a few seconds for the workers that still answer to exit, and kills all that remain. */
    public void awaitEnd() {
        sayGoodbye();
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
