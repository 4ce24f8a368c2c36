package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.typesafe.config.ConfigFactory;
import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.DeadlockException;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Cycles of waits in a job that another chare keeps alive. The virtual clock makes the long waits cheap. */
@ParameterizedClass(name = "{0} nodes, seed {1}")
@CsvSource({"1, 0", "2, 1", "3, 2", "3, 3"})
class WaitCyclesTest {
    private static final Tag<Integer> TOKEN = Tag.of("token");
    private static final Tag<Integer> OTHER = Tag.of("other");
    private static final Duration LONG = Duration.ofSeconds(30);
    private static final String CYCLE = "wait in a cycle";

    @Parameter(0)
    int nodes;

    @Parameter(1)
    int seed;

    @AutoClose
    final Printed printed = new Printed();

    private Tempo tempo;

    public interface Relay {
        /** Returns the number of hops, each a blocking call of the next member. */
        int pass(int hops);

        int gatherAll();

        Pending<Integer> slowly();

        Pending<Integer> handOn();

        int awaitNext(boolean handsOn);

        int awaitOwn();
    }

    private record Ring(Member self) implements Relay {
        private Actors<Relay> all() {
            return Actors.of(Relay.class, self.collection());
        }

        private Relay next() {
            return all().at((self.index() + 1) % self.size());
        }

        @Override
        public int pass(int hops) {
            return hops == 0 ? 0 : 1 + next().pass(hops - 1);
        }

        @Override
        public int gatherAll() {
            return all().reduce(relay -> 1, Op.sum());
        }

        /** While the result is on its way, this actor waits for its caller. */
        @Override
        public Pending<Integer> slowly() {
            Relay me = all().at(self.index());
            return self.fork(helper -> {
                helper.fork(poker -> me.pass(1));
                helper.sleep(LONG);
                return 7;
            });
        }

        @Override
        public Pending<Integer> handOn() {
            return next().slowly();
        }

        @Override
        public int awaitNext(boolean handsOn) {
            return (handsOn ? next().handOn() : next().slowly()).await();
        }

        @Override
        public int awaitOwn() {
            return all().at(self.index()).slowly().await();
        }
    }

    @BeforeEach
    void startBusyJob() {
        start("");
    }

    private void start(String settings) {
        tempo = Tempo.start(ConfigFactory.parseString("tempo { transport = simulated, nodes = " + nodes
                + ", simulation {" + " report = false, jitter = 30us, seed = " + seed + " }\n" + settings + "}"));
        tempo.spawn(nodes - 1, self -> {
            self.sendEvery(Duration.ofMillis(700), self.proxy(), TOKEN, 0);
            while (self.now().toMinutes() < 10) {
                self.receive(TOKEN);
            }
            throw new AssertionError("The test hangs.");
        });
    }

    @AfterEach
    void close() {
        tempo.close();
    }

    private Actors<Relay> ring(int size) {
        return tempo.actors(Relay.class, ArraySpec.of(size), Ring::new);
    }

    private static String reportOf(Runnable wait) {
        Throwable thrown = catchThrowable(wait::run);
        assertThat(thrown).isInstanceOf(DeadlockException.class);
        return thrown.getMessage();
    }

    private String cycleIn(int size, Body<Member> body) {
        ArrayProxy array = tempo.array(ArraySpec.of(size).named("a"), body);
        String report = reportOf(() -> tempo.join(array));
        assertThat(report).contains(CYCLE, "main waits");
        tempo.stop(array);
        tempo.join(array);
        return report;
    }

    private void runsToItsEnd(int size, Body<Member> body) {
        tempo.join(tempo.array(size, body));
        assertThat(String.join("\n", printed.lines())).doesNotContain("Deadlock");
    }

    @Test
    void aCycleOfBlockingCallsThrowsAndItsActorsLiveOn() {
        for (int size : new int[] {2, 3, 7}) {
            Relay first = ring(size).at(0);
            assertThat(reportOf(() -> first.pass(size))).contains(CYCLE, "the reply to pass()");
            assertThat(first.pass(size - 1)).isEqualTo(size - 1);
        }
    }

