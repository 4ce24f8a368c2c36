package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.mailbox.Envelope;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The layout of what one node sends to another: a header, and then the payload in parts. The headers of messages and of
 * collective steps are written by hand, since each send pays for one. Everything else is a {@link ControlMessage}.
 */
final class Packets {
    private static final byte NOTICE = 0;
    private static final byte MESSAGE = 1;
    private static final byte MESSAGE_TO_ALL = 2;
    private static final byte STEP = 3;
    private static final byte OBSERVATION = 4;

    private static final Id.Kind[] KINDS = Id.Kind.values();

    /** Room for the fields of fixed length in any header. */
    private static final int FIXED_BYTES = 128;

    private static final int FALLBACK_FROM_BYTES = 64 << 10;

    private Packets() {}

    static byte[][] message(ControlMessage message, Codec codec) {
        byte[] header = {message.isObservation() ? OBSERVATION : NOTICE};
        byte[] encoded = codec.encode(message);
        ControlMessage.Fallback fallback = encoded.length < FALLBACK_FROM_BYTES ? null : message.fallback();
        return fallback == null
                ? new byte[][] {header, encoded}
                : new byte[][] {header, encoded, codec.encode(fallback)};
    }

    static boolean isObservation(byte[][] parts) {
        return parts[0][0] == OBSERVATION;
    }

    static byte[][] message(ChareRef source, ChareRef target, Tag<?> tag, byte[] value) {
        return new byte[][] {header(source, target, tag), value};
    }

    /** For a message whose value follows on the link as a primitive array. */
    static byte[][] messageHeader(ChareRef source, ChareRef target, Tag<?> tag) {
        return new byte[][] {header(source, target, tag)};
    }

    private static byte[] header(ChareRef source, ChareRef target, Tag<?> tag) {
        return finish(
                addressed(MESSAGE, source, target.id(), target.context(), tag).putInt(target.index()));
    }

    static byte[][] messageToAll(
            ChareRef source, CollectionRef target, long context, int rank, Tag<?> tag, byte[] value) {
        ByteBuffer header = addressed(MESSAGE_TO_ALL, source, target.id(), context, tag);
        byte[] finished = finish(header.putInt(target.rankMap().count(rank)));
        int[] indices = target.localMembers(rank).indices();
        return indices == null
                ? new byte[][] {finished, value}
                : new byte[][] {finished, value, PrimitiveArray.INTS.encode(indices, 0, indices.length)};
    }

    @SuppressWarnings("EnumOrdinal") // All nodes have one class path.
    private static ByteBuffer addressed(byte type, ChareRef source, Id target, long context, Tag<?> tag) {
        ByteBuffer header = begin(type, source.id().name().length() + tag.name().length());
        putTarget(header, target, context);
        putId(header, source.id());
        header.put((byte) source.id().kind().ordinal());
        putText(header, source.id().name());
        header.putInt(source.index()).putLong(source.context()).putInt(source.node());
        putText(header, tag.name());
        OptionalLong key = tag.key();
        return header.put((byte) (key.isPresent() ? 1 : 0)).putLong(key.orElse(0));
    }

    static byte[][] step(CollectionRef team, long callNumber, Exchange.Step step) {
        Call call = step.call();
        ByteBuffer header = begin(
                STEP,
                call.kind().length() + call.operator().length() + call.type().length());
        putTarget(header, team.id(), team.context());
        header.putLong(callNumber).putInt(step.rank()).putInt(step.number());
        putText(header, call.kind());
        header.putInt(call.root());
        putText(header, call.operator());
        putText(header, call.type());
        header.putInt(call.length())
                .putInt(step.lastArrival().index())
                .putLong(step.lastArrival().atNanos());
        byte[][] parts = new byte[1 + step.parts().length][];
        parts[0] = finish(header);
        System.arraycopy(step.parts(), 0, parts, 1, step.parts().length);
        return parts;
    }

    /** Lets whoever waits for a packet know that it did not fit into the heap. */
    static void dispatchOversized(Node node, byte[][] parts, Oversized packet) {
        byte type = parts[0][0];
        boolean hasThirdPart = parts.length > 2 && parts[2].length > 0;
        if (type == MESSAGE || type == STEP || (type == MESSAGE_TO_ALL && (parts.length == 2 || hasThirdPart))) {
            dispatch(node, packet.sender(), parts, packet);
        } else if (hasThirdPart) {
            ((ControlMessage.Fallback) requireNonNull(node.peers.controlCodec.decode(parts[2]))).applyOn(node, packet);
        } else {
            node.failures.onMessageDropped(packet);
        }
    }

