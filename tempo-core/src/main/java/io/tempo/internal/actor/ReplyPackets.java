package io.tempo.internal.actor;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.PacketHandler;
import io.tempo.internal.cluster.PacketHeader;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.link.Oversized;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a short result to its caller's node without encoding the {@link Reply} around it, which would cost far more. */
final class ReplyPackets implements PacketHandler {
    /** A longer reply goes as a control message, whose fallback reports it if it does not fit into the heap. */
    private static final int MOST_BYTES = 1024;

    private final NodeContext node;
    private final Network network;
    private final Consumer<Reply> receiver;

    ReplyPackets(NodeContext node, Network network, Consumer<Reply> receiver) {
        this.node = node;
        this.network = network;
        this.receiver = receiver;
    }

    /** Returns false, and sends nothing, unless the reply is a short result for another node. */
    boolean trySend(int peer, Reply reply) {
        if (peer == node.index()
                || reply.isFailure()
                || !(reply.packed() instanceof byte[] result)
                || result.length > MOST_BYTES) {
            return false;
        }
        node.headroom().runWithRetries(() -> {
            ByteBuffer header = PacketHeader.begin(PacketType.REPLY, PacketHeader.NOT_SHARED, 0);
            PacketHeader.putId(header, reply.from().id());
            header.putInt(reply.from().index()).putLong(reply.ticket());
            network.send(peer, new byte[][] {PacketHeader.finish(header), result});
        });
        return true;
    }

    @Override
    public void handle(int peer, byte[][] parts, @Nullable Object array) {
        ByteBuffer header = PacketHeader.open(parts);
        ChareRef from =
                new ChareRef(PacketHeader.getId(header, node.job()), header.getInt(), ChareRef.OWN_CONTEXT, peer);
        receiver.accept(new Reply(header.getLong(), from, parts[1], true, false));
    }

    @Override
    public boolean handleOversized(byte[][] parts, Oversized packet) {
        return false;
    }
}
