package io.tempo.internal.codec;

import static java.util.Objects.requireNonNull;

import io.tempo.Slice;
import io.tempo.TempoException;
import io.tempo.internal.bulk.Arguments;
import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.bulk.Shape;
import io.tempo.internal.codec.value.Immutables;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.codec.value.SizeEstimator;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies and encodes values in three tiers: immutable values are shared, those with a {@link Region} are copied in
 * bulk, and the rest goes through Kryo. Any thread may use it.
 *
 * <p>A <em>snapshot</em> is a value as it waits in a mailbox, safe from later changes by the sender: the value itself
 * if it is immutable, a copy if it has a region, and otherwise its encoded bytes.
 */
public final class Codec {
    private static final byte NULL = 0;
    private static final byte INT = 1;
    private static final byte LONG = 2;
    private static final byte DOUBLE = 3;
    private static final byte BOOLEAN = 4;
    private static final byte GRAPH = 5;
    private static final byte FIRST_ARRAY = 6;

    private static final int MOST_BYTES = 2000 << 20;

    private final ClassLoader classLoader;
    private final int maxMessageBytes;
    private final int maxNestingDepth;

    private final StripedPool<GraphCodec> graphCodecs = new StripedPool<>(this::newGraphCodec);
    private final ArrayPool arrays = new ArrayPool();
    private volatile @Nullable Handles handles;

    @SuppressWarnings("ArrayRecordComponent")
    private record Encoded(byte[] bytes) {}

    /** {@code kind} is null unless it is a plain primitive array. */
    private record SharedArray(Object array, @Nullable PrimitiveArray kind) {
        SharedArray(Object array) {
            this(array, PrimitiveArray.of(array));
        }
    }

    public Codec(ClassLoader classLoader, int maxMessageBytes, int maxNestingDepth) {
        this.classLoader = classLoader;
        this.maxMessageBytes = maxMessageBytes;
        this.maxNestingDepth = maxNestingDepth;
    }

    /** Lets values hold {@code Exportable} objects. Call it before the codec's first use. */
    public void useHandles(Handles ofNode) {
        handles = ofNode;
    }

    /** Returns this node's spare arrays. */
    public ArrayPool arrays() {
        return arrays;
    }

    /** Returns a snapshot of {@code value} to {@link #unpack} once. */
    public @Nullable Object pack(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        PrimitiveArray kind = PrimitiveArray.of(value);
        if (kind != null) {
            checkSize(value, kind.bytesOf(value));
            return kind.copy(value);
        }
        if (isBox(value) || Immutables.isFlatRecord(value)) {
            return value;
        }
        if (value instanceof String text) {
            checkSize(value, text.length());
            return value;
        }
        Region region = Region.ofCopyable(value);
        if (region != null) {
            checkSize(value, region.shape().bytes());
            return region.copy();
        }
        if (!Immutables.isShareable(value, maxNestingDepth)) {
            return new Encoded(encode(value));
        }
        // The limit is on the encoded size, which is at most three bytes for each character.
        if (SizeEstimator.of(value) > maxMessageBytes / 3) {
            encode(value);
        }
        return value;
    }

    private static boolean isBox(Object value) {
        return value instanceof Integer
                || value instanceof Double
                || value instanceof Long
                || value instanceof Boolean
                || value instanceof Float
                || value instanceof Short
                || value instanceof Byte
                || value instanceof Character;
    }

    /** Returns a snapshot from which each {@link #unpack} gives a copy of its own. */
    public @Nullable Object packForMany(@Nullable Object value) {
        Object packed = pack(value);
        return packed != null && (packed.getClass().isArray() || packed instanceof ByteBuffer)
                ? new SharedArray(packed)
                : packed;
    }

    /** Returns a snapshot, for any number of receivers, of a value that is encoded already. */
    public Object wrap(byte[] encoded) {
        return new Encoded(encoded);
    }

    /** Returns a snapshot, for any number of receivers, of a primitive array that nobody will change. */
    public Object wrapArray(Object array) {
        return new SharedArray(array);
    }

