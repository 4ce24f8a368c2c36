package io.tempo.internal.collective.base;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.internal.settings.Algorithm;
import io.tempo.internal.settings.Settings;
import org.junit.jupiter.api.Test;

class AlgorithmTableTest {
    private static AlgorithmTable forcing(String settings) {
        return new AlgorithmTable(Settings.load(
                ConfigFactory.parseString("tempo.collectives {" + settings + "}"),
                AlgorithmTableTest.class.getClassLoader()));
    }

    @Test
    void theTablePipelinesOnlyLongValues() {
        AlgorithmTable table = forcing("");
        assertThat(table.bcast(64, 1000)).isEqualTo(Algorithm.BINOMIAL);
        assertThat(table.bcast(8, 64 << 20)).isEqualTo(Algorithm.CHAIN);
        assertThat(table.bcast(1024, 4 << 20)).isEqualTo(Algorithm.BINARY_TREE);
        assertThat(table.segmentBytes(64, 1 << 20, 1)).isLessThan(table.segmentBytes(4, 64 << 20, 1));
    }

    @Test
    void aReduceScatterIsHalvedOnlyIfAllNodesKnowThatItIsShort() {
        AlgorithmTable table = forcing("");
        assertThat(table.reduceScatter(1024, 1024 * 64 * Double.BYTES)).isEqualTo(Algorithm.RECURSIVE_HALVING);
        assertThat(table.reduceScatter(1024, -1)).isEqualTo(Algorithm.BRUCK);
        assertThat(table.reduceScatter(1024, 64 << 20)).isEqualTo(Algorithm.PAIRWISE);
        assertThat(table.reduceScatter(4, 32)).isEqualTo(Algorithm.PAIRWISE);
    }

    @Test
    void aForcedAlgorithmWinsOverTheCheapest() {
        assertThat(forcing("").gather(2)).isEqualTo(Algorithm.DIRECT);
        assertThat(forcing("gather = binomial").gather(2)).isEqualTo(Algorithm.BINOMIAL);
        assertThat(forcing("bcast = chain").bcast(64, 8)).isEqualTo(Algorithm.CHAIN);
    }
}
