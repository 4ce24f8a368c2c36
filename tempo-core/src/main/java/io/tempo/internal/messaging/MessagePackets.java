package io.tempo.internal.messaging;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.HeaderCache;
import io.tempo.internal.cluster.PacketHeader;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.codec.value.PrimitiveArray;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the packets of a program's messages. The first part is a header with both addresses and the tag's
 * name, which all messages on the same route share. The second is the tag's key, or is empty. Then comes the value.
 */
final class MessagePackets {
    static final int VALUE = 2;

    private static final int KEY = 1;
    private static final int INDICES = 3;
    private static final byte[] NO_KEY = {};
    private static final Id.Kind[] KINDS = Id.Kind.values();

    private final int job;
    private final HeaderCache<Header> written;
    private final HeaderCache<Header> read;

    /**
     * The fields of a header.
     *
     * @param tag the tag without its key
     * @param indexOrCount the receiver's index, or for {@code sendAll} the number of receivers on the nodes that get this packet
     * @param hosts how many nodes those are
     */
    record Header(Id target, long context, ChareRef source, Tag<?> tag, int indexOrCount, int hosts) {
        /** Returns the number of receivers on a node. With several hosts, it is exact only for the built-in placements. */
        int countOn(int node) {
            return indexOrCount / hosts + (node < indexOrCount % hosts ? 1 : 0);
        }

        /** Returns the tag, with the key that a packet of this header has. */
        Tag<?> tagOf(byte[][] packet) {
            return packet[KEY].length == 0
                    ? tag
                    : tag.at(ByteBuffer.wrap(packet[KEY]).getLong());
        }

        private boolean isFor(ChareRef from, ChareRef to, String name) {
            return indexOrCount == to.index()
                    && context == to.context()
                    && target.equals(to.id())
                    && source.equals(from)
                    && source.node() == from.node()
                    && tag.name().equals(name);
        }
    }

    MessagePackets(int job, int nodes) {
        this.job = job;
        this.written = new HeaderCache<>(nodes);
        this.read = new HeaderCache<>(nodes);
    }

    byte[][] toOne(ChareRef source, ChareRef target, Tag<?> tag, byte[] value) {
        return new byte[][] {header(source, target, tag.name()), keyOf(tag), value};
    }

    /** Returns the packet of a message whose value follows on the link in bulk. */
    byte[][] withoutValue(ChareRef source, ChareRef target, Tag<?> tag) {
        return new byte[][] {header(source, target, tag.name()), keyOf(tag)};
    }

    private byte[] header(ChareRef source, ChareRef target, String name) {
        int hash = HeaderCache.shorten((source.hashCode() * 8191 + target.hashCode()) * 8191 + name.hashCode());
        HeaderCache.Entry<Header> known = written.get(hash);
        if (known != null && known.fields().isFor(source, target, name)) {
            return known.bytes();
        }
        Header header = new Header(target.id(), target.context(), source, Tag.of(name), target.index(), 1);
        return written.put(write(PacketType.MESSAGE, hash, header), header).bytes();
    }

    /**
     * Returns the packet of a {@code sendAll} for one node. A last part lists the receivers' indices, unless all of the
     * collection's members on that node receive it.
     */
    byte[][] toAll(ChareRef source, CollectionRef target, long context, int rank, Tag<?> tag, byte[] value) {
        Header fields =
                new Header(target.id(), context, source, tag, target.rankMap().count(rank), 1);
        return toAll(fields, target.localMembers(rank).indices(), value);
    }

    /** Returns one packet of a {@code sendAll} for all its nodes. For a split, a last part lists all receivers. */
    byte[][] toAllHosts(ChareRef source, CollectionRef target, long context, Tag<?> tag, byte[] value) {
        Header fields = new Header(
                target.id(),
                context,
                source,
                tag,
                target.size(),
                target.rankMap().ranks());
        return toAll(fields, target.isSplit() ? target.originalIndices() : null, value);
    }

    private static byte[][] toAll(Header fields, int @Nullable [] indices, byte[] value) {
        byte[] header = write(PacketType.MESSAGE_TO_ALL, PacketHeader.NOT_SHARED, fields);
        Tag<?> tag = fields.tag;
        return indices == null
                ? new byte[][] {header, keyOf(tag), value}
                : new byte[][] {header, keyOf(tag), value, PrimitiveArray.INTS.encode(indices, 0, indices.length)};
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private static byte[] keyOf(Tag<?> tag) {
        OptionalLong key = tag.key();
        return key.isEmpty()
                ? NO_KEY
                : ByteBuffer.allocate(Long.BYTES).putLong(key.getAsLong()).array();
    }

    @SuppressWarnings("EnumOrdinal") // All nodes have the same class path.
    private static byte[] write(PacketType type, int hash, Header fields) {
        ChareRef source = fields.source;
        ByteBuffer header = PacketHeader.begin(
                type, hash, source.id().name().length() + fields.tag.name().length());
        PacketHeader.putId(header, fields.target);
        header.putLong(fields.context);
        PacketHeader.putId(header, source.id());
        header.put((byte) source.id().kind().ordinal());
        PacketHeader.putText(header, source.id().name());
        header.putInt(source.index()).putLong(source.context()).putInt(source.node());
        PacketHeader.putText(header, fields.tag.name());
        return PacketHeader.finish(header.putInt(fields.indexOrCount).putInt(fields.hosts));
    }

    Header readHeader(byte[][] packet) {
        Header known = read.fieldsOf(packet[0]);
        return known != null
                ? known
                : read.put(packet[0], parse(PacketHeader.open(packet))).fields();
    }

    private Header parse(ByteBuffer header) {
        Id target = PacketHeader.getId(header, job);
        long context = header.getLong();
        Id sourceId = new Id(job, header.getInt(), header.getLong(), KINDS[header.get()], PacketHeader.getText(header));
        ChareRef source = new ChareRef(sourceId, header.getInt(), header.getLong(), header.getInt());
        return new Header(
                target, context, source, Tag.of(PacketHeader.getText(header)), header.getInt(), header.getInt());
    }

    /** Returns the receivers that a packet from {@link #toAll} lists, or null if it is for all members on this node. */
    static int @Nullable [] readIndices(byte[][] packet) {
        return packet.length > INDICES ? (int[]) PrimitiveArray.INTS.decode(packet[INDICES]) : null;
    }

    /** Tells whether a packet that was too large for the heap still says who it is for. */
    static boolean namesReceivers(byte[][] packet) {
        return packet.length <= INDICES || packet[INDICES].length > 0;
    }
}
