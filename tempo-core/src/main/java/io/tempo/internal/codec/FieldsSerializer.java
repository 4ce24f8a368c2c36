package io.tempo.internal.codec;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies a plain object field by field, and runs no constructor. Kryo's serializer for this fails on a class that
 * extends one of the JDK's, even where that has only transient fields.
 */
final class FieldsSerializer extends Serializer<Object> {
    private final List<Field> fields;

    FieldsSerializer(Class<?> type) {
        this.fields = Shape.of(type).fields();
    }

    @Override
    public void write(Kryo kryo, Output output, Object owner) {
        writeFields(kryo, output, fields, owner);
    }

    static void writeFields(Kryo kryo, Output output, List<Field> fields, Object owner) {
        for (Field field : fields) {
            try {
                if (field.getType().isPrimitive()) {
                    Object boxed = Shape.get(field, owner);
                    writePrimitive(kryo.getSerializer(field.getType()), kryo, output, boxed);
                } else {
                    kryo.writeClassAndObject(output, Shape.get(field, owner));
                }
            } catch (Refusal refusal) {
                throw refusal.heldBy(field);
            }
        }
    }

    @SuppressWarnings("unchecked") // It is the serializer of the field's own type.
    private static void writePrimitive(Serializer<?> serializer, Kryo kryo, Output output, @Nullable Object boxed) {
        ((Serializer<Object>) serializer).write(kryo, output, requireNonNull(boxed));
    }

    @SuppressWarnings("unchecked") // As above.
    static @Nullable Object readField(Kryo kryo, Input input, Field field) {
        Class<?> type = field.getType();
        return type.isPrimitive() ? kryo.getSerializer(type).read(kryo, input, type) : kryo.readClassAndObject(input);
    }

    @Override
    public Object read(Kryo kryo, Input input, Class<?> type) {
        Object owner = kryo.newInstance(type);
        kryo.reference(owner);
        for (Field field : fields) {
            try {
                field.set(owner, readField(kryo, input, field));
            } catch (IllegalAccessException e) {
                throw new KryoException(e);
            }
        }
        return owner;
    }
}
