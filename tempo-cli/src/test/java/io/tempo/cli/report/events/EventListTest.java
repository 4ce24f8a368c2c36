package io.tempo.cli.report.events;

import static io.tempo.cli.report.events.TracedJobs.callInRounds;
import static io.tempo.cli.report.events.TracedJobs.cells;
import static io.tempo.cli.report.events.TracedJobs.checkpoints;
import static io.tempo.cli.report.events.TracedJobs.ring;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.tempo.ArraySpec;
import io.tempo.Keyed;
import io.tempo.Pending;
import io.tempo.Phases;
import io.tempo.Steps;
import io.tempo.Tempo;
import io.tempo.cli.report.events.EventList.Entry;
import io.tempo.cli.report.events.MoveEffect.Verdict;
import io.tempo.cli.report.events.TracedJobs.Cell;
import io.tempo.cli.report.trace.BadTraceException;
import io.tempo.cli.report.trace.JobEvent;
import io.tempo.cli.report.trace.JobEvent.Kind;
import io.tempo.cli.report.trace.JobEvent.Route;
import io.tempo.cli.report.trace.TraceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs simulated jobs whose events and speeds are known, and compares them with what the report finds in the trace. */
class EventListTest {
    private static final long MILLISECOND = 1_000_000;
    private static final String UNBALANCED = "balance.period = 0, ";
    private static final String NODE_2_DIES =
            "simulation { detection = 10ms, faults = [{ kind = dead-node, node = 2, at = 150ms }] }";

    @TempDir
    Path folder;

    private List<Entry> run(String settings, Consumer<Tempo> program) throws IOException {
        return read(TracedJobs.run(folder, settings, program));
    }

    private static List<Entry> read(Path trace) throws IOException {
        return EventList.of(TraceFile.read(trace)).entries();
    }

    private static List<JobEvent> only(Kind kind, List<Entry> entries) {
        return entries.stream()
                .map(Entry::event)
                .filter(event -> event.kind() == kind)
                .toList();
    }

    private static List<Entry> moves(List<Entry> entries) {
        return entries.stream()
                .filter(entry -> entry.event().kind() == Kind.MOVE)
                .toList();
    }

    private static JobEvent.Move moveOf(Entry entry) {
        return requireNonNull(entry.event().move());
    }

    private static Verdict verdictOf(Entry entry) {
        return requireNonNull(entry.effect()).verdict();
    }

    private static void assertMove(
            Entry entry, String reason, Verdict verdict, double beforeMillis, double afterMillis) {
        MoveEffect effect = requireNonNull(entry.effect());
        assertThat(moveOf(entry).reason()).isEqualTo(reason);
        assertThat(effect.verdict()).as("%s", effect).isEqualTo(verdict);
        assertThat(effect.beforeNanos() / MILLISECOND).isCloseTo(beforeMillis, withinPercentage(15));
        assertThat(effect.afterNanos() / MILLISECOND).isCloseTo(afterMillis, withinPercentage(15));
    }

    /** Four members on two nodes take 10 ms each. In the given step, member 3 asks for node 0. */
    private static Consumer<Tempo> crowdingAt(long movingStep, int steps) {
        return ring("grid", 4, steps, (self, step) -> {
            if (step == movingStep && self.index() == 3) {
                self.moveTo(0);
            }
            return 10;
        });
    }

    @Test
    void aBalancingMoveThatShortensTheStepsHasHelped() throws IOException {
        List<Entry> entries = run(
                "nodes = 2, balance.period = 100ms", ring("grid", 6, 30, (self, step) -> self.index() < 3 ? 10 : 1));

        assertThat(entries).hasSize(1);
        assertMove(entries.getFirst(), "balance", Verdict.HELPED, 30, 20);
        assertThat(moveOf(entries.getFirst()).routes()).containsExactly(new Route(0, 1, 1, "2"));
        JobEvent move = entries.getFirst().event();
        assertThat(move.array()).isEqualTo("grid");
        assertThat(move.detail()).startsWith("node 0 computed for 30.00 ms a step");
        assertThat((double) move.startNanos()).isCloseTo(30.0 * MILLISECOND * move.step(), withinPercentage(2));
        assertThat(move.durationNanos()).isBetween(100_000L, MILLISECOND);
    }

