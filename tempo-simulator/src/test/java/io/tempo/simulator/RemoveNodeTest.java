package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigUtil;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Keyed;
import io.tempo.Member;
import io.tempo.Pending;
import io.tempo.Shared;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoveNodeTest extends WithChangingNodes {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void membersMoveWithTheirUnreadMessagesAndNothingRollsBack(boolean hasCheckpoints) {
        try (Tempo tempo =
                job(4, (hasCheckpoints ? checkpoints() : "") + fault("leaving", 1, 8000) + fault("leaving", 2, 8000))) {
            assertThat(nodesAfterRing(tempo, ArraySpec.of(MEMBERS), 40)).containsExactly(0, 0, 0, 3, 3, 3);
            assertThat(tempo.liveNodes()).containsExactly(0, 3);
        }
        assertThat(printed.lines()).noneMatch(line -> line.startsWith("warning") || line.startsWith("resuming"));
    }

    @Test
    void ofAnArrayThatTheProgramHasPlacedOnlyTheMembersThereMove() {
        try (Tempo tempo = job(4, fault("leaving", 3, 8000))) {
            List<Integer> nodes =
                    nodesAfterRing(tempo, ArraySpec.of(MEMBERS).placedBy(index -> index == 0 ? 3 : 2), 30);
            assertThat(nodes).containsExactly(0, 2, 2, 2, 2, 2);
        }
    }

    @Test
    void aRollbackGoesBackToBeforeTheLeave() {
        try (Tempo tempo = job(4, checkpoints() + fault("leaving", 1, 15_000) + fault("dead", 2, 20_000))) {
            assertThat(nodesAfterRing(tempo, ArraySpec.of(MEMBERS), 40)).containsOnly(0, 3);
        }
        assertThat(printed.lines())
                .containsSubsequence("node 1 has left; the job has 3 nodes", "resuming from step 10 on 2 of 4 nodes");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void elementsMoveWithTheirCallsInOrder(int seed) throws Exception {
        try (Tempo tempo = job(4, seed(seed))) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            long key = keyOn(2, tallies);
            tallies.at(key).run(self -> self.sleep(Duration.ofSeconds(3)));
            ChareProxy caller = tempo.spawn(1, self -> {
                for (int digit = 0; digit < 40; digit++) {
                    tallies.all().work(Duration.ofNanos(1000), digit);
                    self.sleep(Duration.ofNanos(100_000));
                }
            });
            tempo.watchNodes(NODES);

            tempo.removeNode(2);

            assertThat(tempo.receive(NODES)).containsExactly(0, 1, 3);
            tempo.join(caller);
            assertThat(tallies.gather(Tally::value))
                    .hasSize((int) KEYS)
                    .allSatisfy((each, value) -> assertThat(value)
                            .isEqualTo(LongStream.range(0, 40).reduce(each + 1, (sum, digit) -> 31 * sum + digit)));
            assertThat(tallies.gather(Tally::node).values()).containsOnly(0, 1, 3);
            tempo.awaitAll();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void queuedForksGoBackAndRunOnce(int seed) {
        try (Tempo tempo = job(3, seed(seed))) {
            ChareProxy main = tempo.proxy();
            List<Pending<Integer>> forks = IntStream.range(0, 120)
                    .mapToObj(number -> tempo.<Integer>forkAnywhere(self -> {
                        self.declareWork(Duration.ofMillis(10));
                        self.send(main, NUMBER, number);
                        return number;
                    }))
                    .toList();
            tempo.sleep(Duration.ofMillis(15));

            tempo.removeNode(2);

            assertThat(tempo.now()).isLessThan(Duration.ofMillis(100));
            assertThat(forks.stream().map(Pending::await))
                    .isEqualTo(IntStream.range(0, 120).boxed().toList());
            assertThat(forks.stream().map(fork -> tempo.receive(NUMBER))).doesNotHaveDuplicates();
            tempo.awaitAll();
            assertThat(tempo.probe(NUMBER)).isFalse();
        }
    }

    @Test
    void theForksOfAChareThatHasEndedRunElsewhere() {
        try (Tempo tempo = job(3, "")) {
            ChareProxy main = tempo.proxy();
            tempo.join(tempo.spawn(
                    2,
                    self -> IntStream.range(0, 90)
                            .forEach(number -> self.forkAnywhere(fork -> {
                                fork.declareWork(Duration.ofMillis(10));
                                fork.send(main, NUMBER, number);
                                return number;
                            }))));

            tempo.removeNode(2);

            assertThat(tempo.now()).isLessThan(Duration.ofMillis(100));
            tempo.awaitAll();
            assertThat(IntStream.range(0, 90).map(number -> tempo.receive(NUMBER)))
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void sharedValuesResultsAndFailuresOutliveTheirNode() {
        try (Tempo tempo = job(4, "tree-fan-out = 1")) {
            Shared<long[]> table = tempo.<Shared<long[]>>fork(2, self -> self.share(new long[] {1, 2, 3}))
                    .await();
            ChareProxy failed = tempo.spawn(2, self -> {
                throw new IllegalStateException("broken");
            });
            Pending<List<Integer>> results = tempo.fork(self -> self.compute(4, member -> {
                member.sleep(Duration.ofMillis(member.node() == 2 ? 0 : 100));
                return member.node();
            }));
            tempo.sleep(Duration.ofMillis(10));

            tempo.removeNode(2);

            assertThat(tempo.<long[]>fork(3, self -> table.get()).await()).containsExactly(1, 2, 3);
            assertThat(table.get()).containsExactly(1, 2, 3);
            assertThat(results.await()).containsExactly(0, 1, 2, 3);
            assertThatThrownBy(() -> tempo.join(failed)).hasRootCauseMessage("broken");
            assertThatThrownBy(() -> tempo.spawn(2, self -> {})).hasMessage("node 2 has left the job");
            assertThat(tempo.group(self -> {}).size()).isEqualTo(3);
            tempo.awaitAll();
        }
    }

    @Test
    void aChareThatCannotMoveIsNamedAndNothingChanges() {
        try (Tempo tempo = job(3, "")) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            Map<Long, Integer> before = tallies.gather(Tally::node);
            long key = keyOn(2, tallies);
            ChareProxy chare = tempo.spawn(2, self -> self.receive(NUMBER));
            tempo.watchNodes(NODES);

            assertThatThrownBy(() -> tempo.removeNode(2))
                    .hasMessage("Node 2 cannot be removed: " + chare + " runs there, and cannot move.");
            tempo.send(chare, NUMBER, 0);
            tempo.join(chare);
            tallies.at(key).keepThread();
            assertThatThrownBy(() -> tempo.removeNode(2)).hasMessageContaining("tallies[" + key + "] cannot be copied");
            assertThat(tallies.gather(Tally::node)).isEqualTo(before);
            assertThat(tempo.<Integer>fork(2, Chare::node).await()).isEqualTo(2);
            assertThat(tempo.probe(NODES)).isFalse();

            tallies.at(key).remove();
            tempo.removeNode(2);
            assertThat(tempo.receive(NODES)).containsExactly(0, 1);
            assertThat(tallies.size()).isEqualTo(KEYS - 1);
        }
    }

    @Test
    void aMemberThatCannotBeCopiedOrNeverEndsItsStepKeepsItsNode() {
        try (Tempo tempo = job(3, "cluster.leave-timeout = 2s")) {
            ArrayProxy stuck = tempo.array(
                    ArraySpec.of(1).named("stuck").placedBy(index -> 1),
                    Steps.of(1, self -> 0, (self, state, step) -> self.receive(NUMBER)));
            ArrayProxy fixed = tempo.array(
                    ArraySpec.of(1).named("fixed").placedBy(index -> 2),
                    Steps.of(50, self -> Thread.currentThread(), (self, state, step) -> {
                        self.sleep(MILLI);
                        return state;
                    }));

            assertThatThrownBy(() -> tempo.removeNode(2)).hasMessageContaining("member 0 of fixed cannot move");
            assertThatThrownBy(() -> tempo.removeNode(1))
                    .hasMessageContainingAll("leave-timeout", "member 0 of stuck has not reached the end of its step");

            tempo.send(stuck.at(0), NUMBER, 1);
            tempo.join(stuck);
            tempo.join(fixed);
            assertThat(tempo.<Integer>compute(3, Member::node)).containsExactly(0, 1, 2);
        }
    }

    /** The death falls into each stage of the leave in turn. */
    @Test
    void aNodeThatDiesWhileItLeavesHasEitherLeftOrIsRecoveredFrom() {
        Set<Boolean> hasLeft = new HashSet<>();
        for (int run = 0; run < 8; run++) {
            String settings = "checkpoint { every-steps = 5, directory = "
                    + ConfigUtil.quoteString(folder.resolve("run " + run).toString())
                    + " }, simulation.detection = 10us\n";
            try (Tempo tempo = job(3, settings + fault("leaving", 2, 8000) + fault("dead", 2, 8000 + 700 * run))) {
                assertThat(nodesAfterRing(tempo, ArraySpec.of(MEMBERS), 20)).containsOnly(0, 1);
            }
            List<String> lines = printed.lines();
            boolean isRolledBack = lines.stream().anyMatch(line -> line.startsWith("resuming"));
            assertThat(lines.contains("node 2 has left; the job has 2 nodes")).isNotEqualTo(isRolledBack);
            hasLeft.add(!isRolledBack);
        }
        assertThat(hasLeft).containsOnly(true, false);
    }

    @Test
    void onlyALiveWorkerCanBeRemoved() {
        try (Tempo tempo = job(2, "")) {
            tempo.removeNode(1);
            for (int node : new int[] {-1, 0, 1, 2}) {
                assertThatThrownBy(() -> tempo.removeNode(node)).isInstanceOf(IllegalArgumentException.class);
            }
            assertThat(tempo.nodes()).isEqualTo(2);
        }
    }

    @Test
    void theTraceKeepsTheRecordsOfANodeThatHasLeft() throws IOException {
        Path trace = folder.resolve("trace.json");
        try (Tempo tempo = job(2, "trace.file = " + ConfigUtil.quoteString(trace.toString()))) {
            tempo.compute(ArraySpec.of(1).named("guest").placedBy(index -> 1), Member::node);
            tempo.removeNode(1);
        }
        assertThat(Files.readString(trace)).contains("guest");
        assertThat(printed.lines()).containsExactly("node 1 has left; the job has 1 node");
    }

    /** Holds up the removal of node 2, until it gets a number. */
    private static ArrayProxy stuckOnNode2(Tempo tempo) {
        return tempo.array(
                ArraySpec.of(1).named("stuck").placedBy(index -> 2),
                Steps.of(1, self -> 0, (self, state, step) -> self.receive(NUMBER)));
    }

    @Test
    void placedMembersReturnAfterARefusalAndAForkForTheNodeWaitsForIt() {
        try (Tempo tempo = job(3, "cluster.leave-timeout = 20ms")) {
            ArrayProxy stuck = stuckOnNode2(tempo);
            ChareProxy main = tempo.proxy();
            ArrayProxy placed =
                    tempo.array(ArraySpec.of(2).placedBy(index -> 2), Steps.of(40, self -> 0, (self, state, step) -> {
                        self.sleep(MILLI);
                        if (step == 10 && self.index() == 1) {
                            self.moveTo(1);
                        } else if (step == 39) {
                            self.send(main, NODES, List.of(self.index(), self.node()));
                        }
                        return state;
                    }));
            Pending<Integer> fork = forkOnNode2After(tempo, Duration.ofMillis(5));

            assertThatThrownBy(() -> tempo.removeNode(2)).hasMessageContaining("member 0 of stuck");

            assertThat(fork.await()).isEqualTo(2);
            assertThat(List.of(tempo.receive(NODES), tempo.receive(NODES)))
                    .containsExactlyInAnyOrder(List.of(0, 2), List.of(1, 1));
            tempo.send(stuck.at(0), NUMBER, 1);
            tempo.join(stuck);
            tempo.join(placed);
        }
    }

    private static Pending<Integer> forkOnNode2After(Tempo tempo, Duration delay) {
        return tempo.fork(1, self -> {
            self.sleep(delay);
            return self.<Integer>fork(2, Chare::node).await();
        });
    }

    @Test
    void aForkForTheNodeThrowsOnceThatHasLeft() {
        try (Tempo tempo = job(3, "")) {
            tempo.fork(2, self -> {
                self.sleep(Duration.ofMillis(20));
                return 0;
            });
            Pending<Integer> fork = forkOnNode2After(tempo, Duration.ofMillis(5));

            tempo.removeNode(2);

            assertThatThrownBy(fork::await).hasMessageContaining("node 2 has left the job");
        }
    }

    @Test
    void aLongMoveDoesNotDelayTheRefusalAndIsUndone() {
        String slow = "simulation.faults += { kind = slow-link, node = 1, factor = 200, at = 10ms, for = 1s }";
        try (Tempo tempo = job(3, "cluster.leave-timeout = 50ms\n" + slow)) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            Map<Long, Integer> before = tallies.gather(Tally::node);
            tempo.sleep(Duration.ofMillis(10));
            Duration start = tempo.now();

            assertThatThrownBy(() -> tempo.removeNode(2))
                    .hasMessageContainingAll("leave-timeout", "a move is still under way");

            assertThat(tempo.now().minus(start)).isLessThan(Duration.ofMillis(51));
            tempo.sleep(Duration.ofSeconds(1));
            assertThat(tallies.gather(Tally::node)).isEqualTo(before);
            tempo.removeNode(2);
        }
    }

    @Test
    void aHandoverThatFailsSaysHowLongItHad() {
        try (Tempo tempo = job(
                3,
                checkpoints() + "cluster.leave-timeout = 2s\n"
                        + "simulation.faults += { kind = sigterm, node = 2, at = 5ms }")) {
            tempo.array(1, Steps.of(30, self -> 0, (self, state, step) -> {
                self.sleep(Duration.ofMillis(100));
                return state;
            }));
            ChareProxy chare = tempo.spawn(2, self -> self.receive(NUMBER));
            assertThatThrownBy(() -> tempo.join(chare)).hasMessageContaining("node 2 is lost");
        }
        assertThat(printed.lines())
                .anyMatch(line -> line.matches(".*cannot hand its work over: after \\d{3} ms, its share of .*"));
    }
}
