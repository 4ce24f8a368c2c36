package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareFailedException;
import io.tempo.Ended;
import io.tempo.GroupProxy;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Member;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs with {@code on-worker-loss = continue}. */
class WorkerLossTest extends WithChangingNodes {
    private static final String CONTINUE = "cluster.on-worker-loss = continue\n";

    @Test
    void onlyTheLostNodesCharesFailAndTheWatchesFire() {
        try (Tempo tempo = job(4, CONTINUE + fault("dead", 2, 5000))) {
            Tag<Ended> ended = Tag.of("ended");
            Pending<List<Integer>> watcher = tempo.fork(3, self -> {
                self.watchNodes(NODES);
                return self.receive(NODES);
            });
            GroupProxy group = tempo.group(self -> self.receive(NUMBER));
            tempo.watch(tempo.spawn(2, self -> self.receive(NUMBER)), ended);
            tempo.watchNodes(NODES);

            assertThat(tempo.receive(NODES)).containsExactly(0, 1, 3);
            assertThat(tempo.receive(ended).cause()).hasMessageContaining("node 2 is lost");
            assertThat(watcher.await()).containsExactly(0, 1, 3);
            assertThatThrownBy(() -> tempo.join(group)).hasMessageContaining("node 2 is lost");
            assertThat(tempo.nodes()).isEqualTo(4);
            assertThat(tempo.<Integer>compute(3, Member::node)).containsExactly(0, 1, 3);
            tempo.awaitAll();
        }
    }

    @Test
    void aFailureThatNobodyHasSeenIsThrownAtTheEnd() {
        Tempo tempo = job(3, CONTINUE + fault("dead", 2, 5000));
        tempo.spawn(2, self -> self.receive(NUMBER));
        tempo.sleep(Duration.ofMillis(20));
        assertThatThrownBy(tempo::close)
                .isInstanceOf(ChareFailedException.class)
                .hasMessageContaining("node 2 is lost");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void withoutCheckpointsOnlyTheSteppedArraysWithMembersThereFail(int seed) {
        try (Tempo tempo = job(3, CONTINUE + seed(seed) + fault("dead", 2, 5000 + 340 * seed))) {
            ArrayProxy hit = tempo.array(MEMBERS, Steps.of(1000, self -> 0, (self, state, step) -> {
                self.sleep(MILLI);
                self.moveTo((self.index() + (int) step) % 3);
                return state;
            }));
            assertThat(nodesAfterRing(tempo, ArraySpec.of(MEMBERS).placedBy(index -> index % 2), 30))
                    .containsOnly(0, 1);
            assertThatThrownBy(() -> tempo.join(hit))
                    .isInstanceOf(ChareFailedException.class)
                    .hasMessageContaining("node 2 is lost");
            assertThat(nodesAfterRing(tempo, ArraySpec.of(MEMBERS), 5)).containsExactly(0, 0, 0, 1, 1, 1);
        }
    }

    @Test
    void withCheckpointsStepsRollBackAndElementsStartAfresh() {
        try (Tempo tempo = job(3, CONTINUE + checkpoints() + fault("dead", 2, 25_000))) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            long lostKey = keyOn(2, tallies);
            assertThat(runRing(tempo, 40)).isEqualTo(serialRing(40));
            assertThat(tallies.at(lostKey).value()).isZero();
        }
    }

    /** How a step reaches an element. */
    enum Route {
        CALL,
        BROADCAST,
        GATHER,
        MESSAGE,
        TIMER,
        CHILD,
        OWN_ELEMENT;

        void reach(Member self, Keyed<Long, Tally> tallies, long key) throws Exception {
            switch (this) {
                case CALL -> tallies.at(key).work(Duration.ZERO, 1);
                case BROADCAST -> tallies.all().work(Duration.ZERO, 1);
                case GATHER -> tallies.gather(Tally::value);
                case MESSAGE -> self.send(Actors.addressOf(tallies.at(key)), NUMBER, 1);
                case TIMER -> self.sendAfter(Duration.ZERO, Actors.addressOf(tallies.at(key)), NUMBER, 1);
                case CHILD ->
                    self.<Long>fork(1, child -> tallies.at(key).value()).await();
                case OWN_ELEMENT -> {
                    Keyed<Long, Tally> own = Tally.array(self, "own");
                    own.at(0L).run(element -> tallies.at(key).value());
                    own.at(0L).value();
                    self.stop(own);
                }
            }
        }
    }

