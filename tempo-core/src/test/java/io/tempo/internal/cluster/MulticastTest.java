package io.tempo.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** From node 0, the tree is a chain through the nodes 1, 2 and 3. */
class MulticastTest {
    private static final int[] ALL = {0, 1, 2, 3};

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(4, "tempo.tree-fan-out = 1");

    private final NodeParts origin = cluster.node(0);
    private final List<List<String>> heard = cluster.onEach(node -> {
        List<String> texts = new ArrayList<>();
        node.rpc.on(Note.class, note -> texts.add(note.text));
        return texts;
    });

    private record Note(String text, boolean isUrgent) implements ControlMessage {
        Note(String text) {
            this(text, false);
        }
    }

    @Test
    void aDirectMessageWaitsForAnEarlierMulticast() {
        cluster.hold(1, 2);
        origin.rpc.tellOthers(new Note("to all"));
        origin.rpc.tell(3, new Note("direct"));
        Signal<Boolean> drained = origin.network.drained();
        cluster.settle();
        assertThat(heard.get(3)).isEmpty();
        assertThat(drained.hasFired()).isFalse();

        cluster.release(1, 2);
        assertThat(heard.get(3)).containsExactly("to all", "direct");
        assertThat(drained.hasFired()).isTrue();
    }

    @Test
    void aMulticastWaitsForAnEarlierDirectMessageOnlyWhereThatGoes() {
        cluster.hold(0, 2);
        origin.rpc.tell(2, new Note("direct"));
        origin.rpc.tellOthers(new Note("to all"));
        cluster.settle();
        assertThat(heard.get(2)).isEmpty();
        assertThat(heard.get(3)).containsExactly("to all");

        cluster.release(0, 2);
        assertThat(heard.get(2)).containsExactly("direct", "to all");
    }

    @Test
    void multicastsKeepTheirOrderOnDifferentTrees() {
        cluster.hold(0, 1);
        origin.rpc.tellOthers(new Note("first"));
        origin.rpc.tellOthers(new int[] {2, 3}, new Note("second"));
        cluster.settle();
        cluster.release(0, 1);
        assertThat(heard.get(3)).containsExactly("first", "second");
    }

    @Test
    void theNodesAroundALostOneGetEachMessageOnceAndTheCountsAgree() {
        cluster.hold(2, 3);
        origin.rpc.tellOthers(new Note("to all"));
        origin.rpc.tell(3, new Note("direct"));
        cluster.settle();
        cluster.lose(2);

        assertThat(heard.get(1)).containsExactly("to all");
        assertThat(heard.get(3)).containsExactly("to all", "direct");
        assertThat(origin.network.packetsSent()).isEqualTo(3);
        assertThat(cluster.node(1).network.packetsReceived()).isEqualTo(1);
        assertThat(cluster.node(3).network.packetsReceived()).isEqualTo(2);
        assertThat(origin.network.multicastsDelivered().hasFired()).isTrue();
    }

    @Test
    void whatWaitsForAMulticastOfALostNodeIsDropped() {
        cluster.hold(2, 3);
        cluster.node(1).rpc.tellOthers(new Note("to all"));
        cluster.node(1).rpc.tell(3, new Note("direct"));
        cluster.settle();
        cluster.lose(1);
        cluster.release(2, 3);
        assertThat(heard.get(3)).isEmpty();
    }

    @Test
    void anUrgentMessageOvertakesAMulticastAndIsOvertakenByNone() {
        cluster.hold(1, 2);
        cluster.hold(0, 2);
        origin.rpc.tellOthers(new Note("first"));
        origin.rpc.tellOthers(new Note("urgent", true));
        origin.rpc.tellOthers(new Note("last"));
        cluster.settle();
        assertThat(heard.get(3)).containsExactly("urgent");

        cluster.release(1, 2);
        assertThat(heard.get(2)).containsExactly("first");
        cluster.release(0, 2);
        assertThat(heard.get(2)).containsExactly("first", "urgent", "last");
    }

    @Test
    void aFailedJobReachesItsNodesPastOneThatIsSilent() {
        cluster.hold(1, 2);
        origin.rpc.tellOthers(new Note("before"));
        origin.rpc.stopRelaying();
        origin.rpc.tellOthers(new Note("after"));
        cluster.settle();
        assertThat(heard.subList(1, 4)).containsOnly(List.of("before", "after"));
    }

    @Test
    void aSenderWaitsWhileAWindowOfMulticastsIsUnconfirmed() {
        LocalChare sender = cluster.newInbox(0);
        cluster.hold(2, 3);
        origin.rpc.tellOthers(new Note("x".repeat(Multicast.WINDOW_BYTES)));
        assertWaitsForTheRelease(cluster.start(() -> origin.network.awaitRoom(sender, ALL)));
    }

    @Test
    void aSenderWaitsWhileItsPeerHoldsAWindowBehindAFence() {
        LocalChare sender = cluster.newInbox(0);
        cluster.hold(2, 3);
        origin.rpc.tellOthers(new Note("to all"));
        origin.rpc.tell(3, new Note("x".repeat(Multicast.WINDOW_BYTES)));
        cluster.settle();
        assertWaitsForTheRelease(cluster.start(() -> origin.network.awaitRoom(sender, 3)));
    }

    private void assertWaitsForTheRelease(BlockingCall<?> call) {
        assertThat(call.isWaiting()).isTrue();
        cluster.release(2, 3);
        assertThat(call.hasReturned()).isTrue();
    }
}
