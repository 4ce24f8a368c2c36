package io.tempo.pekko.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.spi.Wire;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The inbound side of node 1 of three. */
class InboundTest implements Wire.Listener {
    private final Inbound inbound = new Inbound();
    private final List<String> events = new ArrayList<>();

    @Override
    public void onFrame(int node, byte[] frame) {
        events.add(node + " sent " + frame[0]);
    }

    @Override
    public void onNodeLost(int node, String reason) {
        events.add(node + " lost: " + reason);
    }

    @BeforeEach
    void start() {
        inbound.start(1, 3);
    }

    @Test
    void earlyEventsAreDeliveredInOrderAlthoughTheWireReusesItsArray() {
        byte[] frame = {1};
        inbound.onFrame(2, frame);
        frame[0] = 2;
        inbound.onFrame(2, frame);
        inbound.onNodeLost(2, "silent");
        inbound.listen(this);
        inbound.onFrame(0, new byte[] {3});

        assertThat(events).containsExactly("2 sent 1", "2 sent 2", "2 lost: silent", "0 sent 3");
    }

    @Test
    void aLossIsReportedOnceAndOnlyThatOfNodeZeroMakesAWorkerLeave() {
        inbound.listen(this);
        inbound.onNodeLost(2, "first");
        inbound.onNodeLost(2, "second");
        assertThat(inbound.isLeaving()).isFalse();
        inbound.onNodeLost(0, "third");

        assertThat(inbound.isLeaving()).isTrue();
        assertThat(events).containsExactly("2 lost: first", "0 lost: third");
        assertThat(inbound.firstLoss).isCompletedWithValue("Node 2 is lost: first.");
    }

    @Test
    void aGoodbyeNamesTheFaultThatCausedIt() {
        inbound.listen(this);
        inbound.onGoodbye(2, Fault.FULL_HEAP);
        inbound.onGoodbye(0, null);

        assertThat(events).containsExactly("2 lost: its heap is full", "0 lost: it has left the job");
        assertThat(inbound.isLostWithoutGoodbye(2)).isFalse();
    }

    @Test
    void aNodeThatLeavesKeepsItsFirstFault() {
        inbound.listen(this);
        inbound.leave(Fault.FULL_HEAP);
        inbound.leave(Fault.PEKKO_STOPPED);

        String reason = " lost: node 1 cannot go on, because its heap is full";
        assertThat(events).containsExactly(0 + reason, 2 + reason);
        assertThat(inbound.fault()).isEqualTo(Fault.FULL_HEAP);
    }

    @Test
    void nothingIsDeliveredAfterTheClose() {
        inbound.listen(this);
        inbound.close();
        inbound.onFrame(0, new byte[1]);
        inbound.onNodeLost(0, "gone");

        assertThat(events).isEmpty();
    }
}
