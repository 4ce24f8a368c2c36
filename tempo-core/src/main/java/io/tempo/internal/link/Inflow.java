package io.tempo.internal.link;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.PrimitiveArray;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Puts the messages of an {@link Outflow} together again from its stretches, which come in order. */
final class Inflow {
    private static final int COUNT = -2;
    private static final int LENGTHS = -1;
    private static final byte[][] NO_PARTS = {};

    private final Sink sink;
    private final byte[] count = new byte[Integer.BYTES];
    private final byte[] cutElement = new byte[Long.BYTES];
    private byte[][] parts = NO_PARTS;
    private @Nullable PrimitiveArray kind;
    private @Nullable Object array;

    /** What is being filled: {@link #COUNT}, {@link #LENGTHS}, the part with this index, or after those the array. */
    private int stage = COUNT;

    private Object target = count;
    private int targetBytes = count.length;
    private int filled;

    interface Sink {
        void take(byte[][] parts, @Nullable Object array);
    }

    Inflow(Sink sink) {
        this.sink = sink;
    }

    void take(byte[] frame, int start) {
        for (int at = start; at < frame.length; ) {
            int length = Math.min(targetBytes - filled, frame.length - at);
            if (target instanceof byte[] plain) {
                System.arraycopy(frame, at, plain, filled, length);
            } else {
                requireNonNull(kind).readBytes(frame, at, target, filled, length, cutElement);
            }
            at += length;
            filled += length;
            while (filled == targetBytes) {
                filled = 0;
                target = nextTarget();
                targetBytes = target instanceof byte[] plain ? plain.length : Outflow.bytesOf(target);
            }
        }
    }

    private Object nextTarget() {
        if (stage == COUNT) {
            stage = LENGTHS;
            int word = ByteBuffer.wrap(count).getInt();
            int kindMark = word >>> Outflow.KIND_SHIFT;
            kind = kindMark == 0 ? null : PrimitiveArray.withCode(kindMark - 1);
            parts = new byte[word - (kindMark << Outflow.KIND_SHIFT)][];
            return new byte[Integer.BYTES * (parts.length + (kind == null ? 0 : 1))];
        }
        if (stage == LENGTHS) {
            ByteBuffer lengths = ByteBuffer.wrap((byte[]) target);
            for (int part = 0; part < parts.length; part++) {
                parts[part] = new byte[lengths.getInt()];
            }
            array = kind == null ? null : kind.newArray(lengths.getInt() / kind.elementBytes());
        }
        if (++stage < parts.length) {
            return parts[stage];
        }
        Object last = array;
        if (stage == parts.length && last != null) {
            return last;
        }
        byte[][] message = parts;
        parts = NO_PARTS;
        array = null;
        stage = COUNT;
        sink.take(message, last);
        return count;
    }
}
