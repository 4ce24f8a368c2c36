package io.tempo.cli.report.analysis;

import static io.tempo.cli.report.analysis.SleepsOnPath.SLEEPING;
import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.cli.report.trace.Table;
import org.junit.jupiter.api.Test;

/** A row is a lane, a start, a duration and, in a path, a kind. */
class SleepsOnPathTest {
    private static final int CORE = 1;
    private static final int OTHER = 3;

    @Test
    void onlySleepsOfTheSegmentsOwnLaneAreCutOutOfIt() {
        Table path = new Table(4);
        path.add(1, 10, 40, OTHER);
        path.add(1, 50, 10, CORE);
        path.add(0, 60, 10, OTHER);
        Table sleeps = new Table(3);
        sleeps.add(0, 0, 60);
        sleeps.add(1, 0, 15);
        sleeps.add(1, 20, 5);
        sleeps.add(1, 40, 20);
        sleeps.add(2, 0, 100);

        Table expected = new Table(4);
        expected.add(1, 10, 5, SLEEPING);
        expected.add(1, 15, 5, OTHER);
        expected.add(1, 20, 5, SLEEPING);
        expected.add(1, 25, 15, OTHER);
        expected.add(1, 40, 10, SLEEPING);
        expected.add(1, 50, 10, CORE);
        expected.add(0, 60, 10, OTHER);
        assertThat(SleepsOnPath.split(path, sleeps).pack()).isEqualTo(expected.pack());
    }
}
