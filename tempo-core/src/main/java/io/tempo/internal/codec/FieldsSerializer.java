package io.tempo.internal.codec;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies a plain object field by field, and runs no constructor. Kryo's serializer for this fails on a class that
 * extends one of the JDK's, even where that has only transient fields.
 */
final class FieldsSerializer extends Serializer<Object> {
    final List<Field> fields;

    /** What a Serializable class puts in the place of each copy, as a singleton does. */
    private final @Nullable Method readResolve;

    FieldsSerializer(Class<?> type) {
        this.fields = Shape.of(type).fields();
        this.readResolve = Stream.<Class<?>>iterate(
                        type,
                        level -> level != null && Serializable.class.isAssignableFrom(level),
                        Class::getSuperclass)
                .flatMap(level -> Arrays.stream(level.getDeclaredMethods())
                        .filter(method -> level == type || !Modifier.isPrivate(method.getModifiers())))
                .filter(method -> method.getName().equals("readResolve")
                        && method.getParameterCount() == 0
                        && method.trySetAccessible())
                .findFirst()
                .orElse(null);
    }

    @Override
    public void write(Kryo kryo, Output output, Object owner) {
        if (readResolve == null) {
            writeFields(kryo, output, fields, owner);
        } else {
            ((ValueKryo) kryo).writeParts(owner, () -> writeFields(kryo, output, fields, owner));
        }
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
        if (readResolve == null) {
            return ((ValueKryo) kryo).readInto(owner, () -> readFields(kryo, input, owner));
        }
        try {
            return readResolve.invoke(readFields(kryo, input, owner));
        } catch (ReflectiveOperationException e) {
            throw new KryoException(Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    private Object readFields(Kryo kryo, Input input, Object owner) {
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
