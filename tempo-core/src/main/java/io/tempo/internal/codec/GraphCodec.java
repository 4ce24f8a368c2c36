package io.tempo.internal.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import io.tempo.LimitExceededException;
import io.tempo.TempoException;
import io.tempo.internal.codec.serializer.CopyException;
import io.tempo.internal.codec.serializer.PrimitiveArraySerializer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes any graph of objects through one Kryo, for one thread at a time. */
final class GraphCodec {
    private static final int KEPT_BUFFER_BYTES = 1 << 16;

    static {
        keepKryoSafe();
    }

    /**
     * Must run before Kryo loads. Otherwise Kryo probes sun.misc.Unsafe, which Tempo never uses, and the JDK prints a
     * warning.
     */
    static void keepKryoSafe() {
        System.getProperties().putIfAbsent("kryo.unsafe", "false");
    }

    private final ValueKryo kryo;
    private final byte[] buffer;
    private final int maxMessageBytes;
    private final int maxNestingDepth;

    GraphCodec(ClassLoader classLoader, int maxMessageBytes, int maxNestingDepth, @Nullable Handles handles) {
        this.kryo = new ValueKryo(classLoader, maxNestingDepth, StoredNames.RELEASED);
        this.kryo.exports = HandleSerializer.of(handles);
        this.buffer = new byte[Math.min(KEPT_BUFFER_BYTES, maxMessageBytes)];
        this.maxMessageBytes = maxMessageBytes;
        this.maxNestingDepth = maxNestingDepth;
    }

    /** From now on, writes what {@code parts} gives for each object that an exception refers to. */
    GraphCodec withExceptionParts(Function<Object, @Nullable Object> parts) {
        kryo.exceptionParts = parts;
        return this;
    }

    byte[] encode(byte prefix, Object value) {
        try {
            PrimitiveArraySerializer.BulkOutput output =
                    new PrimitiveArraySerializer.BulkOutput(buffer, maxMessageBytes);
            output.writeByte(prefix);
            kryo.writeWhole(output, value, maxMessageBytes);
            byte[] encoded = output.toBytes();
            kryo.exports.finish(encoded);
            return encoded;
        } catch (CopyException cannotCopy) {
            throw new TempoException(cannotCopy.explain(value));
        } catch (KryoBufferOverflowException e) {
            throw tooLarge(value, maxMessageBytes);
        } catch (StackOverflowError e) {
            throw tooDeep(value, "for this thread's stack, though within tempo.limits.nesting-depth");
        } catch (RuntimeException | LinkageError e) {
            if (e instanceof KryoException && String.valueOf(e.getMessage()).startsWith("Max depth exceeded")) {
                throw tooDeep(value, "for tempo.limits.nesting-depth, which is " + maxNestingDepth);
            }
            throw new TempoException("Cannot copy a " + value.getClass().getTypeName() + ": " + e, e);
        }
    }

    private static LimitExceededException tooDeep(Object value, String limit) {
        return new LimitExceededException("A " + value.getClass().getTypeName() + " nests objects too deeply " + limit
                + ". Send a long chain as a list or an array.");
    }

    @Nullable
    Object decode(byte[] encoded, int start) {
        try {
            return kryo.readWhole(new Input(encoded, start, encoded.length - start));
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            throw new TempoException(
                    "A value arrived, but cannot be rebuilt here: " + ValueKryo.describeCause(e), ValueKryo.causeOf(e));
        }
    }

    static LimitExceededException tooLarge(Object value, int maxMessageBytes) {
        return new LimitExceededException(
                "A " + value.getClass().getTypeName() + " takes more than the " + maxMessageBytes
                        + " bytes that tempo.limits.message-size allows. Send it in pieces, or raise the limit.");
    }
}
