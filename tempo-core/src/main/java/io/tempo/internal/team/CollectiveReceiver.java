package io.tempo.internal.team;

import io.tempo.internal.address.Id;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.PacketHandler;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.link.Oversized;
import org.jspecify.annotations.Nullable;

/** Puts what other nodes send for a collective call into that call's mailbox. */
public final class CollectiveReceiver implements PacketHandler {
    private final CollectivePackets packets;
    private final Directory directory;

    private CollectiveReceiver(CollectivePackets packets, Directory directory) {
        this.packets = packets;
        this.directory = directory;
    }

    public static void register(CollectivePackets packets, Network network, Rpc rpc, Directory directory) {
        CollectiveReceiver receiver = new CollectiveReceiver(packets, directory);
        network.onPacket(PacketType.COLLECTIVE_STEP, receiver);
        rpc.on(
                CollectiveMessage.Abandon.class,
                abandon -> receiver.deliver(
                        abandon.absent().id(), abandon.absent().context(), abandon.callNumber(), abandon));
    }

    @Override
    public void handle(int peer, byte[][] parts, @Nullable Object array) {
        CollectivePackets.Packet packet = packets.decode(parts, array);
        deliver(packet.collection(), packet.context(), packet.callNumber(), packet.step());
    }

    @Override
    public void offer(byte[][] parts, IncomingArray array) {
        CollectivePackets.Packet packet = packets.decode(parts, null);
        ChareSet set = directory.find(packet.collection());
        if (set != null) {
            CollectiveState.of(set)
                    .offer(
                            new CollectiveState.StepKey(
                                    packet.context(),
                                    packet.callNumber(),
                                    packet.step().rank(),
                                    packet.step().number()),
                            array);
        }
    }

    @Override
    public boolean handleOversized(byte[][] parts, Oversized dropped) {
        CollectivePackets.Packet packet = packets.decode(parts, null);
        deliver(packet.collection(), packet.context(), packet.callNumber(), new CollectiveMessage.Dropped(dropped));
        return true;
    }

    private void deliver(Id collection, long context, long callNumber, CollectiveMessage message) {
        directory.ifLive(collection, set -> CollectiveState.of(set).deliver(context, callNumber, message));
    }
}
