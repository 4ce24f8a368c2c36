package io.tempo.internal.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.Placement;
import io.tempo.internal.balance.LoadSummary;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.settings.StepSettings;
import io.tempo.internal.steps.StepLoop;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MigrationPlannerTest {
    private static final long PERIOD_NANOS = 1000;
    private static final long NEVER = Long.MAX_VALUE;
    private static final Placement BLOCKS = new Placement.Blocks(6, 3);

    private static MigrationPlanner planner(Placement initial, int... cores) {
        StepSettings settings = new StepSettings(
                null, 0, Duration.ZERO, StepSettings.OnChangedSend.AUTO, Duration.ofNanos(PERIOD_NANOS), 0.1);
        MigrationPlanner planner = new MigrationPlanner(settings, new UserLog(false), initial);
        planner.setCores(cores);
        planner.onPlaced(initial, 0);
        return planner;
    }

    private static StepLoop.Report requesting(Map<Integer, Integer> wishes) {
        return new StepLoop.Report(1, false, LoadSummary.NONE, wishes);
    }

    @Test
    void theWishesFromAllNodesMoveJustThoseMembers() {
        Placement moved = planner(BLOCKS, 1, 1, 1)
                .requestedMove(BLOCKS, requesting(Map.of(0, 2, 3, 0)))
                .orElseThrow()
                .placement();
        assertThat(IntStream.range(0, 6).map(moved)).containsExactly(2, 0, 1, 0, 2, 2);
    }

    @Test
    void aWishForALostNodeOrForTheMembersOwnMovesNobody() {
        assertThat(planner(BLOCKS, 1, 1, 0).requestedMove(BLOCKS, requesting(Map.of(0, 2, 3, 1))))
                .isEmpty();
    }

    @Test
    void aWishEndsTheBalancingForGood() {
        MigrationPlanner planner = planner(BLOCKS, 1, 1, 1);
        planner.onPlaced(
                planner.requestedMove(BLOCKS, requesting(Map.of(0, 2)))
                        .orElseThrow()
                        .placement(),
                0);
        assertThat(planner.nanosUntilDue()).isEqualTo(NEVER);
    }

    @Test
    void onlyAnArrayThatWinitialInBlocksAndHasSeveralLiveNodesIsBalanced() {
        assertThat(planner(BLOCKS, 1, 1, 0).nanosUntilDue()).isEqualTo(PERIOD_NANOS);
        assertThat(planner(BLOCKS, 4, 0, 0).nanosUntilDue()).isEqualTo(NEVER);
        assertThat(planner(new Placement.RoundRobin(6, 3), 1, 1, 1).nanosUntilDue())
                .isEqualTo(NEVER);
    }

    @Test
    void aMeasurementLastsAtLeastAsLongAsTheLastMoveTook() {
        MigrationPlanner planner = planner(BLOCKS, 1, 1, 1);
        planner.onPlaced(BLOCKS, 5 * PERIOD_NANOS);
        assertThat(planner.nanosUntilDue()).isEqualTo(5 * PERIOD_NANOS);
    }
}
