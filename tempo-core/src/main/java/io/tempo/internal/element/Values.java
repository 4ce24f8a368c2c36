package io.tempo.internal.element;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.Codec;
import io.tempo.internal.codec.value.Immutables;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a call, or the value of a message, safe from later changes by the sender. Exactly one of the two
 * arrays is there.
 *
 * @param snapshots as {@link Codec#pack} gives them, for an element on this node
 * @param encoded for an element on any node
 * @param isOneGraph whether the one part is an array of all arguments, which keeps the objects that they share
 */
@SuppressWarnings("ArrayRecordComponent")
public record Values(@Nullable Object @Nullable [] snapshots, byte @Nullable [][] encoded, boolean isOneGraph) {
    private static final int MOST_PARTS = 8;
    private static final Values NONE = new Values(null, new byte[0][], false);

    /** Copies values. If they are {@code forMany} elements, each {@link #open} gives copies of its own. */
    public static Values of(@Nullable Object @Nullable [] values, Codec codec, boolean isLocal, boolean forMany) {
        if (values == null) {
            return NONE;
        }
        boolean isOneGraph = values.length > MOST_PARTS || countObjects(values) > 1;
        @Nullable Object[] parts = isOneGraph ? new Object[] {values} : values;
        if (!isLocal) {
            byte[][] encoded = new byte[parts.length][];
            Arrays.setAll(encoded, at -> codec.encode(parts[at]));
            return new Values(null, encoded, isOneGraph);
        }
        @Nullable Object[] snapshots = new Object[parts.length];
        for (int at = 0; at < parts.length; at++) {
            snapshots[at] = forMany ? codec.packForMany(parts[at]) : codec.pack(parts[at]);
        }
        return new Values(snapshots, null, isOneGraph);
    }

    /** Wraps what a mailbox can hold as it is: a snapshot, or a value that its sender has given up. */
    public static Values ofSnapshot(@Nullable Object snapshot) {
        return new Values(new @Nullable Object[] {snapshot}, null, false);
    }

    /** Counts the values that could share an object which someone may change. */
    private static int countObjects(@Nullable Object[] values) {
        int count = 0;
        for (Object value : values) {
            count += value == null || Immutables.isLeaf(value) ? 0 : 1;
        }
        return count;
    }

    public boolean isEncoded() {
        return encoded != null;
    }

    Values encode(Codec codec) {
        if (snapshots == null) {
            return this;
        }
        byte[][] parts = new byte[snapshots.length][];
        Arrays.setAll(parts, at -> codec.encode(codec.unpack(snapshots[at])));
        return new Values(null, parts, isOneGraph);
    }

    @Nullable
    Object snapshot(int part, Codec codec) {
        return snapshots != null ? snapshots[part] : codec.wrap(requireNonNull(encoded)[part]);
    }

    public @Nullable Object[] open(Codec codec) {
        @Nullable Object[] parts = new Object[snapshots != null ? snapshots.length : requireNonNull(encoded).length];
        for (int at = 0; at < parts.length; at++) {
            parts[at] = snapshots != null ? codec.unpack(snapshots[at]) : codec.decode(requireNonNull(encoded)[at]);
        }
        return isOneGraph ? (Object[]) requireNonNull(parts[0]) : parts;
    }

    /** Estimates the memory that they hold. */
    public int bytes() {
        long bytes = 0;
        if (snapshots != null) {
            for (Object snapshot : snapshots) {
                bytes += Codec.bytesOf(snapshot);
            }
        } else {
            for (byte[] part : requireNonNull(encoded)) {
                bytes += part.length;
            }
        }
        return (int) Math.min(bytes, Integer.MAX_VALUE - Call.OVERHEAD_BYTES);
    }
}
