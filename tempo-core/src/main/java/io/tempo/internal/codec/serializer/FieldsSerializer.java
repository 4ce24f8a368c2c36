package io.tempo.internal.codec.serializer;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.value.ClassFields;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies a plain object field by field, and runs no constructor. Kryo's serializer for this fails on a class that
 * extends one of the JDK's, even where that has only transient fields.
 */
public final class FieldsSerializer extends Serializer<Object> {
    public final List<Field> fields;

    /** The method with which a Serializable class replaces each copy, as a singleton does. */
    private final @Nullable Method readResolve;

    /** For a collection that is not Serializable, the transient fields that may hold its elements. */
    private final List<Field> leftOut;

    /** The class's constants that are made by {@code new Object()}. */
    private final IdentityHashMap<Object, Field> markers = new IdentityHashMap<>(2);

    public FieldsSerializer(Class<?> type) {
        for (Class<?> level = type; level != null && !ClassFields.isJdkClass(level); level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                addIfMarker(field);
            }
        }
        this.fields = ClassFields.of(type).fields();
        this.readResolve = readResolveOf(type);
        boolean isCollection = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
        this.leftOut = isCollection && !Serializable.class.isAssignableFrom(type)
                ? ClassFields.transientFieldsOf(type).stream()
                        .filter(Field::trySetAccessible)
                        .toList()
                : List.of();
    }

    private void addIfMarker(Field field) {
        if (Modifier.isStatic(field.getModifiers()) && field.getType() == Object.class && field.trySetAccessible()) {
            Object value = ClassFields.get(field, field.getDeclaringClass());
            if (value != null && value.getClass() == Object.class) {
                markers.put(value, field);
            }
        }
    }

    private void checkMarkers(CopyRisks risks, Object owner) {
        if (!markers.isEmpty()) {
            risks.noteMarkers(markers);
        }
        Field constant = owner.getClass() == Object.class ? risks.constantHolding(owner) : null;
        if (constant != null) {
            throw new CopyException(
                    Object.class,
                    "It is the constant " + constant.getDeclaringClass().getName() + "." + constant.getName()
                            + ", and a copy would be another object. Use an enum constant as a marker.");
        }
    }

    static @Nullable Method readResolveOf(Class<?> type) {
        return Stream.<Class<?>>iterate(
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
        CopyRisks risks = SerializerContext.of(kryo).risks();
        checkMarkers(risks, owner);
        if (!leftOut.isEmpty() && leftOut.stream().anyMatch(field -> ClassFields.get(field, owner) != null)) {
            risks.noteLostFields(owner);
        }
        if (readResolve == null) {
            writeFields(kryo, output, fields, owner);
        } else {
            risks.noteBuiltByItsOwnCode(owner);
            risks.noteHooks(owner);
            SerializerContext.of(kryo).writeParts(owner, () -> writeFields(kryo, output, fields, owner));
        }
    }

    static void writeFields(Kryo kryo, Output output, List<Field> fields, Object owner) {
        for (Field field : fields) {
            try {
                if (field.getType().isPrimitive()) {
                    Object boxed = ClassFields.get(field, owner);
                    writePrimitive(kryo.getSerializer(field.getType()), kryo, output, boxed);
                } else {
                    kryo.writeClassAndObject(output, ClassFields.get(field, owner));
                }
            } catch (CopyException cannotCopy) {
                throw cannotCopy.heldBy(field);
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
        if (type.isPrimitive()) {
            return kryo.getSerializer(type).read(kryo, input, type);
        }
        Object value = kryo.readClassAndObject(input);
        if (value != null && !type.isInstance(value)) {
            throw new KryoException("the field " + field.getDeclaringClass().getName() + "." + field.getName()
                    + " is a " + type.getTypeName() + ", and its value a "
                    + value.getClass().getTypeName());
        }
        return value;
    }

    @Override
    public @Nullable Object read(Kryo kryo, Input input, Class<?> type) {
        Object owner = kryo.newInstance(type);
        if (readResolve == null) {
            kryo.reference(owner);
        }
        return resolve(readResolve, readFields(kryo, input, owner));
    }

    static @Nullable Object resolve(@Nullable Method readResolve, Object copy) {
        try {
            return readResolve == null ? copy : readResolve.invoke(copy);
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
