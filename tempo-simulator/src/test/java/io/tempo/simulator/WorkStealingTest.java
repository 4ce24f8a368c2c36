package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.CheckpointException;
import io.tempo.Computation;
import io.tempo.DeadlockException;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkStealingTest extends WithCheckpoints {
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    /** Runs {@code tasks} tasks of a millisecond in a lopsided tree, and returns the node of each. */
    static List<Integer> tree(Chare self, int tasks) {
        self.declareWork(MILLISECOND);
        List<Pending<List<Integer>>> subtrees = new ArrayList<>();
        for (int left = tasks - 1; left > 0; left /= 3) {
            int size = left - left / 3;
            subtrees.add(self.forkAnywhere(child -> tree(child, size)));
        }
        List<Integer> nodes = new ArrayList<>(List.of(self.node()));
        subtrees.forEach(subtree -> nodes.addAll(subtree.await()));
        return nodes;
    }

    private static <R> List<Pending<R>> loop(Chare self, int forks, Computation<Chare, R> body) {
        return IntStream.range(0, forks)
                .mapToObj(fork -> self.<R>forkAnywhere(body))
                .toList();
    }

    private static int task(Chare self) {
        self.declareWork(MILLISECOND);
        return self.node();
    }

    @ParameterizedTest
    @CsvSource({"1, 4", "2, 1", "7, 1", "3, 4"})
    void aTreeAndALoopKeepAllCoresBusy(int nodes, int cores) {
        int tasks = 200 * nodes * cores;
        try (Tempo tempo = SimulationTest.start(nodes, "cores = " + cores)) {
            assertThat(tree(tempo, tasks)).hasSize(tasks);
            Duration ofTree = tempo.now();
            loop(tempo, tasks, WorkStealingTest::task).forEach(Pending::await);
            assertThat(List.of(ofTree, tempo.now().minus(ofTree)))
                    .allSatisfy(time -> assertThat(time).isBetween(Duration.ofMillis(200), Duration.ofMillis(240)));
        }
    }

    @Test
    void aForkGoesToTheIdleNodeWhileItsCallerComputes() {
        try (Tempo tempo = SimulationTest.start(3, "")) {
            tempo.spawn(1, self -> self.declareWork(Duration.ofSeconds(1)));
            tempo.sleep(MILLISECOND);
            Pending<Integer> fork = tempo.forkAnywhere(Chare::node);
            tempo.declareWork(Duration.ofSeconds(1));
            assertThat(fork.await()).isEqualTo(2);
            tempo.awaitAll();
        }
    }

    private static List<Integer> nodesOfTasks(long seed) {
        try (Tempo tempo = SimulationTest.start(5, "jitter = 500us, frame-loss = 0.02, seed = " + seed)) {
            return tree(tempo, 100);
        }
    }

    @Test
    void theSeedDecidesEverySteal() {
        assertThat(nodesOfTasks(1)).isEqualTo(nodesOfTasks(1)).isNotEqualTo(nodesOfTasks(2));
    }

    private static int countLeaves(Chare self, int levels, AtomicInteger begun, AtomicInteger mostBegun) {
        mostBegun.accumulateAndGet(begun.incrementAndGet(), Math::max);
        int leaves = levels == 0
                ? 1
                : loop(self, 10, child -> countLeaves(child, levels - 1, begun, mostBegun)).stream()
                        .mapToInt(Pending::await)
                        .sum();
        begun.decrementAndGet();
        return leaves;
    }

    @Test
    void aWideRecursionHoldsThreadsOnlyForAFewPaths() {
        AtomicInteger mostBegun = new AtomicInteger();
        try (Tempo tempo = SimulationTest.start(1, "")) {
            assertThat(countLeaves(tempo, 4, new AtomicInteger(), mostBegun)).isEqualTo(10_000);
        }
        assertThat(mostBegun.get()).isLessThan(20);
    }

    @Test
    void aLoopOfForksWaitsWhileThousandsAreQueued() {
        AtomicInteger queued = new AtomicInteger();
        try (Tempo tempo = SimulationTest.start(1, "")) {
            for (int fork = 0; fork < 9000; fork++) {
                assertThat(queued.incrementAndGet()).isLessThan(4100);
                tempo.forkAnywhere(self -> queued.decrementAndGet());
            }
            tempo.awaitAll();
        }
        assertThat(queued.get()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aResultThatIsPassedOnDoesNotOvertakeTheForksMessages(long seed) {
        // Node 5 is no neighbour of node 0, so whatever runs there has been stolen twice.
        String slow = "faults += { kind = lost-frame, from = 5, to = 0, at = 0ms }, seed = " + seed;
        try (Tempo tempo = SimulationTest.start(6, slow)) {
            ChareProxy main = tempo.proxy();
            List<Integer> nodes = new ArrayList<>();
            List<Pending<ChareProxy>> forks = new ArrayList<>(loop(tempo, 60, self -> {
                self.send(main, PASSED, (long) task(self));
                return self.proxy();
            }));
            while (!forks.isEmpty()) {
                for (Pending<ChareProxy> fork :
                        forks.stream().filter(Pending::isDone).toList()) {
                    forks.remove(fork);
                    assertThat(tempo.probe(PASSED.from(fork.await()))).isTrue();
                    nodes.add(tempo.receive(PASSED.from(fork.await())).intValue());
                }
            }
            assertThat(nodes).contains(5);
        }
    }

    @Test
    void aCycleThroughAStolenForkIsFoundWhileOtherCharesRun() {
        try (Tempo tempo = SimulationTest.start(2, "")) {
            ChareProxy ticker = tempo.spawn(self ->
                    self.select().after(Duration.ofMillis(100), () -> {}).until(() -> false));
            ChareProxy main = tempo.proxy();
            Pending<Long> fork = tempo.forkAnywhere(self -> self.receive(PASSED.from(main)));
            tempo.declareWork(MILLISECOND);
            assertThatThrownBy(fork::await)
                    .isInstanceOf(DeadlockException.class)
                    .hasMessageContainingAll("wait in a cycle", "for the result of chare#1.");
            tempo.stop(ticker);
        }
    }

    @Test
    void closingTheJobEndsQueuedAndStolenForks() {
        List<Pending<Long>> forks;
        try (Tempo tempo = SimulationTest.start(3, "")) {
            forks = loop(tempo, 100, self -> task(self) + self.receive(PASSED));
            tempo.sleep(MILLISECOND.multipliedBy(3));
        }
        forks.forEach(fork -> assertThatThrownBy(fork::await)
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining("was stopped before it had a result"));
    }

    @Test
    void theLossOfAThiefFailsAJobThatCannotRecover() {
        try (Tempo tempo = SimulationTest.start(3, "detection = 5ms\n" + dies(2, 10))) {
            assertThatThrownBy(() -> tree(tempo, 500))
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("node 2 is lost");
        }
    }

    @Test
    void inAJobThatRecoversOnlyTheForksOfTheLostThiefFail() {
        try (Tempo tempo = start(3, dies(2, 20))) {
            ArrayProxy array = tempo.array(MEMBERS, ring(200));
            List<Pending<Integer>> forks = loop(tempo, 200, WorkStealingTest::task);
            assertThatThrownBy(tempo::awaitAll).hasMessageContaining("node 2 is lost");
            assertThat(forks.stream().map(fork -> catchThrowable(fork::await)).filter(thrown -> thrown != null))
                    .hasSizeBetween(1, 100)
                    .allSatisfy(thrown -> assertThat(thrown)
                            .isInstanceOf(ChareFailedException.class)
                            .hasMessageContaining("node 2 is lost"));
            tempo.join(array);
            assertThat(tree(tempo, 50)).containsOnly(0, 1);
        }
    }

    @Test
    void forksThatWereStolenFromALostNodeStillEnd() {
        try (Tempo tempo = start(3, dies(2, 20))) {
            tempo.array(MEMBERS, ring(200));
            Pending<List<Integer>> root = tempo.fork(2, self -> tree(self, 300));
            assertThatThrownBy(root::await).hasMessageContaining("node 2 is lost");
            // Forks that the lost node had stolen back fail too, and nobody waits for those.
            assertThat(catchThrowable(tempo::awaitAll))
                    .satisfiesAnyOf(
                            thrown -> assertThat(thrown).isNull(),
                            thrown -> assertThat(thrown).hasMessageContaining("node 2 is lost"));
            assertThat(tempo.now()).isLessThan(Duration.ofSeconds(1));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 101, 152})
    void aRollbackUndoesQueuedAndStolenForks(int deathMillis) {
        try (Tempo tempo = start(4, dies(2, deathMillis))) {
            ChareProxy main = tempo.proxy();
            tempo.compute(2, Steps.<Long>of(25, self -> 0L, (self, none, step) -> {
                long first = 30 * step + 15L * self.index();
                IntStream.range(0, 15)
                        .mapToObj(offset -> self.forkAnywhere(child -> {
                            task(child);
                            child.send(main, PASSED, first + offset);
                            return 0;
                        }))
                        .toList()
                        .forEach(Pending::await);
                return none;
            }));
            tempo.awaitAll();
            List<Integer> received = new ArrayList<>();
            while (tempo.probe(PASSED)) {
                received.add(tempo.receive(PASSED).intValue());
            }
            assertThat(received.stream().sorted())
                    .isEqualTo(IntStream.range(0, 750).boxed().toList());
        }
        assertThat(printed.lines()).anyMatch(line -> line.contains("on 3 of 4 nodes"));
    }

    @Test
    void aCheckpointKnowsThatItLacksAQueuedFork() {
        try (Tempo tempo = start(2, dies(1, 60))) {
            // Both cores are taken from before the fork until after the checkpoint.
            tempo.group(self -> {
                self.sleep(Duration.ofMillis(5));
                self.declareWork(Duration.ofMillis(25));
            });
            assertThatThrownBy(() -> tempo.compute(1, Steps.<Long>of(100, self -> 0L, (self, none, step) -> {
                        self.sleep(MILLISECOND);
                        if (step == 9) {
                            self.forkAnywhere(child -> child.receive(PASSED));
                        }
                        return none;
                    })))
                    .hasCauseInstanceOf(CheckpointException.class);
        }
        assertThat(printed.lines()).anyMatch(line -> line.contains("at step 10 lacks chare#"));
    }
}
