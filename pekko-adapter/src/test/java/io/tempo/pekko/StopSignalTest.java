package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import io.tempo.Phases;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sends real signals to programs that were started with {@code java}. The simulator's tests have the other cases. */
class StopSignalTest {
    @TempDir
    Path folder;

    private Process main;

    /** Takes steps or phases for ever, and prints the number of each as it begins. */
    static final class Counter {
        private Counter() {}

        public static void main(String[] args) {
            try (Tempo tempo = Tempo.start(ConfigFactory.parseString(args[0]))) {
                if (tempo.config().getString("kind").equals("phase")) {
                    tempo.compute(Phases.of(Long.MAX_VALUE, self -> 0, (self, state, phase) -> {
                        System.out.println("begins " + phase);
                        self.sleep(Duration.ofMillis(10));
                        return state;
                    }));
                } else {
                    tempo.compute(4, Steps.of(Long.MAX_VALUE, self -> 0, (self, state, step) -> {
                        if (self.index() == 0) {
                            System.out.println("begins " + step);
                        }
                        self.sleep(Duration.ofMillis(10));
                        return state;
                    }));
                }
            }
        }
    }

    /** Waits in {@code awaitShutdown}, and then still uses its worker. */
    static final class Service {
        private Service() {}

        public static void main(String[] args) throws Exception {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
            try (Tempo tempo = Tempo.start(ConfigFactory.parseString(args[0]))) {
                tempo.sleep(Duration.ZERO);
                Future<Boolean> announced = Jobs.inBackground(() -> {
                    Jobs.await(() -> tempo.status().contains("SIGTERM"));
                    System.out.println("waiting");
                    return true;
                });
                tempo.awaitShutdown();
                announced.get();
                System.out.println("drained " + tempo.compute(2, self -> self.node()));
            }
            System.out.println("closed");
        }
    }

    /** Takes steps until its shutdown hook, which waits for the result, tells it to end. */
    static final class Hooked {
        private static volatile boolean mustEnd;

        private Hooked() {}

