package io.tempo.internal.team;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.Id;
import io.tempo.internal.collective.base.Call;
import org.junit.jupiter.api.Test;

class CollectivePacketsTest {
    private static final Id ARRAY = new Id(7, 2, 11, Id.Kind.ARRAY, "grid");

    private final CollectivePackets packets = new CollectivePackets(ARRAY.job(), 2);

    private CollectivePackets.Packet sentAndReceived(CollectiveMessage.Step step) {
        CollectivePackets.Header header = new CollectivePackets.Header(ARRAY, 1L << 40, step.rank(), step.call());
        return packets.decode(packets.encode(header, 1L << 35, step.number(), step.lastArrival(), step.parts()), null);
    }

    @Test
    void aPacketKeepsItsAddressItsCallAndItsParts() {
        Call call = new Call("reduce", 3, "sum", "[D", 1000);
        CollectiveMessage.Step step = new CollectiveMessage.Step(
                5, 6, call, new LastArrival(8, 1L << 50), new byte[][] {{1, 2}, {}, {3}}, null);
        CollectivePackets.Packet packet = sentAndReceived(step);
        assertThat(packet.collection()).isEqualTo(ARRAY);
        assertThat(packet.context()).isEqualTo(1L << 40);
        assertThat(packet.callNumber()).isEqualTo(1L << 35);
        assertThat(packet.step()).usingRecursiveComparison().isEqualTo(step);
    }

    @Test
    void aPacketMayHaveLongTextsAndNoParts() {
        Call call = new Call("k".repeat(300), Call.NONE, "o".repeat(300), "t".repeat(300), Call.NONE);
        CollectiveMessage.Step step = new CollectiveMessage.Step(0, -1, call, LastArrival.UNKNOWN, new byte[0][], null);
        assertThat(sentAndReceived(step).step()).usingRecursiveComparison().isEqualTo(step);
    }
}
