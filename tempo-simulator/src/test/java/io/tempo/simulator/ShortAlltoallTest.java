package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Body;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Slice;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The calls in which every member has a short value for every other, on enough nodes that these are relayed. */
class ShortAlltoallTest {
    private static final int NODES = 35;
    private static final int ROUNDS = 6;

    @TempDir
    private Path folder;

    static Stream<Named<Body<Member>>> calls() {
        return Stream.of(
                Named.of("alltoall", ShortAlltoallTest::alltoall),
                Named.of("alltoallInto", ShortAlltoallTest::alltoallInto),
                Named.of("reduceScatter with a built-in operator", self -> reduceScatter(self, Op.sum())),
                Named.of("reduceScatter with a lambda", self -> reduceScatter(self, Integer::sum)));
    }

    private static <T> List<T> forEach(Member self, IntFunction<T> value) {
        return IntStream.range(0, self.size()).mapToObj(value).toList();
    }

    private static void alltoall(Member self) {
        assertThat(self.alltoall(forEach(self, to -> 1000 * self.index() + to)))
                .isEqualTo(forEach(self, from -> 1000 * from + self.index()));
    }

    private static void alltoallInto(Member self) {
        int[] source = IntStream.range(0, self.size())
                .map(to -> 1000 * self.index() + to)
                .toArray();
        int[] target = new int[self.size()];
        self.alltoallInto(
                forEach(self, to -> Slice.of(source, to, 1)), forEach(self, from -> Slice.of(target, from, 1)));
        assertThat(IntStream.of(target)).isEqualTo(forEach(self, from -> 1000 * from + self.index()));
    }

    private static void reduceScatter(Member self, Op<Integer> sum) {
        int size = self.size();
        assertThat(self.reduceScatter(forEach(self, to -> self.index() + to), sum))
                .isEqualTo(size * (size - 1) / 2 + size * self.index());
    }

    @ParameterizedTest
    @MethodSource("calls")
    void aNodeSendsAboutOneMessageInEachRound(Body<Member> call) {
        // The check that the calls match can add one, and so can the requests to hear of other members' ends.
        assertThat(LinkTraffic.of(folder, NODES, NODES + 5, call).mostPacketsOfANode())
                .isBetween(ROUNDS - 1L, ROUNDS + 2L);
    }

    @ParameterizedTest
    @MethodSource("calls")
    void theLossOfANodeThatWouldRelayFailsTheCall(Body<Member> call) {
        assertThatThrownBy(() -> {
                    try (Tempo tempo =
                            SimulationTest.start(NODES, "faults = [{ kind = dead-node, node = 7, at = 500ms }]")) {
                        tempo.join(tempo.array(NODES, self -> {
                            self.sleep(Duration.ofSeconds(self.index() == 7 ? 1 : 0));
                            call.run(self);
                        }));
                    }
                })
                .hasMessageContaining("node 7");
    }

    @Test
    void aRelayedSliceThatDoesNotFitItsLongTargetIsNamed() {
        assertThatThrownBy(() -> {
                    try (Tempo tempo = SimulationTest.start(NODES, "")) {
                        tempo.join(tempo.array(
                                NODES,
                                self -> self.alltoallInto(
                                        forEach(self, to -> Slice.of(new int[1], 0, 1)),
                                        forEach(
                                                self,
                                                from -> Slice.of(
                                                        new int[2000],
                                                        0,
                                                        from == 3 && self.index() == 10 ? 2000 : 1)))));
                    }
                })
                .hasMessageContaining("member 3 sends 1 elements to member 10");
    }
}