    /**
     * Estimates the memory that a snapshot or a transferred value holds. A boxed primitive counts as 0, since the fixed
     * overhead of a message covers it.
     */
    public static int bytesOf(@Nullable Object packed) {
        if (packed == null || isBox(packed)) {
            return 0;
        }
        int flat = flatBytesOf(packed);
        return flat >= 0 ? flat : (int) Math.min(SizeEstimator.of(packed), MOST_BYTES);
    }

    /** Returns the size of encoded bytes, a string or a value with a region, and -1 for anything else. */
    private static int flatBytesOf(@Nullable Object packed) {
        Object held = packed instanceof Encoded encoded
                ? encoded.bytes
                : packed instanceof SharedArray shared ? shared.array : packed;
        if (held instanceof String text) {
            return Math.min(text.length(), MOST_BYTES);
        }
        PrimitiveArray kind = held == null ? null : PrimitiveArray.of(held);
        if (held != null && kind != null) {
            return (int) Math.min(kind.bytesOf(held), MOST_BYTES);
        }
        Region region = Region.of(held);
        return region == null ? -1 : (int) Math.min(region.shape().bytes(), MOST_BYTES);
    }

    /** Returns the size that a trace shows: that of the numbers, text and bytes in a snapshot or a list of them. */
    public static long sizeOf(@Nullable Object packed) {
        return switch (packed) {
            case Long number -> Long.BYTES;
            case Double number -> Double.BYTES;
            case Number number -> Integer.BYTES;
            case Slice<?> slice -> Arguments.regionOf(slice).shape().bytes();
            case List<?> list ->
                list.stream()
                        .mapToLong(element -> element instanceof List ? 0 : sizeOf(element))
                        .sum();
            case null, default -> Math.max(0, flatBytesOf(packed));
        };
    }

    /** Decodes a snapshot if its value is immutable, so that receivers can share it. Returns others as they are. */
    public @Nullable Object decodeIfImmutable(@Nullable Object packed) {
        if (packed instanceof Encoded encoded && encoded.bytes[0] < FIRST_ARRAY) {
            Object value = decode(encoded.bytes);
            return value == null || Immutables.isShareable(value, maxNestingDepth) ? value : packed;
        }
        return packed;
    }

    /** Tells whether {@link #unpack} gives every receiver the same object. */
    public boolean isShared(@Nullable Object packedForMany) {
        return !(packedForMany instanceof Encoded || packedForMany instanceof SharedArray);
    }

    /**
     * Returns the elements in a snapshot, or null if its value has no region. {@code expectsFlat} saves decoding a value
     * that cannot be a plain primitive array.
     */
    public @Nullable ArrayContents arrayIn(@Nullable Object packed, boolean expectsFlat) {
        Object value = packed instanceof SharedArray shared ? shared.array : packed;
        if (packed instanceof Encoded encoded) {
            byte[] bytes = encoded.bytes;
            if (bytes[0] >= FIRST_ARRAY) {
                PrimitiveArray kind = PrimitiveArray.withCode(bytes[0] - FIRST_ARRAY);
                int length = (bytes.length - 1) / kind.elementBytes();
                return new ArrayContents(
                        Shape.flat(kind, length),
                        target -> target.decode(
                                ByteBuffer.wrap(bytes, 1, bytes.length - 1).order(ByteOrder.LITTLE_ENDIAN), 0, length));
            }
            value = expectsFlat ? null : decode(bytes);
        }
        Region region = Region.of(value);
        return region == null ? null : new ArrayContents(region.shape(), region::copyTo);
    }

    /**
     * The elements of an array in a snapshot.
     *
     * @param copier copies the elements to the start of a region of the same kind
     */
    public record ArrayContents(Shape shape, Consumer<Region> copier) {}

    /** Returns the value in a snapshot. Anything else, such as a transferred value, is returned as it is. */
    public @Nullable Object unpack(@Nullable Object packed) {
        if (packed instanceof Encoded encoded) {
            return decode(encoded.bytes);
        }
        if (packed instanceof SharedArray shared) {
            return shared.kind != null
                    ? shared.kind.copy(shared.array)
                    : requireNonNull(Region.of(shared.array)).copy();
        }
        return packed;
    }

    public @Nullable Object copy(@Nullable Object value) {
        return unpack(pack(value));
    }