    @Test
    void aRequestedMoveThatCrowdsANodeHasHurtAndCheckpointsDoNotCountAsSteps() throws IOException {
        List<Entry> entries = run("nodes = 2" + checkpoints(folder, 5), crowdingAt(9, 22));

        assertThat(moves(entries)).singleElement().satisfies(move -> {
            assertMove(move, "request", Verdict.HURT, 20, 30);
            assertThat(move.event().step()).isEqualTo(10);
            assertThat(moveOf(move).routes()).containsExactly(new Route(1, 0, 1, "3"));
            assertThat(move.effect())
                    .extracting(MoveEffect::unitsBefore, MoveEffect::unitsAfter)
                    .containsExactly(10L, 12L);
            assertThat(move.event().startNanos())
                    .isGreaterThanOrEqualTo(
                            only(Kind.CHECKPOINT, entries).get(1).endNanos());
        });
        List<JobEvent> saved = only(Kind.CHECKPOINT, entries);
        assertThat(saved).extracting(JobEvent::step).containsExactly(5L, 10L, 15L, 20L);
        try (Stream<Path> files = Files.walk(folder.resolve("saved"))) {
            assertThat(saved.getLast().bytes())
                    .isEqualTo(
                            files.filter(file -> file.getFileName().toString().startsWith("part-")
                                            && file.getParent().toString().endsWith("20"))
                                    .mapToLong(file -> file.toFile().length())
                                    .sum())
                    .isPositive();
        }
    }

    @Test
    void aMoveThatTheBalancerTakesBackIsListedWithItsUndo() throws IOException {
        // Member 2 is three times as slow on node 1, which the balancer cannot know.
        List<Entry> entries = run(
                "nodes = 2, balance.period = 100ms",
                ring("grid", 6, 40, (self, step) -> self.index() > 2 ? 1 : self.node() == 0 ? 10 : 37));

        assertThat(entries).hasSize(2);
        assertMove(entries.get(0), "balance", Verdict.HURT, 30, 40);
        assertMove(entries.get(1), "undo", Verdict.HELPED, 40, 30);
    }

    @Test
    void aMoveJustBeforeTheEndIsNotJudged() throws IOException {
        assertThat(run("nodes = 2", crowdingAt(9, 12)))
                .map(EventListTest::verdictOf)
                .containsExactly(Verdict.TOO_FEW);
    }

    @Test
    void aFullTraceStillHasItsJobEvents() throws IOException {
        List<Entry> entries = run("nodes = 2, trace.max-events = 40" + checkpoints(folder, 8), crowdingAt(9, 20));

        assertThat(entries)
                .map(entry -> entry.event().kind())
                .containsExactly(Kind.CHECKPOINT, Kind.MOVE, Kind.CHECKPOINT);
        assertThat(verdictOf(entries.get(1))).isEqualTo(Verdict.EVENTS_MISSING);
    }

    @Test
    void aLossIsFollowedByARecoveryToTheLastCheckpointAndALaterJobResumes() throws IOException {
        String settings = UNBALANCED + "nodes = 3" + checkpoints(folder, 5);
        List<Entry> entries = run(settings + NODE_2_DIES, ring("grid", 6, 12, (self, step) -> 10));

        assertThat(entries)
                .map(entry -> entry.event().kind())
                .containsExactly(Kind.CHECKPOINT, Kind.LOSS, Kind.RECOVERY, Kind.CHECKPOINT);
        JobEvent loss = entries.get(1).event();
        assertThat(loss.nodes()).containsExactly(2L);
        assertThat(loss.detail()).isNotEmpty();
        assertThat((double) loss.startNanos()).isCloseTo(160.0 * MILLISECOND, withinPercentage(1));
        JobEvent recovery = entries.get(2).event();
        assertThat(recovery)
                .extracting(JobEvent::array, JobEvent::step, JobEvent::nodes, JobEvent::startNanos)
                .containsExactly("grid", 5L, List.of(2L), loss.startNanos());
        assertThat(recovery.durationNanos()).isPositive();

        assertThat(run(settings, ring("grid", 6, 12, (self, step) -> 10)))
                .map(Entry::event)
                .singleElement()
                .extracting(JobEvent::kind, JobEvent::step)
                .containsExactly(Kind.RESUME, 10L);
    }

