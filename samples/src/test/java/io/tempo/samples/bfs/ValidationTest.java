package io.tempo.samples.bfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tempo.samples.support.Block;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest {
    /** The square 0-1-2-3, and vertex 4 alone. */
    private static final Graph SQUARE =
            new Graph(5, 1, List.of(new int[] {0, 1, 1, 2, 2, 3, 3, 0}, new int[] {1, 0, 2, 1, 3, 2, 0, 3}));

    @Test
    void acceptsEitherBreadthFirstTree() {
        assertThat(Validation.faultOf(SQUARE, 0, new int[] {0, 0, 1, 0, -1})).isEmpty();
        assertThat(Validation.faultOf(SQUARE, 0, new int[] {0, 0, 3, 0, -1})).isEmpty();
        assertThat(Validation.edgesTraversed(SQUARE, new int[] {0, 0, 3, 0, -1}))
                .isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 0 1 0 -1  | not its own parent
            0 2 1 0 -1  | do not lead to the root
            0 0 -1 0 -1 | only one end
            0 0 1 2 -1  | skips a level
            0 0 0 0 -1  | no edge from 2
            0 0 1 0 0   | no edge from 4
            """)
    void namesTheRuleThatATreeBreaks(String parents, String fault) {
        int[] tree =
                Arrays.stream(parents.split(" ")).mapToInt(Integer::parseInt).toArray();
        assertThat(Validation.faultOf(SQUARE, 0, tree).orElseThrow()).contains(fault);
    }

    /** Each edge comes in both directions, so the two mixed quadrants have the mean of B and C. */
    @Test
    void theGeneratorFillsTheQuadrantsAsGraph500Says() {
        Kronecker generator = new Kronecker(12);
        double[] shares = new double[4];
        int half = generator.vertices() / 2;
        generator.generate(
                new Block(0, generator.edges()),
                IntStream.range(0, generator.vertices()).toArray(),
                (row, column) -> shares[2 * (row / half) + column / half] += 0.5 / generator.edges());
        assertThat(shares).containsExactly(new double[] {0.57, 0.19, 0.19, 0.05}, within(0.01));
        assertThat(Arrays.stream(generator.labels()).distinct().count()).isEqualTo(generator.vertices());
    }
}
