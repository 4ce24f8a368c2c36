package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.serializer.ContentsSerializer;
import io.tempo.internal.codec.serializer.CopyException;
import io.tempo.internal.codec.serializer.SerializerContext;
import io.tempo.internal.codec.value.SerialForm;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Copies one object in its own serial form: a lambda, an exception, a class of the JDK, or a class with serialization
 * hooks. Java's serialization writes only that object's shell. What it refers to, its parts, goes through Kryo, and so
 * need not be Serializable, keeps its identity, and counts towards the nesting limit.
 *
 * <p>Each part is written at the moment when the shell meets it, since a hook may change it afterwards. So pieces of the
 * shell and parts alternate. That nests Java's streams, which takes much stack, so deep inside a value an object has the
 * form that all have in format 1: a count, all the parts, and then the whole shell. No cycle can lead back to it.
 */
final class JavaFormSerializer extends Serializer<Object> {
    private static final int MAX_DEPTH_IN_PIECES = 64;

    /** Stands where the other form has the count of parts. */
    static final int IN_PIECES = -1;

    // What comes next: the end, a part, or a piece of the shell with this length.
    static final int END = 0;
    static final int PART = -1;

    /** Stands for a part in the shell. Checkpoints hold its name. */
    record Slot(int index) implements Serializable {}

    /**
     * Stands for the first part, and shows the reader the unfinished object before that part, so that parts can refer
     * back to it. Checkpoints hold its name.
     */
    static final class Anchor implements Serializable {
        private static final long serialVersionUID = 1;

        private final transient Object whole;
        transient @Nullable Object part;

        Anchor(Object whole, Object part) {
            this.whole = whole;
            this.part = part;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeObject(whole);
            out.writeObject(part);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            ((JavaFormInput) in).meetWhole(in.readObject());
            part = in.readObject();
        }
    }

    @Override
    public void write(Kryo kryo, Output output, Object whole) {
        if (!(whole instanceof Serializable)) {
            throw new CopyException(whole.getClass(), "Only a lambda of a Serializable interface can be copied.");
        }
        SerializerContext writer = SerializerContext.of(kryo);
        SerialForm form = SerialForm.of(whole.getClass());
        writer.risks().noteBuiltByItsOwnCode(whole);
        writer.risks().noteHooks(whole);
        if (kryo.getDepth() > MAX_DEPTH_IN_PIECES) {
            List<Object> parts = new ArrayList<>();
            byte[] shell = JavaFormOutput.collect(kryo, whole, parts);
            ContentsSerializer.writeAll(kryo, output, whole, parts.toArray());
            output.writeVarInt(shell.length, true);
            output.writeBytes(shell);
        } else if (form.isReplaced() || form.isResolved() || whole instanceof Record) {
            writer.writeParts(whole, () -> JavaFormOutput.write(kryo, output, whole, false));
        } else {
            JavaFormOutput.write(kryo, output, whole, true);
        }
    }

    @Override
    public @Nullable Object read(Kryo kryo, Input input, Class<?> type) {
        SerializerContext reader = SerializerContext.of(kryo);
        Object whole = JavaFormInput.read(kryo, input);
        if (reader.hasMetCycle() && (whole instanceof Map || whole instanceof Set)) {
            reader.afterRead(() -> checkKeys(type, whole instanceof Map<?, ?> map ? map.keySet() : (Set<?>) whole));
        }
        return whole;
    }

    /** Such a container cannot be filled again, as {@code SetOrMapSerializer} does, but it must not arrive wrong. */
    private static void checkKeys(Class<?> type, Set<?> keys) {
        if (!keys.containsAll(new ArrayList<>(keys))) {
            throw new KryoException(
                    "The keys of a " + type.getName() + " are part of a cycle. Use a HashSet or a HashMap.");
        }
    }
}
