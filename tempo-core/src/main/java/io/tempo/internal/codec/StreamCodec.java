package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.KryoDataInput;
import com.esotericsoftware.kryo.io.KryoDataOutput;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.TempoException;
import io.tempo.internal.codec.serializer.CopyException;
import io.tempo.internal.codec.serializer.ObjectArraySerializer;
import io.tempo.internal.codec.value.PrimitiveArray;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes values of any size to a stream and reads them back, with no second copy in memory. Checkpoints hold what it
 * writes, so a change to its bytes is a new format. It is for one thread, and of no use once it has thrown.
 */
public final class StreamCodec {
    /** Small enough to stay in the cache on its way through the checksum to the file. */
    private static final int BUFFER_BYTES = 128 << 10;

    /** A trial copy takes memory beside the value itself, so a larger one is not made. */
    private static final int MAX_TRIAL_BYTES = 16 << 20;

    private final ValueKryo kryo;
    private final ChunkedOutput output = new ChunkedOutput();
    private final ChunkedInput input = new ChunkedInput();

    /**
     * A fixed byte layout for some of Tempo's own classes, so that their fields can change without breaking
     * checkpoints.
     */
    public interface Form {
        /** Returns the classes that have this layout. Their order is part of the stored format. */
        List<Class<?>> types();

        void write(Object value, DataOutput out) throws IOException;

        Object read(Class<?> type, DataInput in) throws IOException;
    }

    public StreamCodec(ClassLoader classLoader, int maxNestingDepth, Form form) {
        this(classLoader, maxNestingDepth, form, StoredNames.RELEASED);
    }

    StreamCodec(ClassLoader classLoader, int maxNestingDepth, Form form, StoredNames names) {
        GraphCodec.keepKryoSafe();
        kryo = new ValueKryo(classLoader, maxNestingDepth, names);
        kryo.isSaving = true;
        // A checkpoint may be read much later, when it is too late to refuse it.
        kryo.risks().tryHooks();
        for (PrimitiveArray kind : PrimitiveArray.values()) {
            kryo.register(kind.arrayClass(), new ArraySerializer(kind), StoredIds.of(kind));
        }
        for (int place = 0; place < form.types().size(); place++) {
            kryo.register(form.types().get(place), new FormSerializer(form), StoredIds.FIRST_OF_FORM + place);
        }
    }

    /** Writes each value as a graph of its own, and throws {@link TempoException} for one that cannot be copied. */
    public void write(List<@Nullable Object> values, OutputStream stream) throws IOException {
        output.setOutputStream(stream);
        Object current = values;
        try {
            output.writeVarInt(values.size(), true);
            for (Object value : values) {
                current = value == null ? values : value;
                kryo.writeWhole(output, value, MAX_TRIAL_BYTES);
            }
            output.flush();
        } catch (CopyException cannotCopy) {
            throw new TempoException(cannotCopy.explain(current));
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            if (output.isFlushing) {
                throwIfInputOutput(e);
                throw e;
            }
            throw new TempoException("Cannot copy a " + current.getClass().getTypeName() + ": " + e, e);
        }
    }

    /** Reads what one {@link #write} wrote. It may read ahead, to the end of the stream. */
    public List<@Nullable Object> read(InputStream stream) throws IOException {
        input.setInputStream(stream);
        try {
            List<@Nullable Object> values = new ArrayList<>();
            for (int left = input.readVarInt(true); left > 0; left--) {
                values.add(kryo.readWhole(input));
            }
            return values;
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            throw new TempoException("a value cannot be rebuilt: " + ValueKryo.describeCause(e), ValueKryo.causeOf(e));
        } catch (OutOfMemoryError e) {
            throw new TempoException(
                    "a value cannot be rebuilt: it does not fit into the heap of "
                            + (Runtime.getRuntime().maxMemory() >> 20) + " MiB",
                    e);
        }
    }

