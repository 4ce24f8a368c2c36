package io.tempo.internal.codec.serializer;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.value.ClassFields;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Copies a record through its canonical constructor. */
public final class RecordSerializer extends Serializer<Object> {
    public final List<Field> components;
    private final Constructor<?> constructor;
    private final @Nullable Method readResolve;

    public RecordSerializer(Class<?> type) {
        List<String> order = Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
        components = ClassFields.of(type).fields().stream()
                .sorted(Comparator.comparingInt(field -> order.indexOf(field.getName())))
                .toList();
        try {
            constructor = type.getDeclaredConstructor(
                    components.stream().map(Field::getType).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new KryoException(e);
        }
        constructor.setAccessible(true);
        readResolve = FieldsSerializer.readResolveOf(type);
    }

    @Override
    public void write(Kryo kryo, Output output, Object record) {
        SerializerContext.of(kryo).risks().noteBuiltByItsOwnCode(record);
        if (readResolve != null) {
            SerializerContext.of(kryo).risks().noteHooks(record);
        }
        SerializerContext.of(kryo)
                .writeParts(record, () -> FieldsSerializer.writeFields(kryo, output, components, record));
    }

    @Override
    public @Nullable Object read(Kryo kryo, Input input, Class<?> type) {
        @Nullable Object[] values = new Object[components.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = FieldsSerializer.readField(kryo, input, components.get(i));
        }
        try {
            return FieldsSerializer.resolve(readResolve, constructor.newInstance(values));
        } catch (ReflectiveOperationException e) {
            throw new KryoException(Objects.requireNonNullElse(e.getCause(), e));
        }
    }
}
