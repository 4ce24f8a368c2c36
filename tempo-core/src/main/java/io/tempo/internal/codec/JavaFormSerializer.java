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
    private static final int MAX_INTERLEAVED_DEPTH = 64;

    /** Stands where the other form has the count of parts. */
    static final int INTERLEAVED = -1;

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

        private final transient Object owner;
        transient @Nullable Object part;

        Anchor(Object owner, Object part) {
            this.owner = owner;
            this.part = part;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeObject(owner);
            out.writeObject(part);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            ((JavaFormInput) in).registerOwner(in.readObject());
            part = in.readObject();
        }
    }

    @Override
    public void write(Kryo kryo, Output output, Object owner) {
        if (!(owner instanceof Serializable)) {
            throw new CopyException(owner.getClass(), "Only a lambda of a Serializable interface can be copied.");
        }
        SerializerContext writer = SerializerContext.of(kryo);
        SerialForm form = SerialForm.of(owner.getClass());
        writer.risks().noteBuiltByItsOwnCode(owner);
        writer.risks().noteHooks(owner);
        if (kryo.getDepth() > MAX_INTERLEAVED_DEPTH) {
            List<Object> parts = new ArrayList<>();
            byte[] stream = JavaFormOutput.collect(kryo, owner, parts);
            ContentsSerializer.writeAll(kryo, output, owner, parts.toArray());
            output.writeVarInt(stream.length, true);
            output.writeBytes(stream);
        } else if (form.isReplaced() || form.isResolved() || owner instanceof Record) {
            writer.writeParts(owner, () -> JavaFormOutput.write(kryo, output, owner, false));
        } else {
            JavaFormOutput.write(kryo, output, owner, true);
        }
    }

    @Override
    public @Nullable Object read(Kryo kryo, Input input, Class<?> type) {
        SerializerContext reader = SerializerContext.of(kryo);
        Object owner = JavaFormInput.read(kryo, input);
        if (reader.hasMetCycle() && (owner instanceof Map || owner instanceof Set)) {
            reader.afterRead(() -> checkKeys(type, owner instanceof Map<?, ?> map ? map.keySet() : (Set<?>) owner));
        }
        return owner;
    }

    /** Such a container cannot be filled again, as {@code SetOrMapSerializer} does, but it must not arrive wrong. */
    private static void checkKeys(Class<?> type, Set<?> keys) {
        if (!keys.containsAll(new ArrayList<>(keys))) {
            throw new KryoException(
                    "The keys of a " + type.getName() + " are part of a cycle. Use a HashSet or a HashMap.");
        }
    }
}
