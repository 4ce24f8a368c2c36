package io.tempo.internal.codec.serializer;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Copies a {@link ByteBuffer} inside a graph. The copy has the same bytes, position, limit and byte order, and is direct
 * or read-only if the original is. So a body that has captured a buffer reads the same on every node.
 */
public final class ByteBufferSerializer extends Serializer<ByteBuffer> {
    @Override
    public void write(Kryo kryo, Output output, ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.capacity()];
        buffer.duplicate().clear().get(bytes);
        output.writeBoolean(buffer.isDirect());
        output.writeBoolean(buffer.isReadOnly());
        output.writeBoolean(buffer.order().equals(ByteOrder.BIG_ENDIAN));
        output.writeVarInt(buffer.position(), true);
        output.writeVarInt(buffer.limit(), true);
        bytesSerializer(kryo).write(kryo, output, bytes);
    }

    @Override
    public ByteBuffer read(Kryo kryo, Input input, Class<? extends ByteBuffer> type) {
        boolean isDirect = input.readBoolean();
        boolean isReadOnly = input.readBoolean();
        ByteOrder order = input.readBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        int position = input.readVarInt(true);
        int limit = input.readVarInt(true);
        byte[] bytes = bytesSerializer(kryo).read(kryo, input, byte[].class);
        ByteBuffer buffer = isDirect ? ByteBuffer.allocateDirect(bytes.length).put(bytes) : ByteBuffer.wrap(bytes);
        buffer.position(position).limit(limit);
        return (isReadOnly ? buffer.asReadOnlyBuffer() : buffer).order(order);
    }

    @SuppressWarnings("unchecked")
    private static Serializer<byte[]> bytesSerializer(Kryo kryo) {
        return kryo.getSerializer(byte[].class);
    }
}
