package io.tempo.cli.report.analysis;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tempo.ArraySpec;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.cli.report.analysis.Verdict.Kind;
import io.tempo.cli.report.trace.Trace;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Simulated jobs whose cause, and whose length without it, can be worked out by hand. Times are in milliseconds. */
class VerdictTest {
    private static final String FOUR_NODES = "nodes = 4, simulation.cores = 2";
    private static final Tag<double[]> ITEM = Tag.of("item");

    @TempDir
    Path folder;

    private Trace trace;

    private interface Load extends Serializable {
        int millisOf(int member, long step);
    }

    /** An actor. */
    public interface Service {
        int serve(int millis);
    }

    private record SimpleService(Chare self) implements Service {
        @Override
        public int serve(int millis) {
            self.declareWork(ofMillis(millis));
            return millis;
        }
    }

    private Verdict verdictOn(String settings, Consumer<Tempo> program) {
        trace = new SimulatedJobs(folder).trace(settings, program);
        return Analysis.of(trace).verdict();
    }

    /** Eight members take ten steps together. */
    private Verdict verdictOnSteps(String settings, Load load) {
        return verdictOn(
                settings,
                tempo -> tempo.compute(ArraySpec.of(8).named("grid"), Steps.of(10, self -> 0, (self, none, step) -> {
                    self.declareWork(ofMillis(load.millisOf(self.index(), step)));
                    return self.allreduce(1, Op.sum());
                })));
    }

    private void assertNames(Verdict verdict, Kind kind, double savedMillis, String... chares) {
        assertThat(verdict.kind()).as(verdict.text()).isEqualTo(kind);
        assertThat(verdict.chares().stream()
                        .map(chare -> trace.chares().get(chare).name()))
                .containsExactly(chares);
        assertThat((double) verdict.savedNanos() / 1e6)
                .as(verdict.text())
                .isCloseTo(savedMillis, within(0.5 + savedMillis / 20));
    }

    @Test
    void theVerdictSaysWhoAndWhereAndHowMuch() {
        assertThat(verdictOnSteps(FOUR_NODES, (member, step) -> member == 5 ? 90 : 20)
                        .text())
                .isEqualTo(
                        "The worst straggler is grid[5] on node 2: it worked for 900 ms, and a typical peer for 200 ms."
                                + " Without that difference, the run would be 700 ms (78%) shorter.");
    }

    @Test
    void aMemberThatIsSlowOnceCostsThatOnce() {
        assertNames(verdictOnSteps(FOUR_NODES, (member, step) -> member == 1 && step == 4 ? 35 : 20), Kind.NONE, 0);
        assertNames(
                verdictOnSteps(FOUR_NODES, (member, step) -> member == 1 && step == 4 ? 60 : 20),
                Kind.CHARE,
                40,
                "grid[1]");
    }

    @Test
    void twoSlowMembersDoNotHideEachOther() {
        Verdict verdict = verdictOnSteps(FOUR_NODES, (member, step) -> member == 1 ? 31 : member == 6 ? 30 : 10);

        assertNames(verdict, Kind.CHARE, 210, "grid[1]", "grid[6]");
        assertThat(verdict.text()).contains("grid[6] is slow too");
    }

    @Test
    void membersThatTakeTurnsAreNoStragglers() {
        Verdict verdict = verdictOnSteps(FOUR_NODES, (member, step) -> member == step ? 30 : 10);

        assertNames(verdict, Kind.NONE, 0);
        assertThat(verdict.text()).contains("none worked for more than 120 ms, but the critical path holds 260 ms");
    }

    @Test
    void aLoadThatRisesOverTheMembersIsCalledUneven() {
        assertNames(
                verdictOnSteps("nodes = 1, simulation.cores = 8", (member, step) -> 10 + 2 * member),
                Kind.IMBALANCE,
                70,
                "grid[7]");
    }

    @Test
    void aSlowMemberOnASomewhatSlowNodeIsNamedBeforeTheNode() {
        Verdict verdict = verdictOnSteps(
                "nodes = 2, simulation.cores = 1\n" + SimulatedJobs.fault("slow-node", 1, 1.5),
                (member, step) -> member == 5 ? 27 : 10);

        // The member takes 305 ms longer than a typical peer, and the node's speed costs 285 ms.
        assertNames(verdict, Kind.CHARE, 305, "grid[5]");
    }

