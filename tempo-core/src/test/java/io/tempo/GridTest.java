package io.tempo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class GridTest {
    @Test
    void neighboursStopAtAnEdgeUnlessTheDimensionWraps() {
        Grid grid = Grid.of(2, 3).wrapped(1);
        assertThat(grid.coordinates(5)).containsExactly(1, 2);
        assertThat(grid.index(1, 0)).isEqualTo(3);
        assertThat(grid.neighbour(5, 0, -1)).hasValue(2);
        assertThat(grid.neighbour(5, 0, 1)).isEmpty();
        assertThat(grid.neighbour(5, 1, 1)).hasValue(3);
        assertThat(grid.neighbour(0, 1, -4)).hasValue(2);
        assertThat(grid.wrapped().neighbour(5, 0, 1)).hasValue(2);
    }

    @Test
    void aBalancedGridHasTheMostEvenExtents() {
        assertThat(Grid.balanced(72, 2)).isEqualTo(Grid.of(9, 8));
        assertThat(Grid.balanced(7, 2)).isEqualTo(Grid.of(7, 1));
        assertThat(Grid.balanced(60, 3)).isEqualTo(Grid.of(5, 4, 3));
        assertThat(Grid.balanced(1_000_000, 3)).isEqualTo(Grid.of(100, 100, 100));
    }

    @Test
    void whatIsOutsideTheGridIsRefused() {
        assertThatThrownBy(() -> Grid.of(2, 0)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> Grid.of(1 << 16, 1 << 16)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> Grid.of(2, 3).coordinates(6)).hasMessageContainingAll("index 6", "Grid(2 x 3)");
    }
}