        public static void main(String[] args) {
            CompletableFuture<Boolean> closed = new CompletableFuture<>();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                mustEnd = true;
                closed.join();
            }));
            try (Tempo tempo = Tempo.start(ConfigFactory.parseString(args[0]))) {
                Steps<Integer, Integer> steps = Steps.of(Long.MAX_VALUE, self -> 0, (self, state, step) -> {
                    if (step == 0) {
                        System.out.println("begins");
                    }
                    self.sleep(Duration.ofMillis(10));
                    return state;
                });
                tempo.compute(1, steps.until(state -> mustEnd));
            }
            System.out.println("closed");
            closed.complete(true);
        }
    }

    /** A {@link Counter} with a handler of SIGTERM that does not exit. */
    static final class Handling {
        private Handling() {}

        /** It uses reflection, because javac warns of {@code sun.misc}. */
        public static void main(String[] args) throws Exception {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle doNothing = MethodHandles.empty(MethodType.methodType(void.class, signal));
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance("TERM"),
                            MethodHandleProxies.asInterfaceInstance(handler, doNothing));
            Counter.main(args);
        }
    }

    @AfterEach
    void endJob() {
        if (main != null) {
            main.destroyForcibly().onExit().join();
        }
    }

    private Config settings(int nodes, String kind) {
        return Jobs.overrides(nodes, "leave-timeout = 10m, failure-timeout = 1m")
                .withValue("kind", ConfigValueFactory.fromAnyRef(kind))
                .withValue("tempo.checkpoint.directory", ConfigValueFactory.fromAnyRef(folder.toString()));
    }

    private List<String> launch(Class<?> program, Config settings, int lines) throws IOException {
        main = Jobs.launch(program, settings, Map.of());
        return main.inputReader().lines().limit(lines).toList();
    }

    /** Sends SIGTERM to all nodes, and returns what they print until they have ended. */
    private List<String> stop() throws InterruptedException {
        List<ProcessHandle> workers = main.children().toList();
        main.toHandle().destroy();
        workers.forEach(ProcessHandle::destroy);
        List<String> lines = main.inputReader().lines().toList();
        assertThat(main.waitFor()).isEqualTo(143);
        Jobs.await(() -> workers.stream().allMatch(Jobs::hasEnded));
        return lines;
    }

    @ParameterizedTest
    @CsvSource({"2, step", "1, phase"})
    void aStoppedJobResumesWhereItStopped(int nodes, String kind) throws Exception {
        assertThat(launch(Counter.class, settings(nodes, kind), 1)).containsExactly("begins 0");

        List<String> lines = stop();

        long next = 1 + lines.stream().filter(line -> line.startsWith("begins")).count();
        assertThat(lines)
                .endsWith(
                        "checkpoint saved at " + kind + " " + next,
                        "stopped by a signal; run the same command to resume");
        assertThat(launch(Counter.class, settings(1, kind), 2))
                .containsExactly("resuming from " + kind + " " + next, "begins " + next);
    }

    @Test
    void aWorkerThatAloneGetsTheSignalLeavesWithNoRollback() throws Exception {
        assertThat(launch(Counter.class, settings(2, "step"), 1)).containsExactly("begins 0");
        ProcessHandle worker = main.children().findAny().orElseThrow();

        worker.destroy();

        assertThat(main.inputReader()
                        .lines()
                        .filter(line -> line.contains("has left") || line.contains("is lost"))
                        .findFirst())
                .contains("node 1 has left; the job has 1 node");
        Jobs.await(() -> Jobs.hasEnded(worker));
        assertThat(stop())
                .anyMatch(line -> line.startsWith("stopped by a signal"))
                .noneMatch(line -> line.contains("resuming"));
    }

    @Test
    void aJobWhoseOwnHandlerDoesNotExitGoesOnAndAnswersLaterSignals() throws Exception {
        assertThat(launch(Handling.class, settings(2, "step"), 1)).containsExactly("begins 0");
        ProcessHandle worker = main.children().findAny().orElseThrow();

        worker.destroy();
        main.toHandle().destroy();
        awaitLines("the job goes on", "node 1 has left");
        main.toHandle().destroy();

        awaitLines("checkpoint saved", "the job goes on");
        awaitLines("begins");
    }

    /** Reads until each of the texts has begun a line, in any order. */
    private void awaitLines(String... beginnings) throws IOException {
        List<String> missing = new ArrayList<>(List.of(beginnings));
        while (!missing.isEmpty()) {
            String line = main.inputReader().readLine();
            assertThat(line).as("a line of %s", missing).isNotNull();
            missing.removeIf(line::startsWith);
        }
    }

    @Test
    void aMainInAwaitShutdownRunsToItsEndBeforeTheShutdownHooks() throws Exception {
        assertThat(launch(Service.class, settings(2, ""), 1)).containsExactly("waiting");

        assertThat(stop()).containsExactly("drained [0, 1]", "closed", "hook");
    }

    @Test
    void aShutdownHookThatWaitsForTheStepsDoesNotWaitForTheWholeLeaveTimeout() throws Exception {
        Config settings =
                settings(1, "").withValue("tempo.cluster.leave-timeout", ConfigValueFactory.fromAnyRef("40s"));
        assertThat(launch(Hooked.class, settings, 1)).containsExactly("begins");

        main.toHandle().destroy();

        assertThat(main.waitFor(35, TimeUnit.SECONDS)).isTrue();
        assertThat(main.inputReader().lines()).endsWith("closed");
    }

    @Test
    void otherThreadsMayAskForACheckpointAndWaitForTheShutdown() throws Exception {
        CountDownLatch begun = new CountDownLatch(1);
        AtomicBoolean isSaved = new AtomicBoolean();
        Future<Boolean> waiting;
        try (Tempo tempo = Tempo.start(settings(1, ""))) {
            waiting = Jobs.inBackground(() -> {
                begun.await();
                tempo.checkpoint();
                isSaved.set(true);
                tempo.awaitShutdown();
                return true;
            });

            tempo.compute(Phases.of(Long.MAX_VALUE, self -> 0, (self, state, phase) -> {
                        begun.countDown();
                        return state;
                    })
                    .until(state -> isSaved.get()));

            assertThat(folder.resolve("phases-1")).isDirectoryContaining("glob:**checkpoint-*");
            assertThat(waiting).isNotDone();
        }
        assertThat(waiting.get()).isTrue();
    }
}