    @Test
    void aNodeWithAllTheWorkIsNamed() {
        Verdict verdict = verdictOn("nodes = 2", tempo -> {
            IntStream.range(0, 6).forEach(chare -> tempo.spawn(1, self -> self.declareWork(ofMillis(10))));
            tempo.awaitAll();
        });

        assertNames(verdict, Kind.NODE, 30);
        assertThat(verdict.nodes()).containsExactly(1);
    }

    @Test
    void anEvenJobOnTooFewCoresAccusesNobodyAndSaysSo() {
        Verdict verdict = verdictOnSteps("nodes = 2", (member, step) -> 10);

        assertNames(verdict, Kind.NONE, 0);
        assertThat(verdict.text()).contains("with a core for each, the run would be 300 ms");
    }

    @Test
    void aSlowMemberThatNobodyWaitsForIsNotNamed() {
        assertNames(
                verdictOn(FOUR_NODES, tempo -> {
                    tempo.array(4, self -> self.declareWork(ofMillis(self.index() == 0 ? 50 : 5)));
                    tempo.join(tempo.array(4, self -> self.declareWork(ofMillis(100))));
                }),
                Kind.NONE,
                0);
    }

    @Test
    void aJobThatOnlyTalksWaitsForTheNetwork() {
        Verdict verdict = verdictOnSteps(FOUR_NODES + ", simulation.latency = 5ms", (member, step) -> 1);

        assertThat(verdict.kind()).isEqualTo(Kind.NETWORK);
        assertThat(verdict.nodes()).isEmpty();
        assertThat((double) verdict.savedNanos() / (double) trace.endNanos()).isBetween(0.75, 1.0);
    }

    @Test
    void theMainCharesOwnWorkCountsAndItsWaitsForRepliesDoNot() {
        Consumer<Tempo> calls = tempo -> {
            List<Service> services = IntStream.range(0, 4)
                    .mapToObj(node -> tempo.actor(node, Service.class, SimpleService::new))
                    .toList();
            IntStream.range(0, 40).forEach(call -> services.get(call % 4).serve(call % 4 == 3 ? 5 : 1));
        };

        assertNames(verdictOn(FOUR_NODES, calls), Kind.CHARE, 40, "chare#4");
        assertThat(trace.chares()).extracting(Trace.Chare::name).noneMatch(name -> name.startsWith("inbox"));
        assertNames(
                verdictOn(FOUR_NODES, calls.andThen(tempo -> tempo.declareWork(ofMillis(110)))),
                Kind.CHARE,
                100,
                "main");
    }

    /** To a trace, this looks the same as waiting for the chares in a future's join. */
    @Test
    void theMainChareIsNotNamedForTimeInWhichCharesWork() {
        Verdict verdict = verdictOn(FOUR_NODES, tempo -> {
            for (int round = 0; round < 10; round++) {
                tempo.spawn(1, self -> self.declareWork(ofMillis(9)));
                tempo.declareWork(ofMillis(10));
            }
        });

        assertNames(verdict, Kind.NONE, 0);
    }

    @Test
    void aSlowReceiverIsNamedAndNotTheSenderThatItHoldsBack() {
        Verdict verdict = verdictOn(
                "nodes = 3, limits.unread-bytes = 256K",
                tempo -> tempo.join(tempo.array(ArraySpec.of(3).named("stage"), self -> {
                    for (int item = 0; item < 100; item++) {
                        if (self.index() > 0) {
                            self.receive(ITEM);
                        }
                        self.declareWork(ofMillis(self.index() == 2 ? 4 : 1));
                        if (self.index() < 2) {
                            self.send(self.index() + 1, ITEM, new double[8000]);
                        }
                    }
                })));

        assertThat(trace.labels()).extracting(Trace.Label::operation).contains("back-pressure");
        assertNames(verdict, Kind.CHARE, 300, "stage[2]");
    }

