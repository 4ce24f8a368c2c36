package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import io.tempo.pekko.internal.classes.ClassServer;
import io.tempo.pekko.internal.config.ClassPath;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.join.JoinServer;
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
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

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
    private static final int FIRST_JDK_THAT_WARNS_OF_JNI = 24;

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
    private final ClassServer classes;
    private final SharedOutput out = new SharedOutput(() -> System.out);
    private final SharedOutput err = new SharedOutput(() -> System.err);
    private final List<Child> children = new CopyOnWriteArrayList<>();

    private volatile @Nullable ClassPath firstClassPath;

    /** Guarded by this. */
    private boolean isEnding;

    /** A worker's place in the job. */
    static final class Place {
        /** The worker's third line, which tells it how to join. */
        final CompletableFuture<String> announcement = new CompletableFuture<>();

        final PortReport port = new PortReport();
        final CompletableFuture<Integer> admission = new CompletableFuture<>();

        /** It is 0 until a running job has admitted the worker. */
        private volatile int index;

        void admitAs(int node) {
            index = node;
            admission.complete(node);
        }
    }

    /**
     * @param number counts the workers from 1, and names their threads
     * @param classPipe null if the worker's class path has all that node 0 has
     */
    private record Child(
            int number,
            Place place,
            Process process,
            OutputPump out,
            OutputPump err,
            @Nullable ClassPipe classPipe) {}

    /** {@link #kill} closes {@code classes}. */
    public LocalWorkers(Inbound inbound, ClassServer classes) {
        this.classes = classes;
        this.inbound = inbound;
    }

    /** Starts the JVMs, which then wait for {@link #configure}. */
    public void start(ClusterSettings settings, ClassPath classPath) {
        firstClassPath = classPath;
        for (int index = 1; index < settings.nodes; index++) {
            Place place = new Place();
            place.admitAs(index);
            children.add(launch(place, settings, classPath));
        }
    }

    public void configure(ClusterSettings settings, Secret secret) {
        children.forEach(child -> configure(child, settings, secret));
    }

    private void configure(Child child, ClusterSettings settings, Secret secret) {
        String startupData = String.join("\n", secret.reveal(), settings.renderedForLocalWorker());
        // Each worker gets a thread, because long settings can fill the pipe and block the write until the worker
        // reads.
        Thread.ofPlatform().name("tempo-supervisor-", child.number).daemon().start(() -> supervise(child, startupData));
    }

    /**
     * Starts a worker for the running job, which will have the given place. The result completes with its index once the caller
     * has admitted it there. It fails if the worker ends first, or takes longer than {@code tempo.cluster.join-timeout}.
     */
    CompletionStage<Integer> add(Place place, ClusterSettings settings, Secret secret) {
        return add(place, settings, secret, requireNonNull(firstClassPath));
    }

    private synchronized CompletionStage<Integer> add(
            Place place, ClusterSettings settings, Secret secret, ClassPath classPath) {
        if (isEnding) {
            return CompletableFuture.failedStage(new TempoException("No node can be added, since the job is ending."));
        }
        Child child;
        try {
            child = launch(place, settings, classPath);
        } catch (TempoException e) {
            return CompletableFuture.failedStage(e);
        }
        children.add(child);
        configure(child, settings, secret);
        CompletableFuture.delayedExecutor(settings.joinTimeout.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                .execute(() -> {
                    if (place.admission.completeExceptionally(new TempoException("The new worker did not join within "
                            + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout)."))) {
                        child.process.toHandle().destroyForcibly();
                    }
                });
        return place.admission;
    }

    /** As {@link #add}, for a job with Pekko, whose {@code server} admits the worker at {@code port}. */
    public CompletionStage<Integer> addThrough(
            JoinServer server, int port, ClusterSettings settings, Secret secret, ClassLoader classLoader) {
        Place place = new Place();
        String nonce = Secret.randomText();
        server.expect(nonce, place::admitAs);
        place.announcement.complete(port + " " + nonce);
        return add(place, settings, secret, ClassPath.of(classLoader));
    }

    /** Sends the workers their third line, which tells them how to join. */
    public void announce(String line) {
        children.forEach(child -> child.place.announcement.complete(line));
    }

    /** Returns the port that each worker will report, from node 1 on. */
    List<CompletableFuture<Integer>> ports() {
        return children.stream().map(child -> child.place.port.port).toList();
    }

    /** A worker that has not had its announcement is not waiting for this line. */
    private void sayGoodbye() {
        for (Child child : children) {
            try {
                if (child.place.index != 0 && child.place.announcement.isDone()) {
                    if (child.classPipe == null) {
                        writeLine(child, GOODBYE);
                    } else {
                        child.classPipe.writeLater(GOODBYE);
                    }
                }
            } catch (IOException brokenPipe) { // That worker has ended.
            }
        }
    }

    private static void writeLine(Child child, String line) throws IOException {
        OutputStream pipe = child.process.getOutputStream();
        pipe.write(line.concat("\n").getBytes(UTF_8));
        pipe.flush();
    }

    private Child launch(Place place, ClusterSettings settings, ClassPath classPath) {
        int number = children.size() + 1;
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        if (Runtime.version().feature() >= FIRST_JDK_WITH_UNSAFE_OPTION) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        if (Runtime.version().feature() >= FIRST_JDK_THAT_WARNS_OF_JNI) {
            // The driver of SQLite loads a native library.
            command.add("--enable-native-access=ALL-UNNAMED");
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
        command.addAll(ProgramOptions.of(classPath));
        command.add(String.valueOf(place.index));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("CLASSPATH", classPath.asOption());
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new TempoException(
                    "The JVM of " + (place.index == 0 ? "a new worker" : "node " + place.index) + " cannot be started: "
                            + e.getMessage(),
                    e);
        }
        try {
            ClassPipe classPipe =
                    classPath.isComplete() ? null : new ClassPipe(classes, process.getOutputStream(), number);
            OutputPump.Filter heapReports = HeapReports.readerFor(isFull -> inbound.onHeapReport(place.index, isFull));
            return new Child(
                    number,
                    place,
                    process,
                    OutputPump.start("tempo-out-" + number, process.getInputStream(), place.port, out),
                    OutputPump.start(
                            "tempo-err-" + number,
                            process.getErrorStream(),
                            classPipe == null ? heapReports : classPipe.after(heapReports),
                            err),
                    classPipe);
        } catch (OutOfMemoryError noThread) {
            process.destroyForcibly();
            throw noThread;
        }
    }

    private void supervise(Child child, String startupData) {
        CompletableFuture<Process> exit = child.process.onExit();
        try {
            writeLine(child, startupData);
            if (CompletableFuture.anyOf(child.place.announcement, exit).join() instanceof String line) {
                writeLine(child, line);
            }
        } catch (IOException brokenPipe) {
            child.process.toHandle().destroyForcibly();
        }
        int code = exit.join().exitValue();
        if (child.place.admission.completeExceptionally(
                        new TempoException("The new worker has not joined: its JVM ended with exit code " + code + "."))
                || child.place.index == 0) {
            return;
        }
        inbound.onNodeLost(
                child.place.index,
                Fault.withExitCode(code)
                        .map(fault -> fault.description)
                        .orElse((inbound.hasReportedFullHeap(child.place.index) ? "its heap was full, and " : "")
                                + "its JVM ended with exit code " + code));
    }

    /** Kills a lost node if it is one of these workers. One that may be ending by itself gets a few seconds for that. */
    public void killLost(int node) {
        long graceNanos = inbound.isLostWithoutGoodbye(node) ? 0 : EXIT_TIMEOUT.toNanos();
        for (Child child : children) {
            if (child.place.index == node) {
                CompletableFuture.delayedExecutor(graceNanos, TimeUnit.NANOSECONDS, Runnable::run)
                        .execute(child.process.toHandle()::destroyForcibly);
            }
        }
    }

    /** Says goodbye, waits a few seconds for the workers that still answer to exit, and kills all that remain. */
    public void awaitEnd() {
        sayGoodbye();
        long deadlineNanos = System.nanoTime() + EXIT_TIMEOUT.toNanos();
        for (Child child : children) {
            if (child.place.index != 0 && !inbound.isLostWithoutGoodbye(child.place.index)) {
                Uninterruptibly.await(child.process.onExit(), Duration.ofNanos(deadlineNanos - System.nanoTime()));
            }
        }
        kill();
    }

    public void kill() {
        synchronized (this) {
            isEnding = true;
        }
        classes.close();
        // Process.destroyForcibly would also close the pipes, which would lose a worker's last output.
        children.forEach(child -> child.process.toHandle().destroyForcibly());
        for (Child child : children) {
            Uninterruptibly.await(child.process.onExit(), EXIT_TIMEOUT);
            child.out.awaitEnd();
            child.err.awaitEnd();
        }
    }
}
