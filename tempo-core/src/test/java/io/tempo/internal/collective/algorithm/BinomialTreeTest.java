package io.tempo.internal.collective.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BinomialTreeTest {
    @Test
    void everyRankIsReachedOnceInLogarithmicDepthFromAnyRoot() {
        for (int ranks = 1; ranks <= 20; ranks++) {
            for (int root = 0; root < ranks; root++) {
                List<Integer> reached = new ArrayList<>();
                int depth = visit(new BinomialTree(root, ranks, root), reached);

                assertThat(reached)
                        .containsExactlyInAnyOrderElementsOf(
                                IntStream.range(0, ranks).boxed().toList());
                assertThat(1 << depth).isLessThanOrEqualTo(ranks);
            }
        }
    }

    /** Returns the depth of the subtree. */
    private static int visit(BinomialTree tree, List<Integer> reached) {
        int before = reached.size();
        reached.add(tree.rank());
        int depth = 0;
        for (int rank : tree.children()) {
            BinomialTree child = new BinomialTree(rank, tree.ranks(), tree.root());
            assertThat(child.parent()).isEqualTo(tree.rank());
            depth = Math.max(depth, 1 + visit(child, reached));
        }
        assertThat(tree.span()).isEqualTo(reached.size() - before);
        return depth;
    }
}