    /** Tells whether a packet can still be reported as oversized after {@link #dispatch} has run out of heap. */
    static boolean hasFallback(byte[][] parts) {
        return parts[0][0] == NOTICE && parts.length > 2;
    }

    /**
     * Hands a packet that has arrived to the part of the node that it is for. {@code array} is the primitive array that
     * it ends in, or the {@link Oversized} that takes the place of its payload.
     */
    static void dispatch(Node node, int peer, byte[][] parts, @Nullable Object array) {
        ByteBuffer header = ByteBuffer.wrap(parts[0]);
        byte type = header.get();
        if (type == NOTICE || type == OBSERVATION) {
            ((ControlMessage) requireNonNull(node.peers.controlCodec.decode(parts[1]))).applyOn(node);
            return;
        }
        // Only the numbers of an id find a chare set.
        Id target = new Id(node.job, header.getInt(), header.getLong(), Id.Kind.CHARE, "");
        long context = header.getLong();
        switch (type) {
            case MESSAGE, MESSAGE_TO_ALL -> {
                Id sourceId = new Id(node.job, header.getInt(), header.getLong(), KINDS[header.get()], getText(header));
                ChareRef source = new ChareRef(sourceId, header.getInt(), header.getLong(), header.getInt());
                Tag<?> tag = getTag(header);
                Object value = array != null ? array : node.codec.wrap(parts[1]);
                if (type == MESSAGE) {
                    node.post.arrive(
                            peer,
                            target,
                            header.getInt(),
                            new Envelope(context, source, tag, value, Codec.bytesOf(value)));
                } else {
                    int[] indices = parts.length > 2 ? (int[]) PrimitiveArray.INTS.decode(parts[2]) : null;
                    node.post.arrive(
                            peer,
                            new DirectRouter.Fan(new LocalMembers(target, indices), header.getInt(), context),
                            source,
                            tag,
                            value);
                }
            }
            case STEP -> {
                long callNumber = header.getLong();
                int rank = header.getInt();
                int number = header.getInt();
                Call call =
                        new Call(getText(header), header.getInt(), getText(header), getText(header), header.getInt());
                Exchange.Step step = new Exchange.Step(
                        rank,
                        number,
                        call,
                        new LastArrival(header.getInt(), header.getLong()),
                        Arrays.copyOfRange(parts, 1, parts.length));
                Exchange.Arrival arrival = array instanceof Oversized dropped ? new Exchange.Dropped(dropped) : step;
                node.directory.ifLive(target, set -> set.collectives().deliver(context, callNumber, arrival));
            }
            default -> throw new TempoException("A packet has the unknown type " + type + ".");
        }
    }

    private static ByteBuffer begin(byte type, int textChars) {
        return ByteBuffer.allocate(FIXED_BYTES + Character.BYTES * textChars).put(type);
    }

    @SuppressWarnings("ByteBufferBackingArray") // It comes from begin.
    private static byte[] finish(ByteBuffer header) {
        return Arrays.copyOf(header.array(), header.position());
    }

    private static void putTarget(ByteBuffer header, Id id, long context) {
        putId(header, id);
        header.putLong(context);
    }

    private static void putId(ByteBuffer header, Id id) {
        header.putInt(id.creator()).putLong(id.counter());
    }

    private static Tag<?> getTag(ByteBuffer header) {
        Tag<?> tag = Tag.of(getText(header));
        boolean isKeyed = header.get() != 0;
        long key = header.getLong();
        return isKeyed ? tag.at(key) : tag;
    }

    /** Writes chars as they are: a charset would change a name that holds half a surrogate pair. */
    private static void putText(ByteBuffer header, String text) {
        header.putInt(text.length());
        for (int i = 0; i < text.length(); i++) {
            header.putChar(text.charAt(i));
        }
    }

    private static String getText(ByteBuffer header) {
        char[] chars = new char[header.getInt()];
        for (int i = 0; i < chars.length; i++) {
            chars[i] = header.getChar();
        }
        return new String(chars);
    }
}