    @Test
    void anActorThatWaitsForItsOwnReplyFailsAtOnce() {
        assertThat(reportOf(() -> ring(1).at(0).pass(1))).contains("pass()", "must answer that call itself");
        assertThat(reportOf(() -> ring(4).at(2).gatherAll())).contains("must answer that call itself");
        assertThat(reportOf(() -> ring(1).at(0).awaitOwn())).contains("slowly()", "must answer that call itself");
    }

    @Test
    void aReplyThatIsLeftToAPendingDoesNotDependOnTheActor() {
        assertThat(ring(2).at(0).awaitNext(false)).isEqualTo(7);
    }

    @Test
    void aCycleThroughSuchAPendingIsFound() {
        assertThat(reportOf(() -> ring(2).at(0).awaitNext(true))).contains(CYCLE, "handOn()");
    }

    @Test
    void receivesJoinsAndForksFormCycles() {
        assertThat(cycleIn(600, self -> self.receive((self.index() + 1) % self.size(), TOKEN)))
                .contains("a[0-599] wait")
                .hasLineCount(3);
        assertThat(cycleIn(2, self -> self.join(self.collection().at(1 - self.index()))))
                .contains("the end of a[1]");
        assertThat(cycleIn(1, self -> {
                    ChareProxy parent = self.proxy();
                    self.fork(self.nodes() - 1, child -> child.receive(TOKEN.from(parent)))
                            .await();
                }))
                .contains("for the result of");
    }

    @Test
    void aReceiveFromSeveralIsStuckOnlyIfAllOfThemAre() {
        Function<Boolean, Body<Member>> body = sends -> self -> {
            CollectionProxy all = self.collection();
            if (self.index() == 0) {
                self.receive(Match.anyOf(TOKEN.from(all.at(1)), TOKEN.from(all.at(2))));
                self.send(1, TOKEN, 0);
            } else if (self.index() == 1) {
                self.receive(0, TOKEN);
            } else {
                self.sleep(LONG);
                if (sends) {
                    self.send(0, TOKEN, 0);
                }
            }
        };
        runsToItsEnd(3, body.apply(true));
        assertThat(cycleIn(3, body.apply(false))).doesNotContain("a[2] waits");
    }

    @Test
    void aCollectiveWaitsForAMemberThatWaitsForIt() {
        List<Body<Member>> calls = List.of(
                Member::barrier,
                self -> self.allreduce(1, Op.sum()),
                self -> self.bcast(5, 1),
                self -> self.gather(0, 1),
                self -> self.barrierAsync().await(),
                self -> {
                    self.barrierAsync().isDone();
                    self.allreduceAsync(1, Op.sum()).await();
                });
        for (Body<Member> call : calls) {
            String report = cycleIn(6, self -> {
                Member all = self.split(0, self.index());
                if (self.index() == 5) {
                    self.receive(0, TOKEN);
                }
                call.run(all);
                self.receive(OTHER);
            });
            assertThat(report).contains("a[5] waits", "\"token\" from a[0]");
        }
    }

    @Test
    void aMemberThatIsPastACollectiveDoesNotHoldItUp() {
        runsToItsEnd(3, self -> {
            if (self.index() == 1) {
                self.sleep(LONG);
            }
            Pending<Void> first = self.barrierAsync();
            self.bcast(0, 1);
            first.await();
            if (self.index() == 1) {
                self.sleep(LONG);
            }
            self.scan(1, Op.sum());
            if (self.index() == 0) {
                self.receive(2, TOKEN);
            } else if (self.index() == 2) {
                self.send(0, TOKEN, 0);
            }
        });
    }

