package io.tempo.internal.trace.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class JobEventLogTest {
    private static final Id FIRST = new Id(1, 0, -1, Id.Kind.ARRAY, "");
    private static final Id SECOND = new Id(1, 0, -2, Id.Kind.ARRAY, "");

    private final AtomicLong clock = new AtomicLong();
    private final JobEventLog log = new JobEventLog(clock::incrementAndGet, true);

    @Test
    void manyCheckpointsLeaveRoomForALoss() {
        for (int step = 1; step <= JobEventLog.MOST_OF_A_KIND + 5; step++) {
            log.checkpointSaved(FIRST, step, 1, clock.get());
        }
        log.nodeLost(1, "it died", true);

        assertThat(log.history().dropped()).isEqualTo(5);
        assertThat(log.history().events()).hasSize(JobEventLog.MOST_OF_A_KIND + 1);
        assertThat(log.history().events().getLast().facts()).isEqualTo(new JobEvent.Loss(1, "it died"));
    }

    @Test
    void aRecoveryNamesOnlyTheLossesThatLedToIt() {
        log.nodeLost(1, "before the array was made", true);
        log.started(FIRST, 0, false, clock.incrementAndGet());
        log.nodeLost(2, "while it was joining", false);
        log.nodeLost(3, "", true);
        log.nodeLost(4, "during the recovery", true);
        log.started(FIRST, 10, true, clock.get());
        log.started(SECOND, 20, true, clock.get());
        log.nodeLost(5, "", true);
        log.started(FIRST, 30, true, clock.get());

        assertThat(log.history().events())
                .map(JobEvent::facts)
                .filteredOn(JobEvent.Restart.class::isInstance)
                .containsExactly(
                        new JobEvent.Restart(FIRST, 10, List.of(3, 4)),
                        new JobEvent.Restart(SECOND, 20, List.of(3, 4)),
                        new JobEvent.Restart(FIRST, 30, List.of(5)));
    }

    @Test
    void aMoveOfManyMembersCountsAllAndNamesAFew() {
        Transfers transfers =
                Transfers.ofMembers(new Placement.Blocks(10_000, 10), new Placement.RoundRobin(10_000, 10));

        assertThat(transfers.count()).isEqualTo(9_000);
        assertThat(transfers.routes()).hasSize(32);
        assertThat(transfers.routes().getFirst())
                .isEqualTo(new Transfers.Route(0, 1, 100, List.of("1", "11", "21", "31", "41", "51"), true));
    }
}
