package io.tempo.internal.codec;

import com.esotericsoftware.kryo.KryoException;
import io.tempo.internal.codec.value.ClassFields;
import io.tempo.internal.codec.value.SerialForm;
import java.io.ObjectStreamClass;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored descriptor of the class of an object in serial form, or of one of its superclasses. Java's serialization
 * silently drops a field that is gone, and leaves a new field at zero. So the fields are compared here, or a job would
 * resume with wrong values.
 *
 * @param type the class of that name now, if there is one
 * @param hasCustomData whether its {@code writeObject} wrote the object
 */
record StoredClass(ObjectStreamClass descriptor, @Nullable Class<?> type, boolean hasCustomData) {
    /** Throws if the fields of {@code levels}, the object's own class first, are not those that the class has now. */
    static void check(List<StoredClass> levels) {
        Class<?> type = levels.getFirst().type;
        if (type == null || ClassFields.isJdkClass(type) || type.isArray()) {
            return;
        }
        List<Class<?>> levelsNow = SerialForm.serialLevelsOf(type);
        List<String> stored = levels.stream()
                .flatMap(level -> level.type != null && levelsNow.contains(level.type)
                        ? fieldsOf(level.descriptor, level.type)
                        : level.lostData())
                .toList();
        List<String> now = levelsNow.stream()
                .flatMap(level -> levels.stream().anyMatch(each -> each.type == level)
                        ? fieldsOf(ObjectStreamClass.lookupAny(level), level)
                        : fieldsOf(ObjectStreamClass.lookupAny(level)))
                .toList();
        FieldChanges.describe(type.getName(), stored, now).ifPresent(change -> {
            throw new KryoException(change);
        });
    }

    private Stream<String> lostData() {
        return Stream.concat(
                fieldsOf(descriptor), hasCustomData ? Stream.of("the data of " + descriptor.getName()) : Stream.of());
    }

    /** The JDK keeps its own classes compatible between its releases, whatever their fields. */
    private static Stream<String> fieldsOf(ObjectStreamClass descriptor, Class<?> level) {
        return ClassFields.isJdkClass(level) ? Stream.of() : fieldsOf(descriptor);
    }

    private static Stream<String> fieldsOf(ObjectStreamClass descriptor) {
        return Arrays.stream(descriptor.getFields())
                .map(field -> (field.isPrimitive() ? field.getType() + " " : "") + descriptor.getName() + "."
                        + field.getName());
    }
}
