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

    @Test
    void aDiagonalNeighbourStopsAtEitherEdge() {
        Grid grid = Grid.of(3, 4).wrapped(1);
        assertThat(grid.neighbourAt(5, -1, 1)).hasValue(2);
        assertThat(grid.neighbourAt(4, 1, -1)).hasValue(11);
        assertThat(grid.neighbourAt(1, -1, 1)).isEmpty();
        assertThat(Grid.of(3, 4).neighbourAt(4, 1, -1)).isEmpty();
        assertThatThrownBy(() -> grid.neighbourAt(0, 1)).hasMessageContaining("takes 2 numbers of steps, but got 1");
        assertThatThrownBy(() -> grid.neighbourAt(12, 0, 0)).hasMessageContaining("index 12");
    }

    @Test
    void theNeighboursAreThePlacesThatTouchEachOnce() {
        assertThat(Grid.of(3, 4).neighbours(5)).containsExactly(0, 1, 2, 4, 6, 8, 9, 10);
        assertThat(Grid.of(3, 4).neighbours(0)).containsExactly(1, 4, 5);
        assertThat(Grid.of(3, 4).wrapped().neighbours(0)).containsExactly(1, 3, 4, 5, 7, 8, 9, 11);
        assertThat(Grid.of(2, 1).wrapped().neighbours(0)).containsExactly(1);
        assertThat(Grid.of(3, 3, 3).neighbours(13)).hasSize(26);
        assertThatThrownBy(() -> Grid.of(2).neighbours(2)).hasMessageContaining("index 2");
    }
}