    private static void throwIfInputOutput(Throwable thrown) throws IOException {
        if (thrown.getCause() instanceof IOException failure) {
            throw failure;
        }
    }

    /** Returns the schemas of the classes that it has written, by name. */
    public List<ClassSchema> schemas() {
        return schemasOf(kryo.pickedSerializers.keySet());
    }

    /** From now on, adds the class of everything that it writes or reads to a set. */
    public void noteClassesIn(Set<Class<?>> classes) {
        ((NameResolver) kryo.getClassResolver()).classesMet = classes;
    }

    /** As {@link #schemas}, for some of those classes. */
    public List<ClassSchema> schemasOf(Set<Class<?>> classes) {
        return kryo.pickedSerializers.entrySet().stream()
                .filter(entry -> classes.contains(entry.getKey()))
                .flatMap(entry -> ClassSchema.of(entry.getKey(), entry.getValue(), kryo.names).stream())
                .sorted(Comparator.comparing(ClassSchema::className))
                .toList();
    }

    private static final class ChunkedOutput extends Output {
        /** Stays set if the stream throws. That tells an I/O error from a value that cannot be copied. */
        boolean isFlushing;

        ChunkedOutput() {
            super(BUFFER_BYTES, BUFFER_BYTES);
        }

        @Override
        public void flush() {
            isFlushing = true;
            super.flush();
            isFlushing = false;
        }

        void writeArray(PrimitiveArray kind, Object array) {
            int length = Array.getLength(array);
            writeVarInt(length, true);
            for (int from = 0; from < length; ) {
                require(kind.elementBytes());
                int count = Math.min(length - from, (capacity - position) / kind.elementBytes());
                kind.write(array, from, count, buffer, position);
                position += count * kind.elementBytes();
                from += count;
            }
        }
    }

    private static final class ChunkedInput extends Input implements ObjectArraySerializer.Lookahead {
        /** Enough for the name of a class. */
        private static final int PEEK_BYTES = 4096;

        ChunkedInput() {
            super(BUFFER_BYTES);
            // The stream's length is unknown, but a valid array cannot be longer than the heap.
            setMaxArraySize((int) Math.min(Runtime.getRuntime().maxMemory(), Integer.MAX_VALUE));
        }

        @Override
        public Input peek() {
            int count = Math.max(0, optional(PEEK_BYTES));
            return new Input(Arrays.copyOfRange(buffer, position, position + count));
        }

        Object readArray(PrimitiveArray kind) {
            int length = validateArrayLength(readVarInt(true));
            Object array = kind.newArray(length);
            for (int from = 0; from < length; ) {
                require(kind.elementBytes());
                int count = Math.min(length - from, (limit - position) / kind.elementBytes());
                kind.read(buffer, position, array, from, count);
                position += count * kind.elementBytes();
                from += count;
            }
            return array;
        }
    }

    private static final class ArraySerializer extends Serializer<Object> {
        private final PrimitiveArray kind;

        ArraySerializer(PrimitiveArray kind) {
            this.kind = kind;
        }

        @Override
        public void write(Kryo kryo, Output output, Object array) {
            ((ChunkedOutput) output).writeArray(kind, array);
        }

        @Override
        public Object read(Kryo kryo, Input input, Class<?> type) {
            return ((ChunkedInput) input).readArray(kind);
        }
    }

    private static final class FormSerializer extends Serializer<Object> {
        private final Form form;

        FormSerializer(Form form) {
            this.form = form;
        }

        @Override
        public void write(Kryo kryo, Output output, Object value) {
            try {
                form.write(value, new KryoDataOutput(output));
            } catch (IOException e) {
                throw new KryoException(e);
            }
        }

        @Override
        public Object read(Kryo kryo, Input input, Class<?> type) {
            try {
                return form.read(type, new KryoDataInput(input));
            } catch (IOException e) {
                throw new KryoException(e);
            }
        }
    }
}
