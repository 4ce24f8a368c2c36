package io.tempo.pekko;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import io.tempo.pekko.internal.config.ClassPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Ways to start nodes and to look at their processes. */
final class Jobs {
    /** These JVMs live for seconds, and start in half the time without the optimising compiler. */
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    /** Below the ports that the system hands out, so that none is taken between the check and its use. */
    private static final AtomicInteger nextPort =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000, 30_000));

    private Jobs() {}

    /** {@code settings} are those under {@code tempo.cluster}. */
    static Config overrides(int nodes, String settings) {
        return ConfigFactory.parseString("tempo.nodes = " + nodes + "\ntempo.cluster {\njvm-options = [\"" + QUICK_START
                + "\"]\n" + settings + "\n}");
    }

    static Tempo start(int nodes, String settings) {
        return Tempo.start(overrides(nodes, settings));
    }

    /** Runs a node of a job with a seed in this JVM, and returns true once node 0 has closed the job. */
    static boolean serve(Config overrides) {
        PekkoTransport.serve(ConfigFactory.load(overrides), Jobs.class.getClassLoader());
        return true;
    }

    static <T> FutureTask<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    /** Waits for a chare on {@code node} that never ends, and so throws when the job fails. */
    static void waitOn(int node, Tempo job) {
        job.join(job.spawn(node, self -> self.sleep(Duration.ofDays(1))));
    }

    /** Starts a JVM whose two streams of output come as one, and whose argument is {@code overrides}. */
    static Process launch(Class<?> program, Config overrides, Map<String, String> environment) throws IOException {
        String classPath = ClassPath.of(Jobs.class.getClassLoader()).asOption();
        List<String> command = new ArrayList<>(List.of(tool("java"), QUICK_START));
        if (Runtime.version().feature() >= 23) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        command.addAll(
                List.of("-cp", classPath, program.getName(), overrides.root().render()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        builder.environment().putAll(environment);
        return builder.start();
    }

    static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    static List<ProcessHandle> processesOf(Tempo job) {
        return job.compute(job.nodes(), self -> ProcessHandle.current().pid()).stream()
                .map(pid -> ProcessHandle.of(pid).orElseThrow())
                .toList();
    }

    static void signal(String name, ProcessHandle process) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                .start()
                .waitFor();
    }

    /** An orphan that nobody reaps, as in some containers, counts as alive but has no command. */
    static boolean hasEnded(ProcessHandle process) {
        return !process.isAlive() || process.info().command().isEmpty();
    }

    /** The test's timeout bounds the wait. */
    static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(20);
        }
    }

    static int freePort() {
        while (true) {
            try (ServerSocket socket =
                    new ServerSocket(nextPort.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                if (nextPort.get() > 32_000) {
                    throw new IllegalStateException("No port is free.", taken);
                }
            }
        }
    }
}
