package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.PacketHandler;
import io.tempo.internal.cluster.PacketHeader;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.Values;
import io.tempo.internal.job.TerminationDetector;
import io.tempo.internal.link.Oversized;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Takes a call for one element to another node. A plain call of an entry method bypasses the codec, for speed. */
final class CallPackets {
    private static final int HAS_REPLY = 1;
    private static final int IS_ONE_GRAPH = 2;

    private final KeyedServices services;
    private final NodeContext node;

    /** Takes the calls that come to this node. It must not block. */
    interface Receiver {
        void onCall(Id array, Key key, Call call, int senderNode);

        /** A call did not fit into the heap. */
        void onOversized(Id array, Oversized packet);
    }

    private record Post(Id array, Key key, Call call, int senderNode) implements ControlMessage {}

    CallPackets(KeyedServices services, Receiver receiver) {
        this.services = services;
        this.node = services.node();
        TerminationDetector termination = services.chares().termination();
        services.rpc().on(Post.class, post -> {
            receiver.onCall(post.array, post.key, post.call, post.senderNode);
            termination.countCreationReceived(post.senderNode);
        });
        services.network().onPacket(PacketType.ELEMENT_CALL, new PacketHandler() {
            @Override
            public void handle(int peer, byte[][] parts, @Nullable Object array) {
                read(parts, peer, receiver);
                termination.countCreationReceived(peer);
            }

            @Override
            public boolean handleOversized(byte[][] parts, Oversized packet) {
                if (parts[0].length <= 1) {
                    return false;
                }
                receiver.onOversized(PacketHeader.getId(PacketHeader.open(parts), node.job()), packet);
                termination.countCreationReceived(packet.sender());
                return true;
            }
        });
    }

    /** Sends an encoded call without waiting. Like a creation, it can make an idle node busy, and so counts as one. */
    void send(int peer, Id array, Key key, Call call) {
        TerminationDetector termination = services.chares().termination();
        termination.countCreationSent(peer);
        try {
            if (call instanceof Call.Invocation plain
                    && plain.source() == null
                    && plain.broadcast() == Call.NO_BROADCAST) {
                services.network().send(peer, write(array, key, plain));
            } else {
                services.rpc().tell(peer, new Post(array, key, call, node.index()));
            }
        } catch (OutOfMemoryError nothingWasSent) {
            termination.retractCreation(peer);
            throw nothingWasSent;
        }
    }

    private static byte[][] write(Id array, Key key, Call.Invocation call) {
        Caller replyTo = call.replyTo();
        ByteBuffer header = PacketHeader.begin(
                PacketType.ELEMENT_CALL, PacketHeader.NOT_SHARED, Math.ceilDiv(key.bytes().length, Character.BYTES));
        PacketHeader.putId(header, array);
        header.putChar((char) call.method()).putInt(call.sender()).put((byte)
                ((replyTo == null ? 0 : HAS_REPLY) | (call.arguments().isOneGraph() ? IS_ONE_GRAPH : 0)));
        if (replyTo != null) {
            header.putInt(replyTo.node()).putLong(replyTo.ticket());
        }
        byte[][] arguments = requireNonNull(call.arguments().encoded());
        byte[][] parts = new byte[1 + arguments.length][];
        parts[0] = PacketHeader.finish(header.putLong(key.position()).put(key.bytes()));
        System.arraycopy(arguments, 0, parts, 1, arguments.length);
        return parts;
    }

    private void read(byte[][] parts, int peer, Receiver receiver) {
        ByteBuffer header = PacketHeader.open(parts);
        Id array = PacketHeader.getId(header, node.job());
        int method = header.getChar();
        int sender = header.getInt();
        int flags = header.get();
        Caller replyTo = (flags & HAS_REPLY) == 0 ? null : new Caller(header.getInt(), header.getLong());
        long position = header.getLong();
        Key key = new Key(Arrays.copyOfRange(parts[0], header.position(), parts[0].length), position);
        Values arguments = new Values(null, Arrays.copyOfRange(parts, 1, parts.length), (flags & IS_ONE_GRAPH) != 0);
        receiver.onCall(
                array, key, Call.Invocation.of(method, arguments, replyTo, sender, Call.NO_BROADCAST, null), peer);
    }
}
