package io.tempo.internal.codec.serializer;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.value.PrimitiveArray;

/** Copies a primitive array inside a graph in one piece, where Kryo would go element by element. */
public final class PrimitiveArraySerializer extends Serializer<Object> {
    private final PrimitiveArray kind;

    public PrimitiveArraySerializer(PrimitiveArray kind) {
        this.kind = kind;
    }

    @Override
    public void write(Kryo kryo, Output output, Object array) {
        ((BulkOutput) output).writeArray(kind, array);
    }

    @Override
    public Object read(Kryo kryo, Input input, Class<?> type) {
        int bytes = input.validateArrayLength(input.readVarInt(true));
        int start = input.position();
        input.skip(bytes);
        return kind.read(input.getBuffer(), start, bytes);
    }

    public static final class BulkOutput extends Output {
        public BulkOutput(byte[] buffer, int maxBytes) {
            super(buffer, maxBytes);
        }

        void writeArray(PrimitiveArray kind, Object array) {
            if (kind.bytesOf(array) > maxCapacity - position) {
                throw new KryoBufferOverflowException("An array does not fit.");
            }
            int bytes = (int) kind.bytesOf(array);
            writeVarInt(bytes, true);
            require(bytes);
            kind.write(array, buffer, position);
            position += bytes;
        }
    }
}
