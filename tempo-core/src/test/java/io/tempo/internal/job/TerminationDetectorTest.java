package io.tempo.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.ManualCluster;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TerminationDetectorTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final TerminationDetector first = cluster.node(1).termination;
    private final TerminationDetector second = cluster.node(2).termination;

    /** Starts the wait while node 1 is busy. Nodes 0 and 2 have then answered that they are idle. */
    private BlockingCall<?> awaitAllWhileFirstIsBusy() {
        first.countStart();
        LocalChare main = cluster.newMain();
        return cluster.start(() -> cluster.node(0).termination.awaitAll(main));
    }

    private static void receiveCreation(TerminationDetector host, int creator) {
        host.countStart();
        host.countCreationReceived(creator);
    }

    @Test
    void theWaitEndsWithTheLastCreationOnAnyNode() {
        BlockingCall<?> wait = awaitAllWhileFirstIsBusy();
        first.countStart();
        first.countEnd();
        cluster.settle();
        assertThat(wait.isWaiting()).isTrue();
        first.countEnd();
        cluster.settle();
        assertThat(wait.hasReturned()).isTrue();
    }

    @Test
    void aCreationInFlightKeepsTheWaitOpenThoughEveryNodeIsIdle() {
        BlockingCall<?> wait = awaitAllWhileFirstIsBusy();
        first.countCreationsSent(new int[] {2});
        first.countEnd();
        // The detector asks again and again, so the cluster would never settle.
        for (int round = 0; round < 20; round++) {
            cluster.deliverOnce();
        }
        assertThat(wait.isWaiting()).isTrue();

        receiveCreation(second, 1);
        second.countEnd();
        cluster.settle();
        assertThat(wait.hasReturned()).isTrue();
    }

    @Test
    void aRoundWhoseCountsMatchByChanceDoesNotEndTheWait() {
        BlockingCall<?> wait = awaitAllWhileFirstIsBusy();
        first.countCreationsSent(new int[] {2});
        receiveCreation(second, 1);
        second.countCreationsSent(new int[] {1});
        receiveCreation(first, 2);
        first.countEnd();
        first.countEnd();
        cluster.settle();
        assertThat(wait.isWaiting()).isTrue();

        second.countEnd();
        cluster.settle();
        assertThat(wait.hasReturned()).isTrue();
    }

    @Test
    void aCreationThatWasSentToALostNodeIsNotWaitedFor() {
        BlockingCall<?> wait = awaitAllWhileFirstIsBusy();
        second.countCreationsSent(new int[] {1});
        cluster.lose(1);
        assertThat(wait.hasReturned()).isTrue();
    }
}
