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
 * Copies one object by Java's serialization: a lambda, an exception, a class of the JDK, or a class with serialization
 * hooks. The Java stream holds only that object, the <em>owner</em>. The objects that it refers to, its <em>parts</em>,
 * go through Kryo. So they need not be Serializable, they keep their identity, and they count towards the nesting
 * limit.
 *
 * <p>A part is written as soon as the Java stream reaches it, since a hook may change it afterwards. So chunks of the
 * stream and parts are interleaved. That nests Java's streams, which takes much stack. An object deep inside a value is
 * therefore written as all objects were in format 1: a count, all the parts, and then the whole stream. In that layout
 * no part can refer back to the owner.
 */
final class JavaFormSerializer extends Serializer<Object> {
    private static final int MAX_INTERLEAVED_DEPTH = 64;

    /** Marks the interleaved layout. The other layout starts with the count of parts instead. */
    static final int INTERLEAVED = -1;

    // Each item starts with one of these, or with the length of a chunk of the stream.
    static final int END = 0;
    static final int PART = -1;

    /** Takes the place of a part in the Java stream. Checkpoints hold its name. */
    record Slot(int index) implements Serializable {}

    /**
     * Takes the place of the first part. It hands the reader the unfinished owner before any part is read, so that
     * parts can refer back to the owner. Checkpoints hold its name.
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

    /**
     * Throws if a cycle has left keys in the wrong buckets. {@code SetOrMapSerializer} would fill its container again,
     * but one in serial form cannot be refilled.
     */
    private static void checkKeys(Class<?> type, Set<?> keys) {
        if (!keys.containsAll(new ArrayList<>(keys))) {
            throw new KryoException(
                    "The keys of a " + type.getName() + " are part of a cycle. Use a HashSet or a HashMap.");
        }
    }
}
