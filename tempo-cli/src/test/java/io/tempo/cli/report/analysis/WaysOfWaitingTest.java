package io.tempo.cli.report.analysis;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.Ended;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.cli.report.analysis.Verdict.Kind;
import io.tempo.cli.report.trace.Trace;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that wait in other ways than by a receive or a blocking collective. The job without the cause gives the true saving. */
class WaysOfWaitingTest {
    private static final String FOUR_NODES = "nodes = 4, simulation.cores = 3\n";
    private static final ArraySpec GRID = ArraySpec.of(8).named("grid");
    private static final Work SLOW_FIFTH = new Work(1, 8, 2_000_000, 5, 3);
    private static final int ROUNDS = 6;
    private static final Tag<Integer> ITEM = Tag.of("item");
    private static final Tag<Ended> ENDED = Tag.of("ended");

    @TempDir
    Path folder;

    /** An actor. */
    public interface Solver {
        int solve(int round);
    }

    /** An actor that answers when all members have called it. */
    public interface Meeting {
        Pending<Integer> arrive();
    }

    private static final class SimpleMeeting implements Meeting {
        private CompletableFuture<Integer> allHere = new CompletableFuture<>();
        private int arrivals;

        @Override
        public Pending<Integer> arrive() {
            CompletableFuture<Integer> current = allHere;
            if (++arrivals % GRID.size() == 0) {
                allHere = new CompletableFuture<>();
                current.complete(arrivals);
            }
            return Pending.from(current);
        }
    }

    private Trace run(String settings, Work work, BiConsumer<Tempo, Work> program) {
        return new SimulatedJobs(folder).trace(FOUR_NODES + settings, tempo -> program.accept(tempo, work));
    }

    /** Checks that the job without the cause accuses nobody, and that the verdict has the true saving. */
    private Verdict judge(String fault, Work work, BiConsumer<Tempo, Work> program) {
        Trace even = run("", work.even(), program);
        Trace slow = run(fault, work, program);
        Verdict verdict = Analysis.of(slow).verdict();

        assertThat(Analysis.of(even).verdict().kind()).isEqualTo(Kind.NONE);
        assertThat(verdict.savedNanos())
                .as(verdict.text())
                .isCloseTo(slow.endNanos() - even.endNanos(), withinPercentage(15));
        return verdict;
    }

    private void assertNamesTheSlowMember(BiConsumer<Tempo, Work> program) {
        assertThat(judge("", SLOW_FIFTH, program).text())
                .startsWith("The worst straggler is grid[5] on node 2")
                .doesNotContain("slow too");
    }

    private static ArrayProxy rounds(Tempo tempo, Work work, Body<Member> afterWork) {
        return tempo.array(GRID, self -> {
            for (int round = 0; round < ROUNDS; round++) {
                self.declareWork(work.of(self.index(), round));
                afterWork.run(self);
            }
        });
    }

    @Test
    void charesThatGoByTheClockHideNothingAndAreNotOnThePath() {
        BiConsumer<Tempo, Work> program = (tempo, work) -> {
            repeat(tempo, self -> self.sleep(ofMillis(1)));
            repeat(tempo, self -> self.poll(ITEM, ofMillis(1)));
            repeat(tempo, self -> {
                self.sendAfter(ofMillis(1), self.proxy(), ITEM, 0);
                self.receive(ITEM);
            });
            tempo.join(rounds(tempo, work, Member::barrier));
        };

        assertNamesTheSlowMember(program);
        Trace trace = run("", SLOW_FIFTH, program);
        assertThat(Analysis.of(trace).roots().getFirst().onPathNanos()).isGreaterThan(trace.endNanos() * 9 / 10);
    }

    /** In a trace, a main chare that is blocked on a future looks like this one. */
    @Test
    void aMainChareOutsideTempoIsNotNamedWhileAMemberSleepsAsLong() {
        Trace trace = run("", SLOW_FIFTH, (tempo, work) -> {
            tempo.array(GRID, self -> self.sleep(work.of(self.index(), 0)));
            tempo.declareWork(work.of(work.slowMember(), 0).multipliedBy(11).dividedBy(10));
        });

        assertThat(Analysis.of(trace).verdict().text()).doesNotContain("main");
    }

