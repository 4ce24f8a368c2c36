package io.tempo.internal.team;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.HeaderCache;
import io.tempo.internal.cluster.PacketHeader;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.collective.base.Call;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the packets of collective calls. The header describes the call, so that the receiver can detect a
 * mismatch. Equal calls of one team share it. The second part has the numbers of the call and of the step, and the
 * algorithm's parts follow.
 */
public final class CollectivePackets {
    private static final int OWN_PARTS = 2;
    private static final int NUMBERS_BYTES = 2 * Long.BYTES + 2 * Integer.BYTES;

    private final int job;
    private final HeaderCache<Header> written;
    private final HeaderCache<Header> read;

    /** The fields of a header. {@code rank} is the sender's. */
    record Header(Id collection, long context, int rank, Call call) {
        private boolean is(Header other) {
            return context == other.context
                    && rank == other.rank
                    && collection.equals(other.collection)
                    && call.equals(other.call);
        }
    }

    /** A packet as it is read. */
    record Packet(Id collection, long context, long callNumber, CollectiveMessage.Step step) {}

    public CollectivePackets(int job, int nodes) {
        this.job = job;
        this.written = new HeaderCache<>(nodes);
        this.read = new HeaderCache<>(nodes);
    }

    @SuppressWarnings("ByteBufferBackingArray")
    byte[][] encode(Header header, long callNumber, int step, LastArrival lastArrival, byte[][] parts) {
        byte[][] packet = new byte[OWN_PARTS + parts.length][];
        packet[0] = bytesOf(header);
        packet[1] = ByteBuffer.allocate(NUMBERS_BYTES)
                .putLong(callNumber)
                .putInt(step)
                .putInt(lastArrival.index())
                .putLong(lastArrival.atNanos())
                .array();
        System.arraycopy(parts, 0, packet, OWN_PARTS, parts.length);
        return packet;
    }

    private byte[] bytesOf(Header fields) {
        Call call = fields.call;
        int hash = HeaderCache.shorten(
                ((fields.collection.hashCode() * 8191 + Long.hashCode(fields.context)) * 8191 + fields.rank) * 8191
                        + call.hashCode());
        HeaderCache.Entry<Header> known = written.get(hash);
        if (known != null && known.fields().is(fields)) {
            return known.bytes();
        }
        ByteBuffer header = PacketHeader.begin(
                PacketType.COLLECTIVE_STEP,
                hash,
                call.kind().length() + call.operator().length() + call.type().length());
        PacketHeader.putId(header, fields.collection);
        header.putLong(fields.context).putInt(fields.rank);
        PacketHeader.putText(header, call.kind());
        header.putInt(call.root());
        PacketHeader.putText(header, call.operator());
        PacketHeader.putText(header, call.type());
        return written.put(PacketHeader.finish(header.putInt(call.length())), fields)
                .bytes();
    }

    Packet decode(byte[][] packet, @Nullable Object array) {
        Header header = read.fieldsOf(packet[0]);
        header = header != null
                ? header
                : read.put(packet[0], parse(PacketHeader.open(packet))).fields();
        ByteBuffer numbers = ByteBuffer.wrap(packet[1]);
        return new Packet(
                header.collection,
                header.context,
                numbers.getLong(),
                new CollectiveMessage.Step(
                        header.rank,
                        numbers.getInt(),
                        header.call,
                        new LastArrival(numbers.getInt(), numbers.getLong()),
                        Arrays.copyOfRange(packet, OWN_PARTS, packet.length),
                        array));
    }

    private Header parse(ByteBuffer header) {
        return new Header(
                PacketHeader.getId(header, job),
                header.getLong(),
                header.getInt(),
                new Call(
                        PacketHeader.getText(header),
                        header.getInt(),
                        PacketHeader.getText(header),
                        PacketHeader.getText(header),
                        header.getInt()));
    }
}