    public byte[] encode(@Nullable Object value) {
        return switch (value) {
            case null -> new byte[] {NULL};
            case Integer number -> start(INT, Integer.BYTES).putInt(number).array();
            case Long number -> start(LONG, Long.BYTES).putLong(number).array();
            case Double number -> start(DOUBLE, Double.BYTES).putDouble(number).array();
            case Boolean truth -> new byte[] {BOOLEAN, (byte) (truth ? 1 : 0)};
            default -> encodeObject(value);
        };
    }

    private static ByteBuffer start(byte form, int bytes) {
        return ByteBuffer.allocate(1 + bytes).put(form);
    }

    private byte[] encodeObject(Object value) {
        PrimitiveArray kind = PrimitiveArray.of(value);
        if (kind != null) {
            checkSize(value, kind.bytesOf(value));
            byte[] encoded = new byte[1 + (int) kind.bytesOf(value)];
            encoded[0] = (byte) (FIRST_ARRAY + kind.code());
            kind.write(value, encoded, 1);
            return encoded;
        }
        Object graph = value instanceof ByteBuffer ? requireNonNull(pack(value)) : value;
        return graphCodecs.use(graphs -> graphs.encode(GRAPH, graph));
    }

    public @Nullable Object decode(byte[] encoded) {
        return switch (encoded[0]) {
            case NULL -> null;
            case INT -> (Object) ByteBuffer.wrap(encoded).getInt(1);
            case LONG -> (Object) ByteBuffer.wrap(encoded).getLong(1);
            case DOUBLE -> (Object) ByteBuffer.wrap(encoded).getDouble(1);
            case BOOLEAN -> (Object) (encoded[1] == 1);
            case GRAPH -> graphCodecs.<@Nullable Object>use(graphs -> graphs.decode(encoded, 1));
            default -> PrimitiveArray.withCode(encoded[0] - FIRST_ARRAY).read(encoded, 1, encoded.length - 1);
        };
    }

    /** Encodes any throwable, whatever it holds. */
    public byte[] encodeFailure(Throwable failure) {
        return encode(new Object[] {encodeInItsClass(failure), StandInException.of(failure)});
    }

    /**
     * Encodes a throwable so that it keeps its class, if need be without some fields. If even that fails, it encodes
     * null.
     */
    private byte[] encodeInItsClass(Throwable failure) {
        try {
            byte[] exact = encode(failure);
            decode(exact);
            return exact;
        } catch (RuntimeException | Error cannotBeCopied) {
            try {
                byte[] partial = new FailureCodec(this::newGraphCodec).encode(GRAPH, failure);
                // This throws if getMessage needs a field that was left out. The stand-in is then used, since it has
                // the message.
                String unused = ((Throwable) requireNonNull(decode(partial))).getMessage();
                return partial;
            } catch (RuntimeException | Error notEvenInPart) {
                return encode(null);
            }
        }
    }

    /**
     * Returns the throwable with its original class if that can be rebuilt here, and otherwise a
     * {@link StandInException}.
     */
    public Throwable decodeFailure(byte[] encoded) {
        Object[] forms = (Object[]) requireNonNull(decode(encoded));
        try {
            return (Throwable) Objects.requireNonNullElse(decode((byte[]) forms[0]), forms[1]);
        } catch (TempoException cannotBeRebuilt) {
            return (Throwable) forms[1];
        }
    }

    /** Returns the region of a value that is worth sending in bulk, or null. Throws if it is over the limit. */
    public @Nullable Region longRegionOf(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        PrimitiveArray kind = PrimitiveArray.of(value);
        if (kind != null && kind.bytesOf(value) < Region.LONG_BYTES) {
            return null;
        }
        Region region = value instanceof Region slice ? slice : Region.ofCopyable(value);
        if (region == null || region.shape().bytes() < Region.LONG_BYTES) {
            return null;
        }
        if (region.shape().bytes() > maxMessageBytes) {
            throw GraphCodec.tooLarge(
                    value instanceof Region ? region.shape().kind().newArray(0) : value, maxMessageBytes);
        }
        return region;
    }

    private GraphCodec newGraphCodec() {
        return new GraphCodec(classLoader, maxMessageBytes, maxNestingDepth, handles);
    }

    private void checkSize(Object value, long bytes) {
        if (bytes > maxMessageBytes) {
            throw GraphCodec.tooLarge(value, maxMessageBytes);
        }
    }
}
