package io.tempo.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NetworkTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final NodeParts sender = cluster.node(0);

    private record Note(boolean isObservation) implements ControlMessage {}

    @BeforeEach
    void registerHandlers() {
        cluster.nodes().forEach(node -> node.rpc.on(Note.class, note -> {}));
    }

    @Test
    void aPacketInFlightCountsAsSentAndNotYetAsReceived() {
        sender.rpc.tell(1, new Note(false));
        assertThat(sender.network.packetsSent()).isEqualTo(1);
        assertThat(cluster.node(1).network.packetsReceived()).isZero();
        cluster.settle();
        assertThat(cluster.node(1).network.packetsReceived()).isEqualTo(1);
    }

    @Test
    void theCountsLeaveOutObservationsAndLostNodes() {
        sender.rpc.tell(1, new Note(true));
        sender.rpc.tell(2, new Note(false));
        cluster.lose(2);
        assertThat(sender.network.packetsSent()).isZero();
        assertThat(cluster.node(1).network.packetsReceived()).isZero();
    }

    @Test
    void theNetworkIsDrainedOnlyWhenEveryPeerHasAcknowledged() {
        cluster.hold(2, 0);
        sender.rpc.tellOthers(new Note(false));
        Signal<Boolean> drained = sender.network.drained();
        cluster.settle();
        assertThat(drained.hasFired()).isFalse();
        cluster.release(2, 0);
        assertThat(drained.hasFired()).isTrue();
    }
}