    @Test
    void aVerdictOnTheMainChareSaysThatItMayHaveBeenBlocked() {
        Trace trace = run("", SLOW_FIFTH.even(), (tempo, work) -> {
            tempo.declareWork(ofMillis(100));
            tempo.join(rounds(tempo, work, Member::barrier));
        });

        assertThat(Analysis.of(trace).verdict().text())
                .startsWith("The worst straggler is main")
                .contains("blocked outside Tempo");
    }

    private static void repeat(Tempo tempo, Body<Chare> action) {
        tempo.spawn(1, self -> {
            while (true) {
                action.run(self);
            }
        });
    }

    @Test
    void pollsAndJoinsThatTimeOutCountAsOneWait() {
        assertNamesTheSlowMember((tempo, work) -> {
            ArrayProxy grid = rounds(tempo, work, self -> {
                self.send((self.index() + 1) % self.size(), ITEM, 0);
                while (self.poll(ITEM, ofMillis(1)).isEmpty()) {}
            });
            while (!tempo.join(grid, ofMillis(1))) {}
        });
    }

    @Test
    void theNoticeOfAnEndDependsOnThatEnd() {
        assertNamesTheSlowMember((tempo, work) -> {
            tempo.watch(rounds(tempo, work, Member::barrier), ENDED);
            tempo.receive(ENDED);
        });
    }

    @Test
    void aGatherDependsOnAllReplies() {
        assertNamesTheSlowMember((tempo, work) -> {
            Actors<Solver> solvers = tempo.actors(Solver.class, GRID, self -> round -> {
                self.declareWork(work.of(self.index(), round));
                return round;
            });
            tempo.join(tempo.spawn(
                    self -> IntStream.range(0, ROUNDS).forEach(round -> solvers.gather(each -> each.solve(round)))));
        });
    }

    @Test
    void aMemberThatIsSlowInEveryPhaseIsNamedForAll() {
        BiConsumer<Tempo, Work> phases = (tempo, work) -> IntStream.range(0, 40)
                .forEach(phase ->
                        tempo.join(tempo.array(GRID, self -> self.declareWork(work.of(self.index(), phase)))));

        assertNamesTheSlowMember(phases);
        assertThat(Analysis.of(run("", SLOW_FIFTH.even(), phases)).verdict().text())
                .isEqualTo("No straggler stands out.");
    }

    @Test
    void theClientsOfAnActorThatDefersItsRepliesAreNoFarm() {
        Trace trace = run("", new Work(2, 8, 2_000_000, -1, 1), (tempo, work) -> {
            Meeting meeting = tempo.actor(1, Meeting.class, self -> new SimpleMeeting());
            tempo.join(tempo.array(GRID, self -> {
                for (int round = 0; round < 40; round++) {
                    self.declareWork(work.of(self.index(), round));
                    meeting.arrive().await();
                }
            }));
        });

        assertThat(Analysis.of(trace).verdict().text()).isEqualTo("No straggler stands out.");
    }

    @Test
    void aSlowNetworkIsSeenThroughNonBlockingCollectives() {
        Verdict verdict = judge(
                SimulatedJobs.fault("slow-link", 2, 200),
                SLOW_FIFTH.even(),
                (tempo, work) -> tempo.join(rounds(tempo, work, self -> {
                    Pending<Integer> sum = self.allreduceAsync(1, Op.sum());
                    self.declareWork(ofMillis(1));
                    sum.await();
                })));

        assertThat(verdict.kind()).isEqualTo(Kind.NETWORK);
    }

    @Test
    void aSlowNodeIsNamedAndNotItsOnlyMemberOfACoupledArray() {
        Verdict verdict = judge(SimulatedJobs.fault("slow-node", 2, 3), SLOW_FIFTH.even(), (tempo, work) -> {
            ArrayProxy servers = tempo.array(4, self -> {
                for (int request = 0; request < 2 * ROUNDS; request++) {
                    var source = self.receiveMessage(ITEM).source();
                    self.declareWork(ofMillis(4));
                    self.send(source, ITEM, 0);
                }
            });
            tempo.join(rounds(tempo, work, self -> {
                self.send(servers.at(self.index() / 2), ITEM, 0);
                self.receive(ITEM);
                self.barrier();
            }));
        });

        assertThat(verdict.text()).startsWith("The worst straggler is node 2");
    }
}