    /** Node 2 holds the only member, reaches an element of node 1 in one step, and dies between the steps 15 and 20. */
    private static void reachInStep(Tempo tempo, Keyed<Long, Tally> tallies, Route route, long when) {
        long key = keyOn(1, tallies);
        tempo.compute(
                ArraySpec.of(1).named("grid").placedBy(index -> 2), Steps.of(20, self -> 0, (self, state, step) -> {
                    if (step == when) {
                        route.reach(self, tallies, key);
                    }
                    self.sleep(step == 15 ? Duration.ofMillis(200) : MILLI);
                    return state;
                }));
    }

    @ParameterizedTest
    @EnumSource
    void aRollbackThatWouldCallAnElementAgainIsRefused(Route route) {
        try (Tempo tempo = job(3, CONTINUE + checkpoints() + fault("dead", 2, 150_000))) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            assertThatThrownBy(() -> reachInStep(tempo, tallies, route, 12))
                    .hasMessageContainingAll("grid cannot go back to step 10", "elements of tallies");
        }
    }

    @ParameterizedTest
    @CsvSource({"9, auto, 1", "16, auto, 1", "12, warn, 2"})
    void aRollbackGoesOnIfItRepeatsNoCallOrTheProgramAllowsIt(long step, String onChangedSend, int calls) {
        String settings = "checkpoint.on-changed-send = " + onChangedSend + "\n";
        try (Tempo tempo = job(3, CONTINUE + checkpoints() + settings + fault("dead", 2, 150_000))) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            long key = keyOn(1, tallies);
            reachInStep(tempo, tallies, Route.CALL, step);
            tempo.awaitQuiescence();
            assertThat(tallies.at(key).value())
                    .isEqualTo(LongStream.range(0, calls).reduce(key + 1, (value, call) -> 31 * value + 1));
        }
        assertThat(printed.lines().stream().filter(line -> line.contains("a second time")))
                .hasSize(calls - 1);
    }

    @Test
    void byDefaultTheKeyedArrayFailsAndSoGetsNoCallTwice() {
        try (Tempo tempo = job(3, checkpoints() + fault("dead", 2, 150_000))) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            reachInStep(tempo, tallies, Route.CALL, 12);
            assertThatThrownBy(() -> tempo.join(tallies)).hasMessageContaining("tallies has lost elements");
        }
    }

    /** Notes the calls that run. */
    interface Register {
        Pending<Boolean> note(long call);
    }

    private static final String SLOW_LINK =
            "simulation.faults += { kind = slow-link, node = 1, factor = 100, at = 5ms, for = 1s }\n";

    private static final Set<Long> NOTED = ConcurrentHashMap.newKeySet();

    /** The slow link draws out the repair of the first loss. The second falls into its end, and holds the array again. */
    @ParameterizedTest
    @ValueSource(longs = {37_000, 40_000, 43_000, 46_000})
    void aCallThatHasThrownNeverRunsAfterwards(long lossMicros) {
        NOTED.clear();
        String faults = SLOW_LINK + fault("dead", 2, 5000) + fault("dead", 3, lossMicros);
        try (Tempo tempo = job(4, CONTINUE + "simulation.detection = 10us\n" + faults)) {
            Keyed<Long, Register> registers = tempo.keyed(
                    Register.class, KeyedSpec.<Long>named("registers"), self -> call -> Pending.of(NOTED.add(call)));
            List<Pending<Boolean>> hasRunAtReturn = LongStream.range(0, 40)
                    .mapToObj(call -> tempo.<Boolean>fork(self -> {
                        self.sleep(Duration.ofNanos(1000 * (lossMicros + 100 * call)));
                        try {
                            return registers.at(call).note(call).await();
                        } catch (PeerFailedException e) {
                            return NOTED.contains(call);
                        }
                    }))
                    .toList();
            List<Long> expected = LongStream.range(0, 40)
                    .filter(call -> hasRunAtReturn.get((int) call).await())
                    .boxed()
                    .toList();
            tempo.awaitQuiescence();
            assertThat(NOTED).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theLostElementsStartAfreshAndOnlyTheirCallsThrow(int seed) {
        try (Tempo tempo = job(4, CONTINUE + seed(seed) + fault("dead", 2, 20_000))) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            Map<Long, Integer> before = tallies.gather(Tally::node);
            Map<Long, Pending<Long>> calls = new TreeMap<>();
            before.keySet()
                    .forEach(key -> calls.put(key, tempo.fork(key % 2 == 0 ? 0 : 3, self -> {
                        tallies.at(key).run(element -> element.sleep(Duration.ofMillis(50)));
                        try {
                            return tallies.at(key).value();
                        } catch (PeerFailedException e) {
                            return e.getMessage().contains("node 2 is lost") ? -1L : -2L;
                        }
                    })));
            tempo.watchNodes(NODES);
            tempo.sleep(Duration.ofMillis(5));
            assertThatThrownBy(() -> tallies.gather(Tally::value))
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("node 2 is lost");
            tempo.receive(NODES);

            before.forEach((key, node) -> {
                assertThat(tallies.at(key).value()).isEqualTo(node == 2 ? 0 : key + 1);
                assertThat(calls.get(key).await()).isEqualTo(node == 2 ? -1 : key + 1);
            });
            assertThat(tallies.size()).isEqualTo(KEYS);
            tempo.awaitAll();
        }
        assertThat(printed.lines())
                .anyMatch(line -> line.startsWith("warning: the elements of tallies that were on node 2 are lost"));
    }

    /** The losses fall into broadcasts, into the moves of a join, into the making of arrays, and into each other's repair. */
    @Test
    void noCallHangsWheneverTheNodesDie() {
        for (int seed = 0; seed < 12; seed++) {
            long at = 4000 + 270L * seed;
            try (Tempo tempo = job(
                    4,
                    CONTINUE + seed(seed) + "cluster.max-nodes = 5, simulation.detection = 100us\n" + joins(3500)
                            + fault("dead", 2, at) + fault("dead", 3, at + 190L * seed))) {
                Keyed<Long, Tally> tallies = tallies(tempo);
                tempo.spawn(2, self -> {
                    while (true) {
                        tallies.all().work(Duration.ZERO, 0);
                        self.sleep(Duration.ofNanos(150_000));
                    }
                });
                for (long round = 0; tempo.now().toMillis() < 14; round++) {
                    try {
                        tempo.stop(tempo.keyed(Tally.class, KeyedSpec.<Long>named("brief"), Tally.Simple::new));
                        tallies.at(round % KEYS).valueOf(KEYS + round % 7);
                        tallies.size();
                    } catch (PeerFailedException e) {
                        assertThat(e).hasMessageContaining(" is lost");
                    }
                }
                LongStream.range(0, KEYS)
                        .forEach(key -> assertThat(tallies.at(key).node()).isIn(0, 1, 4));
                assertThatThrownBy(tempo::awaitAll).hasMessageContaining("node 2 is lost");
            }
        }
    }

    @Test
    void aStolenForkFailsWithItsThiefAndTheOthersGoOn() {
        try (Tempo tempo = job(3, CONTINUE + fault("dead", 2, 5000))) {
            List<Pending<Integer>> forks = IntStream.range(0, 60)
                    .mapToObj(number -> tempo.<Integer>forkAnywhere(self -> {
                        self.declareWork(MILLI);
                        return number;
                    }))
                    .toList();
            int failed = 0;
            for (int number = 0; number < forks.size(); number++) {
                try {
                    assertThat(forks.get(number).await()).isEqualTo(number);
                } catch (ChareFailedException e) {
                    assertThat(e).hasMessageContaining("node 2 is lost");
                    failed++;
                }
            }
            assertThat(failed).isBetween(1, 30);
            tempo.awaitAll();
        }
    }
}