    @Test
    void aSlowNodeAmongStolenForksIsNamed() {
        Consumer<Tempo> forks = tempo -> IntStream.range(0, 200)
                .mapToObj(task -> tempo.forkAnywhere(self -> {
                    self.declareWork(ofMillis(2));
                    return task;
                }))
                .toList()
                .forEach(Pending::await);

        assertNames(verdictOn("nodes = 4", forks), Kind.NONE, 0);
        long evenNanos = trace.endNanos();
        Verdict verdict = verdictOn("nodes = 4\n" + SimulatedJobs.fault("slow-node", 2, 4), forks);

        assertThat(verdict.nodes()).as(verdict.text()).containsExactly(2);
        assertThat(verdict.savedNanos()).isCloseTo(trace.endNanos() - evenNanos, within(trace.endNanos() / 10));
    }

    private static int countLeaves(Chare self, int depth) {
        if (depth == 0) {
            self.declareWork(ofMillis(2));
            return 1;
        }
        Pending<Integer> left = self.forkAnywhere(child -> countLeaves(child, depth - 1));
        Pending<Integer> right = self.forkAnywhere(child -> countLeaves(child, depth - 1));
        return left.await() + right.await();
    }

    @Test
    void theLeavesOfARecursionAreNoStragglers() {
        assertNames(
                verdictOn(
                        FOUR_NODES,
                        tempo -> tempo.fork(self -> countLeaves(self, 7)).await()),
                Kind.NONE,
                0);
    }

    @Test
    void aMemberThatMovesIsNamedWithAllItsNodes() {
        Verdict verdict = verdictOn(
                "nodes = 3, simulation.cores = 4",
                tempo -> tempo.compute(ArraySpec.of(6).named("grid"), Steps.of(10, self -> 0, (self, none, step) -> {
                    self.declareWork(ofMillis(self.index() == 2 ? 30 : 10));
                    if (self.index() == 2 && step == 4) {
                        self.moveTo(2);
                    }
                    return none;
                })));

        assertNames(verdict, Kind.CHARE, 200, "grid[2]");
        assertThat(verdict.text()).contains("on nodes 1 and 2");
    }

    private String losing(int nodes) {
        return """
                nodes = %d, checkpoint { directory = %s, every-steps = 2 }
                simulation { cores = 8, detection = 10ms, faults = [{ kind = dead-node, node = 1, at = 160ms }] }
                """.formatted(nodes, SimulatedJobs.quoted(folder.resolve("saved")));
    }

    @Test
    void membersWhoseEventsWereLostDoNotMakeTheOthersSeemSlow() {
        assertNames(verdictOnSteps(losing(2), (member, step) -> 20), Kind.NONE, 0);
        assertThat(trace.header().lostNodes()).containsExactly(1L);
    }

    @Test
    void aSlowMemberIsNamedAcrossARecovery() {
        Verdict verdict = verdictOnSteps(losing(4), (member, step) -> member == 1 ? 30 : 10);

        assertThat(trace.header().lossNote()).isNotEmpty();
        assertThat(verdict.text()).startsWith("The worst straggler is grid[1] ");
        assertThat(verdict.savedNanos()).isBetween(150_000_000L, 260_000_000L);
    }

    @Test
    void aFullTraceIsJudgedUpToItsFirstDroppedEvent() {
        Verdict verdict =
                verdictOnSteps(FOUR_NODES + ", trace.max-events = 120", (member, step) -> member == 5 ? 30 : 10);

        assertThat(trace.wholeNanos()).isLessThan(trace.endNanos() * 3 / 4);
        assertNames(verdict, Kind.CHARE, (double) trace.wholeNanos() / 1e6 * 2 / 3, "grid[5]");
        assertThat(verdict.text()).contains("the traced part of the run");
    }

    @Test
    void aChareThatIsIdleUntilTheJobClosesHidesNothing() {
        assertNames(
                verdictOn(FOUR_NODES, tempo -> {
                    ChareProxy idle = tempo.spawn(1, self -> self.receive(ITEM));
                    tempo.join(tempo.array(
                            ArraySpec.of(4).named("grid"), self -> self.sleep(ofMillis(self.index() == 3 ? 50 : 10))));
                    tempo.stop(idle);
                }),
                Kind.CHARE,
                40,
                "grid[3]");
    }
}
