package io.tempo.internal.collective.alltoall;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.bulk.Shape;
import io.tempo.internal.collective.base.Port;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A short message as one block of bytes, which other nodes pass on unread. It holds the number of parts, each part
 * after its length, and then the shape and the elements, if there are any. So it is never empty.
 */
final class RelayedMessage {
    private RelayedMessage() {}

    static long bytesOf(byte[][] parts, @Nullable Region elements) {
        long bytes = Integer.BYTES;
        for (byte[] part : parts) {
            bytes += Integer.BYTES + part.length;
        }
        return elements == null
                ? bytes
                : bytes + elements.shape().encodedBytes() + elements.shape().bytes();
    }

    static byte[] encode(byte[][] parts, @Nullable Region elements) {
        byte[] block = new byte[Math.toIntExact(bytesOf(parts, elements))];
        ByteBuffer target = open(block).putInt(parts.length);
        for (byte[] part : parts) {
            target.putInt(part.length).put(part);
        }
        if (elements != null) {
            elements.shape().encode(target);
            elements.encode(0, elements.length(), target);
        }
        return block;
    }

    static Port.Received decode(byte[] block) {
        ByteBuffer source = open(block);
        byte[][] parts = new byte[source.getInt()][];
        for (int part = 0; part < parts.length; part++) {
            parts[part] = new byte[source.getInt()];
            source.get(parts[part]);
        }
        if (!source.hasRemaining()) {
            return new Port.Received(parts, null);
        }
        Shape shape = Shape.decode(source);
        Object array = shape.newValue();
        requireNonNull(Region.of(array)).decode(source, 0, shape.length());
        return new Port.Received(parts, array);
    }

    private static ByteBuffer open(byte[] block) {
        return ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN);
    }
}