    @Test
    void aTimeoutAWildcardAndATimerThatWillSendBreakACycle() {
        List<Body<Member>> waits = List.of(
                self -> self.poll(TOKEN.from(self.collection().at(1)), LONG),
                self -> self.join(self.collection().at(1), LONG),
                self -> {
                    self.sendAfter(LONG, self.proxy(), OTHER, 0);
                    self.receive(OTHER);
                },
                self -> {
                    self.sendAfter(LONG, self.collection().at(1), TOKEN, 0);
                    self.receive(1, OTHER);
                });
        for (Body<Member> wait : waits) {
            runsToItsEnd(2, self -> {
                if (self.index() == 0) {
                    wait.run(self);
                    self.send(1, TOKEN, 0);
                } else {
                    self.receive(0, TOKEN);
                    self.send(0, OTHER, 0);
                }
            });
        }
    }

    @Test
    void aTimerThatCannotHelpDoesNotHideACycle() {
        assertThat(cycleIn(2, self -> {
                    ChareProxy other = self.collection().at(1 - self.index());
                    self.sendEvery(Duration.ofMillis(400), other, OTHER, 0);
                    self.sendAfter(LONG, other, TOKEN, 0).cancel();
                    self.receive(TOKEN.from(other));
                }))
                .contains("a[0-1] wait");
    }

    @Test
    void aMessageThatIsLongInFlightIsNoCycle() {
        tempo.close();
        start("simulation.latency = 3s");
        runsToItsEnd(2, self -> {
            for (int round = 0; round < 4; round++) {
                if (round % 2 == self.index()) {
                    self.send(1 - self.index(), TOKEN, round);
                } else {
                    self.receive(1 - self.index(), TOKEN);
                }
            }
            self.barrier();
        });
    }

    @Test
    void steppedMembersThatMoveAreNoCycleUntilTheyFormOne() {
        Steps<Integer, Integer> steps = Steps.of(4, self -> 0, (self, done, step) -> {
            if (step == 3) {
                self.receive((self.index() + 1) % self.size(), OTHER);
            } else if (self.index() == step) {
                self.sleep(Duration.ofSeconds(4));
                self.sendAll(self.collection(), TOKEN, 0);
            }
            self.moveTo((self.node() + 1) % self.nodes());
            return done + self.receive((int) step, TOKEN);
        });
        ArrayProxy array = tempo.array(3, steps);
        assertThat(reportOf(() -> tempo.join(array))).contains(CYCLE, "\"other\"");
        tempo.join(array);
    }

    @Test
    void aCycleThatNoHostWaitsForIsLoggedOnceAndLeftAlone() {
        ArrayProxy pair = tempo.array(2, self -> self.receive(1 - self.index(), TOKEN));
        tempo.awaitQuiescence();
        assertThat(tempo.join(pair, LONG)).isFalse();
        tempo.spawn(self -> self.join(pair));
        assertThat(tempo.join(pair, LONG)).isFalse();
        assertThat(String.join("\n", printed.lines())).containsOnlyOnce(CYCLE);

        assertThat(cycleIn(1, self -> self.join(self.collection()))).doesNotContain("token");
        assertThat(tempo.join(pair, LONG)).isFalse();
        tempo.stop(pair);
        tempo.join(pair);
    }

    @Test
    void awaitAllWaitsForEveryCycle() {
        ArrayProxy pair = tempo.array(2, self -> self.receive(1 - self.index(), TOKEN));
        assertThat(reportOf(tempo::awaitAll)).contains(CYCLE);
        tempo.join(pair);
    }

    @Test
    void theMainChareCanBePartOfTheCycle() {
        ChareProxy main = tempo.proxy();
        ChareProxy other = tempo.spawn(nodes - 1, self -> self.receive(TOKEN.from(main)));
        assertThat(reportOf(() -> tempo.receive(TOKEN.from(other)))).contains(CYCLE);
        tempo.join(other);
    }

    @Test
    void theSettingTurnsItOff() {
        tempo.close();
        start("deadlock-detection = false");
        Relay first = ring(2).at(0);
        Pending<Integer> call = tempo.fork(self -> first.pass(2));
        tempo.sleep(LONG);
        assertThat(call.isDone()).isFalse();
        assertThat(String.join("\n", printed.lines())).doesNotContain("Deadlock");
    }
}
