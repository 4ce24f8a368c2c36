package io.tempo.internal.messaging;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.PacketHeader;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.codec.value.PrimitiveArray;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Writes and reads the packet of a program's message: a header with both addresses and the tag, and then the value. */
final class MessagePacket {
    private static final Id.Kind[] KINDS = Id.Kind.values();

    private MessagePacket() {}

    /**
     * A header as it is read.
     *
     * @param indexOrCount the receiver's index, or for {@code sendAll} the number of receivers on this node
     */
    record Header(Id target, long context, ChareRef source, Tag<?> tag, int indexOrCount) {}

    static byte[][] toOne(ChareRef source, ChareRef target, Tag<?> tag, byte[] value) {
        return new byte[][] {header(source, target, tag), value};
    }

    /** Returns the packet of a message whose value follows on the link as a primitive array. */
    static byte[][] headerOnly(ChareRef source, ChareRef target, Tag<?> tag) {
        return new byte[][] {header(source, target, tag)};
    }

    private static byte[] header(ChareRef source, ChareRef target, Tag<?> tag) {
        return PacketHeader.finish(addressed(PacketType.MESSAGE, source, target.id(), target.context(), tag)
                .putInt(target.index()));
    }

    /**
     * Returns the packet of a {@code sendAll} for one node. A third part lists the receivers' indices, unless all of
     * the collection's members on that node receive it.
     */
    static byte[][] toAll(ChareRef source, CollectionRef target, long context, int rank, Tag<?> tag, byte[] value) {
        ByteBuffer header = addressed(PacketType.MESSAGE_TO_ALL, source, target.id(), context, tag);
        byte[] finished = PacketHeader.finish(header.putInt(target.rankMap().count(rank)));
        int[] indices = target.localMembers(rank).indices();
        return indices == null
                ? new byte[][] {finished, value}
                : new byte[][] {finished, value, PrimitiveArray.INTS.encode(indices, 0, indices.length)};
    }

    @SuppressWarnings("EnumOrdinal") // All nodes have the same class path.
    private static ByteBuffer addressed(PacketType type, ChareRef source, Id target, long context, Tag<?> tag) {
        ByteBuffer header = PacketHeader.begin(
                type, source.id().name().length() + tag.name().length());
        PacketHeader.putId(header, target);
        header.putLong(context);
        PacketHeader.putId(header, source.id());
        header.put((byte) source.id().kind().ordinal());
        PacketHeader.putText(header, source.id().name());
        header.putInt(source.index()).putLong(source.context()).putInt(source.node());
        PacketHeader.putText(header, tag.name());
        OptionalLong key = tag.key();
        return header.put((byte) (key.isPresent() ? 1 : 0)).putLong(key.orElse(0));
    }

    static Header readHeader(byte[][] packet, int job) {
        ByteBuffer header = PacketHeader.open(packet);
        Id target = PacketHeader.getId(header, job);
        long context = header.getLong();
        Id sourceId = new Id(job, header.getInt(), header.getLong(), KINDS[header.get()], PacketHeader.getText(header));
        ChareRef source = new ChareRef(sourceId, header.getInt(), header.getLong(), header.getInt());
        Tag<?> tag = Tag.of(PacketHeader.getText(header));
        boolean isKeyed = header.get() != 0;
        long key = header.getLong();
        return new Header(target, context, source, isKeyed ? tag.at(key) : tag, header.getInt());
    }

    /** Returns the receivers that a packet from {@link #toAll} lists, or null if it is for all members on this node. */
    static int @Nullable [] readIndices(byte[][] packet) {
        return packet.length > 2 ? (int[]) PrimitiveArray.INTS.decode(packet[2]) : null;
    }

    /** Tells whether a packet that was too large for the heap still says who it is for. */
    static boolean namesReceivers(byte[][] packet) {
        return packet.length < 3 || packet[2].length > 0;
    }
}
