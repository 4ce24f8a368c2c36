package io.tempo.internal.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.spi.Scheduler;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NodeContextTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    private final NodeContext node = cluster.node(0).context;

    @Test
    void aDeadlineCountsFromNowAndANegativeTimeoutCountsAsZero() {
        cluster.advance(Duration.ofNanos(100));
        assertThat(node.deadlineAfter(Duration.ofNanos(20))).isEqualTo(120);
        assertThat(node.deadlineAfter(Duration.ofDays(-1))).isEqualTo(100);
    }

    @Test
    void theLongestTimeoutNeitherOverflowsNorBecomesAWaitWithoutDeadline() {
        cluster.advance(Duration.ofSeconds(1));
        assertThat(node.deadlineAfter(Duration.ofSeconds(Long.MAX_VALUE))).isEqualTo(Scheduler.NO_DEADLINE - 1);
    }

    @Test
    void onlyTheJobsOwnNodesAreAccepted() {
        assertThat(node.checkNode(1)).isEqualTo(1);
        assertThatThrownBy(() -> node.checkNode(2)).hasMessageContaining("nodes are 0 to 1");
        assertThatThrownBy(() -> node.checkNode(-1)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aProxyOfAnotherJobIsRefused() {
        ChareRef own = cluster.nextAddress(1);
        ChareRef foreign = new ChareRef(new Id(ManualCluster.JOB + 1, 0, 0, Id.Kind.CHARE, ""), 0, 0, 1);
        assertThat(node.resolve(own)).isEqualTo(own);
        assertThatThrownBy(() -> node.resolve(foreign)).hasMessageContaining("no chare of this job");
    }
}
