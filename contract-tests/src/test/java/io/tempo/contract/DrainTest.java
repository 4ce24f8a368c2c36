package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.ChareProxy;
import io.tempo.CollectiveMismatchException;
import io.tempo.DeadlockException;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class DrainTest extends Contract {
    private static final Tag<int[]> ARRAY = Tag.of("array");

    /** Each message of depth d causes two of depth d - 1. Returns how many all members have handled. */
    private static int spread(Member self, int depth) throws Exception {
        int[] handled = {0};
        self.send((self.index() + 1) % self.size(), NUMBER, depth);
        self.drain(NUMBER, message -> {
            handled[0]++;
            for (int child = 0; child < 2 && message.value() > 0; child++) {
                self.send((3 * self.index() + handled[0] + child) % self.size(), NUMBER, message.value() - 1);
            }
        });
        assertThat(self.probe(NUMBER)).isFalse();
        return self.allreduce(handled[0], Op.sum());
    }

    @Test
    void itHandlesAllThatTheHandlersSendInArraysSplitsAndGroups() {
        Body<Member> whole = self -> assertThat(spread(self, 3)).isEqualTo(15 * self.size());
        run(1, whole);
        tempo.join(tempo.group(whole));
        run(7, self -> {
            whole.run(self);
            whole.run(self.split(self.index() % 2, -self.index()));
            self.drain(NEVER, message -> {});
        });
    }

    @Test
    void itOutlastsOneTokenThatHopsWhileEveryoneElseIsIdle() {
        run(6, self -> {
            int[] hops = {0};
            if (self.index() == 5) {
                self.sleep(Duration.ofMillis(2));
                self.send(0, NUMBER, 40);
            }
            self.drain(NUMBER, token -> {
                hops[0]++;
                self.declareWork(Duration.ofNanos(200_000));
                if (token.value() > 1) {
                    self.send((self.index() + token.value()) % 6, NUMBER, token.value() - 1);
                }
            });
            assertThat(self.allreduce(hops[0], Op.sum())).isEqualTo(40);
        });
    }

    @Test
    void whatIsSentAfterADrainIsLeftForTheNext() {
        run(5, self -> {
            for (int round = 0; round < 8; round++) {
                List<Integer> seen = new ArrayList<>();
                self.sendAll(self.collection(), NUMBER, round);
                self.drain(NUMBER, message -> seen.add(message.value()));
                assertThat(seen).isEqualTo(Collections.nCopies(5, round));
            }
        });
    }

    @Test
    void itWaitsForBroadcastsAndLongArraysAndLeavesOtherMessagesAlone() {
        run(4, self -> {
            List<Integer> lengths = new ArrayList<>();
            self.send(3 - self.index(), TEXT, "before");
            if (self.index() == 0) {
                self.send(3, ARRAY, new int[1]);
            }
            self.drain(ARRAY, message -> {
                lengths.add(message.value().length);
                if (message.value().length == 1) {
                    self.sendAll(self.collection(), ARRAY, new int[2]);
                } else if (message.value().length == 2) {
                    self.send(3 - self.index(), TEXT, "during");
                    self.send(3 - self.index(), ARRAY, new int[20_000]);
                }
            });
            assertThat(lengths).filteredOn(length -> length > 1).containsExactlyInAnyOrder(2, 20_000);
            assertThat(List.of(self.receive(TEXT), self.receive(TEXT))).containsExactly("before", "during");
        });
    }

    @Test
    void aMemberAnswersFromItsDrainOneThatHasNotEnteredOrIsInAHandler() {
        run(3, self -> {
            if (self.index() == 0) {
                self.send(2, NUMBER, 1);
                assertThat(self.receive(TEXT)).isEqualTo("answer");
                self.send(1, NUMBER, 2);
            }
            self.drain(NUMBER, question -> {
                if (question.value() == 2) {
                    self.send(2, NUMBER, 1);
                    assertThat(self.receive(TEXT)).isEqualTo("answer");
                } else {
                    self.send(question.source(), TEXT, "answer");
                }
            });
        });
    }

    @Test
    void whatAMessageFromOutsideCausesIsFinishedBeforeTheDrainEnds() {
        int rounds = 12;
        ArrayProxy members = tempo.array(3, self -> {
            int fromOutside = 0;
            while (fromOutside < rounds) {
                int[] sentAndHandled = {0, 0};
                self.drain(NUMBER, message -> {
                    sentAndHandled[message.value()]++;
                    if (message.value() == 0) {
                        self.send((self.index() + 1) % 3, NUMBER, 1);
                    }
                });
                self.allreduceInPlace(sentAndHandled, Op.sum());
                assertThat(sentAndHandled[1]).isEqualTo(sentAndHandled[0]);
                fromOutside += sentAndHandled[0];
                self.declareWork(Duration.ofNanos(50_000));
            }
        });
        for (int round = 0; round < rounds; round++) {
            tempo.sleep(Duration.ofNanos(170_000));
            tempo.send(members.at(round % 3), NUMBER, 0);
        }
        tempo.join(members);
    }

    @Test
    void aHandlerMayDrainASplitButNotCallACollectiveOfItsOwnCollection() {
        run(4, self -> {
            Member pair = self.split(self.index() % 2, 0);
            List<Integer> seen = new ArrayList<>();
            self.send(self.index(), NUMBER, 0);
            self.drain(NUMBER, message -> {
                seen.add(message.value());
                if (message.value() == 0) {
                    assertThatThrownBy(self::barrier).hasMessageContaining("inside a drain");
                    pair.send(1 - pair.index(), GO, true);
                    pair.drain(GO, go -> self.send(3 - self.index(), NUMBER, 1));
                }
            });
            assertThat(seen).containsExactlyInAnyOrder(0, 1);
        });
    }

    @Test
    void aHandlerThatThrowsIsTheCauseOfTheFailure() {
        assertThat(failureOf(5, self -> {
                    self.send((self.index() + 1) % 5, NUMBER, 0);
                    self.drain(NUMBER, token -> {
                        if (self.index() == 3 && token.value() > 5) {
                            throw new IOException("no more");
                        }
                        self.send((self.index() + 1) % 5, NUMBER, token.value() + 1);
                    });
                }))
                .hasMessageContaining("member 3")
                .cause()
                .isInstanceOf(IOException.class);
    }

    @Test
    void theOthersDoNotWaitForAMemberThatHasLeftOrNeverComes() {
        run(4, self -> {
            self.send(self.index(), NUMBER, self.index());
            assertThatThrownBy(() -> self.drain(NUMBER, message -> {
                        if (message.value() == 2) {
                            throw new IOException("no more");
                        }
                    }))
                    .isInstanceOf(self.index() == 2 ? IOException.class : PeerFailedException.class);
            self.poll(NUMBER, Duration.ZERO);
            self.barrier();
        });
        assertThat(failureOf(4, self -> {
                    if (self.index() != 3) {
                        self.drain(NUMBER, message -> {});
                    }
                }))
                .hasMessageContainingAll("drain #1", "member 3");
    }

    @Test
    void anotherCollectiveInItsPlaceFailsTheCollection() {
        assertThat(failureOf(4, self -> {
                    if (self.index() == 1) {
                        self.barrier();
                    } else {
                        self.drain(NUMBER, message -> {});
                    }
                }))
                .cause()
                .isInstanceOf(CollectiveMismatchException.class)
                .hasMessageContainingAll("drain", "barrier");
    }

    @Test
    void aStopEndsADrainThatWouldNeverEnd() {
        ChareProxy main = tempo.proxy();
        ArrayProxy members = tempo.array(3, self -> {
            self.send(self.index(), NUMBER, 0);
            self.drain(NUMBER, token -> {
                if (token.value() == 9 && self.index() == 0) {
                    self.send(main, GO, true);
                }
                self.declareWork(Duration.ofNanos(100_000));
                self.send((self.index() + 1) % 3, NUMBER, token.value() + 1);
            });
        });
        tempo.receive(GO);
        tempo.stop(members);
        assertThat(tempo.join(members, Duration.ofSeconds(20))).isTrue();
    }

    @Test
    @FewSeeds(oneIn = 10)
    void aDeadlockReportSaysWhoHasNotEntered() {
        ArrayProxy members = tempo.array(ArraySpec.of(4).named("grid"), self -> {
            if (self.index() == 3) {
                self.receive(NUMBER.lowestKey());
            }
            self.drain(NUMBER, message -> {});
        });
        assertThatThrownBy(() -> tempo.join(members))
                .isInstanceOf(DeadlockException.class)
                .hasMessageContainingAll(
                        "grid[0-2] wait at DrainTest.java",
                        "in drain #1, which grid[3] has not entered",
                        "\"number\" (lowest key)");
    }

    private static int weight(int from, int to) {
        return 1 + (from * 17 + to * 5) % 23;
    }

    private static int[] successors(int vertex) {
        return new int[] {(vertex + 1) % 40, (7 * vertex + 3) % 40, vertex * vertex % 40};
    }

    @Test
    void withLowestKeyItFindsTheShortestPathsThatBellmanAndFordDo() {
        long[] expected = new long[40];
        Arrays.fill(expected, 1, 40, Integer.MAX_VALUE);
        for (int pass = 0; pass < 40 * 40; pass++) {
            int from = pass % 40;
            for (int to : successors(from)) {
                expected[to] = Math.min(expected[to], expected[from] + weight(from, to));
            }
        }
        for (int size : new int[] {1, 4}) {
            run(size, self -> {
                long[] distances = new long[40];
                Arrays.fill(distances, Integer.MAX_VALUE);
                if (self.index() == 0) {
                    self.send(0, NUMBER.at(0), 0);
                }
                self.drain(NUMBER.lowestKey(), visit -> {
                    int from = visit.value();
                    long distance = visit.tag().key().orElseThrow();
                    if (distance < distances[from]) {
                        // Alone, this is Dijkstra's algorithm, which settles each vertex at its first visit.
                        assertThat(size > 1 || distances[from] == Integer.MAX_VALUE)
                                .isTrue();
                        distances[from] = distance;
                        for (int to : successors(from)) {
                            self.send(to % size, NUMBER.at(distance + weight(from, to)), to);
                        }
                    }
                });
                assertThat(self.allreduce(distances, Op.min())).isEqualTo(expected);
            });
        }
    }

    @Test
    void lowestKeyOrdersEveryCallThatTakesAMatch() throws Exception {
        ChareProxy main = tempo.proxy();
        ChareProxy sender = tempo.spawn(far, self -> {
            int[] keys = {7, 3, -2, 5, 3, 9};
            for (int at = 0; at < keys.length; at++) {
                self.send(main, ARRAY.at(keys[at]), new int[] {keys[at], at});
            }
            self.send(main, TEXT, "last");
            // A match is a value like any other.
            self.send(main, Tag.<Match<int[]>>of("match"), ARRAY.lowestKey().from(self.proxy()));
        });
        Match<int[]> lowest = tempo.receive(Tag.<Match<int[]>>of("match"));
        tempo.join(sender);
        int[] into = new int[2];
        List<Object> selected = new ArrayList<>();

        assertThat(tempo.probe(lowest)).isTrue();
        assertThat(tempo.receive(lowest)[0]).isEqualTo(-2);
        tempo.receiveInto(lowest, into);
        assertThat(into).containsExactly(3, 1);
        assertThat(tempo.poll(lowest, Duration.ZERO).orElseThrow().value()).containsExactly(3, 4);
        tempo.select()
                .on(TEXT, message -> selected.add(message.value()))
                .on(lowest, message -> selected.add(message.value()[0]))
                .on(ARRAY.at(7), message -> selected.add("out of turn"))
                .until(() -> selected.size() == 4);
        assertThat(selected).containsExactly(5, 7, 9, "last");
        assertThatThrownBy(() -> tempo.receive(lowest)).isInstanceOf(PeerFailedException.class);
    }
}
