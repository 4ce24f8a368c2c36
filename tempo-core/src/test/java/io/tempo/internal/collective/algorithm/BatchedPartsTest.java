package io.tempo.internal.collective.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class BatchedPartsTest {
    @Test
    void splittingGivesBackTheListsThatWereJoinedIncludingEmptyOnes() {
        byte[][][] lists = {{}, {{1, 2}, {}}, {}, {{3}}, {}};

        List<byte[][]> split = BatchedParts.split(BatchedParts.join(List.of(lists)));

        assertThat(split.toArray(new byte[0][][])).isDeepEqualTo(lists);
    }
}