    @Test
    void membersSpreadOntoANodeThatJoinsAndComeOffOneThatLeaves() throws IOException {
        List<Entry> entries = run(UNBALANCED + """
                nodes = 2, cluster.max-nodes = 3
                simulation.faults = [{ kind = joining-node, at = 200ms }, { kind = leaving-node, node = 1, at = 400ms }]
                """, ring("grid", 6, 25, (self, step) -> 10));

        assertThat(entries)
                .map(entry -> entry.event().kind())
                .containsExactly(Kind.JOIN, Kind.MOVE, Kind.LEAVE, Kind.MOVE);
        assertThat(entries.get(0).event().nodes()).containsExactly(2L);
        assertMove(entries.get(1), "join", Verdict.HELPED, 30, 20);
        assertThat(moveOf(entries.get(1)).routes()).containsExactly(new Route(0, 1, 1, "2"), new Route(1, 2, 2, "4-5"));
        assertThat(entries.get(2).event().nodes()).containsExactly(1L);
        assertThat(entries.get(2).event().endNanos())
                .isGreaterThan(entries.get(3).event().endNanos());
        assertMove(entries.get(3), "leave", Verdict.HURT, 20, 30);
    }

    @Test
    void whatComesBackToANodeThatStaysSaysSo() throws IOException {
        List<Entry> entries = run(UNBALANCED + "nodes = 2, cluster.leave-timeout = 100ms", tempo -> {
            cells(tempo, "cells").at(Long.MAX_VALUE).work();
            tempo.array(ArraySpec.of(2).named("grid"), Steps.of(30, self -> 0, (self, none, step) -> {
                self.sleep(Duration.ofMillis(10));
                return none;
            }));
            Pending<Integer> slow = tempo.fork(1, self -> {
                self.sleep(Duration.ofMillis(400));
                return 0;
            });
            assertThatThrownBy(() -> tempo.removeNode(1)).hasMessageContaining("leave-timeout");
            slow.await();
        });

        assertThat(entries)
                .map(entry -> entry.event().array() + " " + moveOf(entry).reason())
                .containsExactlyInAnyOrder("cells leave", "grid leave", "cells stay", "grid stay");
    }

    @Test
    void elementsMoveAfterAJoinAndAfterALossThatTheJobSurvives() throws IOException {
        List<Entry> entries = run(
                UNBALANCED + "nodes = 2, cluster { max-nodes = 3, on-worker-loss = continue }\n" + NODE_2_DIES,
                tempo -> {
                    Keyed<Long, Cell> cells = cells(tempo, "cells");
                    callInRounds(tempo, cells, 1);
                    tempo.addNode();
                    // These go to node 0, which then has more than its share.
                    LongStream.range(-6, 0).forEach(key -> cells.at(key).work());
                    tempo.sleep(Duration.ofMillis(200));
                });

        assertThat(entries)
                .map(entry -> entry.event().kind())
                .containsExactly(Kind.JOIN, Kind.MOVE, Kind.LOSS, Kind.MOVE);
        assertThat(moves(entries)).map(entry -> moveOf(entry).reason()).containsExactly("join", "loss");
    }

    @Test
    void aMoveOfElementsIsJudgedByTheRateOfCalls() throws IOException {
        List<Entry> entries = run("nodes = 2, balance.period = 100ms", tempo -> {
            Keyed<Long, Cell> cells = cells(tempo, "cells");
            callInRounds(tempo, cells, 60);
            tempo.removeNode(1);
            callInRounds(tempo, cells, 30);
        });

        List<Entry> moves = moves(entries);
        assertThat(moves).hasSize(2);
        assertMove(moves.get(0), "balance", Verdict.HELPED, 1, 0.5);
        assertMove(moves.get(1), "leave", Verdict.HURT, 0.5, 1);
        assertThat(moveOf(moves.get(1)).isOfElements()).isTrue();
        assertThat(moveOf(moves.get(1)).routes()).singleElement().satisfies(route -> {
            assertThat(route).extracting(Route::from, Route::to, Route::count).containsExactly(1L, 0L, 6L);
            assertThat(route.which().split(", ")).hasSize(6).allMatch(name -> name.matches("cells\\[\\d+]"));
        });
    }

