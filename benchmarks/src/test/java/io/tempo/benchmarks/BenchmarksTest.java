package io.tempo.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tempo;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs Tempo's side of each benchmark at a tiny size, so that none rots. Each checks its own answers. */
class BenchmarksTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "round-trip",
                "allreduce",
                "allreduce-in-place",
                "bcast-in-place",
                "allgather",
                "allgather-in-place",
                "alltoall",
                "alltoall-into",
                "exchange",
                "send-and-barrier",
                "drain",
                "counted-receives",
                "lowest-key",
                "own-queue",
                "split-into-pairs",
                "round-trip-into",
                "ring",
                "one-way",
                "many-senders",
                "order-round-trip",
                "spawn",
                "last-first",
                "crowd",
                "checkpoint",
                "plain-write",
                "ten-allreduces",
                "cg",
                "cg-serial"
            })
    void givesATime(String work) throws Exception {
        try (Tempo tempo = Tempo.start()) {
            assertThat(TempoWork.measure(tempo, work, 4, 10)).isPositive();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"round-trip", "halo", "stream", "allreduce-in-place", "bcast-in-place", "alltoall"})
    void trafficGivesAnEarlyAndAWarmTime(String work) {
        try (Tempo tempo = Tempo.start()) {
            assertThat(Arrays.stream(TrafficWork.measure(tempo, work, 10)))
                    .hasSize(2)
                    .allMatch(micros -> micros > 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tree", "tree-serial", "loop", "loop-serial", "wide"})
    void stealingGivesATime(String work) throws Exception {
        try (Tempo tempo = Tempo.start()) {
            assertThat(Arrays.stream(StealWork.measure(tempo, work)))
                    .isNotEmpty()
                    .allMatch(micros -> micros > 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"element-call", "actor-call", "element-void", "actor-void", "replies", "one-way"})
    void keyedArraysGiveATime(String work) {
        try (Tempo tempo = Tempo.start()) {
            assertThat(KeyedWork.measure(tempo, work, 10)).isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource({"true, stored", "false, 1"})
    void theShopGivesARateAndAPercentile(boolean isOverHttp, String side) throws Exception {
        assertThat(Arrays.stream(ShopWork.measure(isOverHttp, "sqlite", side)))
                .hasSize(2)
                .allMatch(figure -> figure > 0);
    }

    @Test
    void pekkoGetsAWholeOrderBack() {
        OrderSerializer serializer = new OrderSerializer();
        assertThat(serializer.fromBinaryJava(serializer.toBinary(Order.example()), null))
                .usingRecursiveComparison()
                .isEqualTo(Order.example());
    }

    @Test
    void eachComparisonPicksItsProcesses() {
        Figures own = new Figures(6, 12, 3);
        Figures peer = new Figures(2, 1, 4);
        assertThat(Comparison.MEDIANS.ratio(own, peer)).isEqualTo(3);
        assertThat(Comparison.WORST_OF_TEN.ratio(own, peer)).isEqualTo(6);
        assertThat(Comparison.BEST_OF_PEER.ratio(peer, own)).isEqualTo(2.0 / 3);
        assertThat(Comparison.WORST_OF_TEN.runs(3)).isEqualTo(10);
    }

    @Test
    void figuresShowTheirMedianAndRange() {
        assertThat(new Figures(4, 1, 1234.5, 2)).hasToString("3.0 (1.0 to 1230)");
    }
}
