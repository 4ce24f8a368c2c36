package io.tempo.internal.collective.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FoldTest {
    private static final Fold.Combiner BRACKETS = (leftLo, left, right) -> "(" + left + " " + right + ")";

    /** The definition in the Javadoc of Member. */
    private static String serialFold(int lo, int hi) {
        int mid = lo + Integer.highestOneBit(hi - lo - 1);
        return hi - lo == 1 ? "" + lo : "(" + serialFold(lo, mid) + " " + serialFold(mid, hi) + ")";
    }

    @Test
    void theOrderInWhichPartialResultsArriveDoesNotChangeTheAnswer() {
        Random random = new Random(1);
        for (int size = 1; size <= 40; size++) {
            List<Fold> byNode = new ArrayList<>();
            for (int node = 0; node < 4; node++) {
                byNode.add(new Fold(size, BRACKETS));
            }
            for (int index = 0; index < size; index++) {
                byNode.get(random.nextInt(byNode.size())).append(index, index + 1, "" + index);
            }
            Collections.shuffle(byNode, random);

            Fold whole = new Fold(size, BRACKETS);
            byNode.forEach(part -> whole.merge(part.subtrees()));

            assertThat(whole.result()).isEqualTo(serialFold(0, size));
        }
    }

    @Test
    void neighboursThatAreNotSiblingsStayApart() {
        Fold fold = new Fold(4, BRACKETS);
        fold.append(1, 2, "1");
        fold.append(2, 3, "2");

        assertThat(fold.subtrees()).containsExactly(new Fold.Subtree(1, 2, "1"), new Fold.Subtree(2, 3, "2"));
        assertThatThrownBy(fold::result).hasMessageContaining("incomplete");
    }
}
