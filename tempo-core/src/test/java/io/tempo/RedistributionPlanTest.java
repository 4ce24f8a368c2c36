package io.tempo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RedistributionPlanTest {
    @Test
    void thePiecesOfFiveBillionElementsTileBothLayouts() {
        long length = 5_000_000_000L;
        for (Layout to : List.of(
                Layout.block(length, 7),
                Layout.blockCyclic(length, 7, 99_999_999),
                Layout.counts(0, length - 1, 0, 0, 1, 0, 0))) {
            Redistribution plan = Redistribution.plan(Layout.block(length, 3), to);
            long end = 0;
            long[] given = new long[3];
            long[] got = new long[7];
            for (Redistribution.Piece piece : plan.pieces().toList()) {
                assertThat(piece.length()).isPositive();
                assertThat(List.of(piece.globalOffset(), piece.oldOffset(), piece.newOffset()))
                        .containsExactly(end, given[piece.oldOwner()], got[piece.newOwner()]);
                end += piece.length();
                given[piece.oldOwner()] += piece.length();
                got[piece.newOwner()] += piece.length();
            }
            assertThat(end).isEqualTo(length);
            assertThat(given).containsExactly(1_666_666_667L, 1_666_666_667L, 1_666_666_666L);
            for (int owner = 0; owner < 7; owner++) {
                int own = owner;
                assertThat(got[owner]).isEqualTo(to.count(owner));
                assertThat(plan.piecesTo(owner))
                        .isEqualTo(plan.pieces()
                                .filter(piece -> piece.newOwner() == own)
                                .toList());
            }
        }
    }

    @Test
    void aBlockCyclicLayoutDealsBlocksInTurn() {
        Layout layout = Layout.blockCyclic(11, 3, 2);
        assertThat(LongStream.range(0, 11).mapToInt(layout::ownerOf)).containsExactly(0, 0, 1, 1, 2, 2, 0, 0, 1, 1, 2);
        assertThat(LongStream.range(0, layout.count(2)).map(offset -> layout.globalOffset(2, offset)))
                .containsExactly(4L, 5L, 10L);
    }

    @Test
    void layoutsOfDifferentLengthsAreRefusedByName() {
        assertThatThrownBy(() -> Redistribution.plan(Layout.block(10, 2), Layout.counts(5, 6)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("block(length 10", "counts(length 11");
        assertThatThrownBy(() -> Layout.counts(1, -1)).hasMessageContaining("owner 1");
    }
}
