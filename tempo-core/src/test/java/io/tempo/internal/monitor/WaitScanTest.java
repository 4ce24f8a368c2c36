package io.tempo.internal.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.actor.Replies;
import io.tempo.internal.actor.ReplyRecorder;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.diagnosis.Stall;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.messaging.Timers;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import io.tempo.spi.Scheduler;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WaitScanTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    private final NodeParts node = cluster.node(0);
    private final Replies replies = new Replies(node.context, node.network, node.rpc, ReplyRecorder.NONE);
    private final Timers timers = new Timers(new FlowControl(node.context, node.rpc, node.chares.unreadBytes()));
    private final LocalChare waiter = cluster.newChare(0);
    private final LocalChare remote = cluster.newChare(1);

    private void join(LocalChare joiner, LocalChare joined, long deadlineNanos) {
        cluster.run(joiner, () -> node.deathWatch.await(joiner, joined.ref, deadlineNanos));
    }

    private List<Stall> scan(boolean isPeriodic) {
        return new WaitScan(0, node.directory, isPeriodic)
                .report(List.of(), replies, timers)
                .stalls();
    }

    @Test
    void aWaitIsReportedWithItsNeedOnceAPeriodicScanHasSeenItBefore() {
        join(waiter, remote, Scheduler.NO_DEADLINE);
        assertThat(scan(false)).isEmpty();
        assertThat(scan(true)).isEmpty();
        List<Stall> stalls = scan(true);
        assertThat(stalls).map(Stall::first).containsExactly(Subject.of(waiter.ref));
        assertThat(stalls).map(Stall::need).containsExactly(Need.endOf(remote.ref));
    }

    @Test
    void aChareThatHasRunBetweenTwoScansIsNotReported() {
        join(waiter, remote, Scheduler.NO_DEADLINE);
        scan(true);
        waiter.strand().wake();
        cluster.settle();
        assertThat(scan(true)).isEmpty();
    }

    @Test
    void aWaitWithATimeoutIsNotReported() {
        join(waiter, remote, 1000);
        scan(true);
        assertThat(scan(true)).isEmpty();
    }

    @Test
    void aWaitForAChareOnTheSameNodeIsReportedOnlyIfThatOneIsStuckToo() {
        LocalChare neighbour = cluster.newChare(0);
        join(waiter, neighbour, Scheduler.NO_DEADLINE);
        scan(true);
        assertThat(scan(true)).isEmpty();

        join(neighbour, waiter, Scheduler.NO_DEADLINE);
        scan(true);
        assertThat(scan(true))
                .map(Stall::first)
                .containsExactlyInAnyOrder(Subject.of(waiter.ref), Subject.of(neighbour.ref));
    }

    @Test
    void membersThatWaitAlikeTakeOneEntry() {
        CollectionRef array = cluster.newArray(10);
        IntStream.range(0, 10).forEach(index -> join(cluster.member(array, index), remote, Scheduler.NO_DEADLINE));
        scan(true);
        assertThat(scan(true)).map(Stall::count).containsExactly(10);
    }
}