    @Test
    void phasesHaveCheckpointsAndRecoveriesAndCallsOnALostNodeAreNotGuessed() throws IOException {
        List<Entry> entries = run(
                "nodes = 3, balance.period = 10ms" + checkpoints(folder, 4) + NODE_2_DIES,
                tempo -> tempo.compute(Phases.of(12, self -> cells(self, "cells"), (self, cells, phase) -> {
                    callInRounds(self, cells, 4);
                    return cells;
                })));

        assertThat(only(Kind.CHECKPOINT, entries)).extracting(JobEvent::step).containsExactly(4L, 8L, 12L);
        assertThat(only(Kind.CHECKPOINT, entries)).allMatch(saved -> saved.array() == null && saved.bytes() > 0);
        assertThat(only(Kind.RECOVERY, entries))
                .singleElement()
                .extracting(JobEvent::array, JobEvent::step, JobEvent::nodes)
                .containsExactly(null, 4L, List.of(2L));
        assertThat(verdictOf(moves(entries).getFirst())).isEqualTo(Verdict.EVENTS_MISSING);
    }

    @Test
    void theRunsOfAVersion1TraceRevealTheSameMove() throws IOException {
        Path trace = TracedJobs.run(folder, "nodes = 2", crowdingAt(9, 20));
        JobEvent recorded = read(trace).getFirst().event();
        Files.writeString(
                trace,
                Files.readString(trace)
                        .replace("\"version\":2", "\"version\":1")
                        .replaceAll(",\n.*\"cat\":\"job\".*}", ""));

        assertThat(read(trace)).singleElement().satisfies(move -> {
            assertMove(move, "", Verdict.HURT, 20, 30);
            assertThat(moveOf(move).routes()).containsExactly(new Route(1, 0, 1, "3"));
            assertThat(move.event().startNanos()).isBetween(recorded.startNanos() - 100_000, recorded.startNanos());
            assertThat(move.event().endNanos()).isBetween(recorded.endNanos(), recorded.endNanos() + 100_000);
        });
    }

    @Test
    void theTracesOfTheFirstReleaseShowTheirMoves() throws Exception {
        assertThat(released("trace.json")).singleElement().satisfies(move -> {
            assertThat(moveOf(move).routes()).containsExactly(new Route(1, 0, 1, "1"));
            assertThat(verdictOf(move)).isEqualTo(Verdict.TOO_FEW);
        });
        assertThat(released("trace-with-loss.json")).singleElement().satisfies(move -> {
            assertThat(moveOf(move).reason()).isEqualTo("loss");
            assertThat(verdictOf(move)).isEqualTo(Verdict.EVENTS_MISSING);
        });
    }

    private List<Entry> released(String name) throws Exception {
        return read(Path.of(requireNonNull(getClass().getResource("/released-0.1.0/" + name))
                .toURI()));
    }

    @Test
    void anUnknownKindOfEventIsSkippedAndOneWithoutATimeIsAnError() throws IOException {
        Path trace = folder.resolve("trace.json");
        String text = """
                {"otherData":{"format":"tempo-trace","version":2,"nodes":1},"traceEvents":[
                {"ph":"X","cat":"job","ts":1,"dur":1,"args":{"event":"upgrade"}},
                {"ph":"X","cat":"job","ts":2,"dur":1,"args":{"event":"move","step":1,"routes":[7,{"from":"x"}]}}]}""";

        assertThat(read(Files.writeString(trace, text)))
                .map(EventListTest::verdictOf)
                .containsExactly(Verdict.TOO_FEW);
        assertThatThrownBy(() -> read(Files.writeString(trace, text.replace("\"ts\":2,", ""))))
                .isInstanceOf(BadTraceException.class)
                .hasMessageContaining("event 2 has no valid \"ts\"");
    }
}
