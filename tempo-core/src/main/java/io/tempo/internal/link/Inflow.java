package io.tempo.internal.link;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Puts the messages of an {@link Outflow} together again from its stretches, which come in order. */
final class Inflow {
    private static final int COUNT = -2;
    private static final int LENGTHS = -1;
    private static final byte[][] NO_PARTS = {};

    private final Consumer<byte[][]> receiver;
    private final byte[] count = new byte[Integer.BYTES];
    private byte[][] parts = NO_PARTS;
    private byte[] target = count;
    private int filled;

    /** What {@link #target} is: {@link #COUNT}, {@link #LENGTHS}, or the part with this index. */
    private int stage = COUNT;

    Inflow(Consumer<byte[][]> receiver) {
        this.receiver = receiver;
    }

    void take(byte[] frame, int start) {
        for (int at = start; at < frame.length; ) {
            int length = Math.min(target.length - filled, frame.length - at);
            System.arraycopy(frame, at, target, filled, length);
            at += length;
            filled += length;
            while (filled == target.length) {
                filled = 0;
                target = nextTarget();
            }
        }
    }

    private byte[] nextTarget() {
        if (stage == COUNT) {
            stage = LENGTHS;
            return new byte[Integer.BYTES * ByteBuffer.wrap(count).getInt()];
        }
        if (stage == LENGTHS) {
            ByteBuffer lengths = ByteBuffer.wrap(target);
            parts = new byte[target.length / Integer.BYTES][];
            for (int part = 0; part < parts.length; part++) {
                parts[part] = new byte[lengths.getInt()];
            }
        }
        if (++stage < parts.length) {
            return parts[stage];
        }
        byte[][] message = parts;
        parts = NO_PARTS;
        stage = COUNT;
        receiver.accept(message);
        return count;
    }
}
