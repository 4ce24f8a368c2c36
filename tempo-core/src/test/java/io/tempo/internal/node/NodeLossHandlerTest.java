package io.tempo.internal.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigUtil;
import io.tempo.PeerFailedException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeLossHandlerTest {
    @AutoClose
    private ManualCluster cluster;

    private List<Shutdown> shutdowns;

    private void buildNodes(String... settings) {
        cluster = new ManualCluster(3, settings);
        shutdowns = cluster.onEach(NodeLossHandlerTest::installHandler);
    }

    private static Shutdown installHandler(NodeParts node) {
        FlowControl flowControl = new FlowControl(node.context, node.rpc, node.chares.unreadBytes());
        MessageLogs logs = new MessageLogs(node.context, node.network, node.rpc, node.directory, null);
        NodeLossHandler.Recovery none = new NodeLossHandler.Recovery() {
            @Override
            public boolean begin() {
                return false;
            }

            @Override
            public void onRemoved(int lost, String reason) {
                throw new AssertionError("The job went on after " + reason);
            }
        };
        Shutdown shutdown = new Shutdown(node.chares, node.network, node.directory, () -> {});
        node.onNodeLost(new NodeLossHandler(
                node.chares,
                node.network,
                node.membership,
                node.directory,
                node.lostNodes,
                logs,
                none,
                flowControl,
                shutdown)::onNodeLost);
        return shutdown;
    }

    private static String checkpointsIn(Path directory) {
        return "tempo.checkpoint.directory = " + ConfigUtil.quoteString(directory.toString());
    }

    @Test
    void withoutCheckpointsALossThatOneWorkerFindsFailsTheJobAndEndsItsWaits() {
        buildNodes();
        LocalChare main = cluster.newMain();
        BlockingCall<?> wait = cluster.call(() -> main.await(new Signal<Boolean>(), () -> "for a result"));
        cluster.lose(2, new int[] {1});
        assertThat(wait.thrown()).isInstanceOf(PeerFailedException.class).hasMessageContaining("node 2 is lost");
        assertThat(cluster.node(1).job.hasFailed()).isTrue();
    }

    @Test
    void withCheckpointsAWorkerGoesOnUntilNodeZeroHasDecided(@TempDir Path directory) {
        buildNodes(checkpointsIn(directory));
        cluster.hold(1, 0);
        cluster.lose(2, new int[] {1});
        assertThat(cluster.node(1).membership.live()).containsExactly(0, 1);
        assertThat(cluster.node(1).job.hasFailed()).isFalse();

        // No stepped array runs, so there is nothing to recover.
        cluster.release(1, 0);
        assertThat(cluster.node(0).membership.live()).containsExactly(0, 1);
        assertThat(cluster.node(1).job.hasFailed()).isTrue();
    }

    @Test
    void aChareOnTheLostNodeNeverSeemsToHaveEndedCleanlyAndItsSiblingsFail(@TempDir Path directory) {
        buildNodes(checkpointsIn(directory));
        CollectionRef array = cluster.newArray(1);
        Signal<Outcome> ending = cluster.node(1).deathWatch.ending(cluster.newChare(2).ref);
        cluster.hold(1, 0);
        cluster.lose(2, new int[] {1});
        assertThat(ending.value().failure().summary).contains("node 2 is lost");
        assertThat(cluster.member(array, 1).set.failure().culprit).isEqualTo(array.at(2));
    }

    @Test
    void aWorkerThatLosesNodeZeroStopsItsCharesAndEnds(@TempDir Path directory) {
        buildNodes(checkpointsIn(directory));
        LocalChare chare = cluster.newChare(1);
        BlockingCall<Boolean> serving = cluster.call(shutdowns.get(1)::serve);
        cluster.lose(0);
        assertThat(serving.result()).isFalse();
        assertThat(chare.isStopped()).isTrue();
    }
}
