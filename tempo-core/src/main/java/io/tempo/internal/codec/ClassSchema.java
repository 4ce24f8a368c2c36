package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Serializer;
import io.tempo.internal.codec.serializer.ContentsSerializer;
import io.tempo.internal.codec.serializer.FieldsSerializer;
import io.tempo.internal.codec.serializer.RecordSerializer;
import io.tempo.internal.codec.value.ClassFields;
import io.tempo.internal.codec.value.SerialForm;
import java.io.Externalizable;
import java.io.ObjectStreamClass;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields or constants of one class, as they were when its objects were encoded. The encoded objects hold no field
 * names, so a checkpoint stores this beside them to detect a changed class.
 *
 * @param parts an enum's constants, or the fields in the order written, each primitive one with its type
 * @param fields the stored fields with their declared types, or null if a checkpoint of format 1 does not say
 */
public record ClassSchema(
        String className, List<String> parts, @Nullable List<String> fields) {
    private static final List<String> OWN_FORM = List.of("(a serial form of its own)");

    /** Tempo's internal classes may be renamed between releases, so a schema shows a field of such a type as "?". */
    private static final Pattern INTERNAL = Pattern.compile("io\\.tempo\\.(\\w+\\.)?internal\\..*");

    /** Returns nothing for a class whose encoding the program cannot change. */
    static Optional<ClassSchema> of(Class<?> type, Serializer<?> serializer, StoredNames names) {
        if (type.isArray()
                || (ClassFields.isJdkClass(type) && !type.isEnum())
                || serializer instanceof ContentsSerializer) {
            return Optional.empty();
        }
        String name = names.nameOf(type);
        return Optional.of(
                switch (serializer) {
                    case FieldsSerializer plain -> of(name, plain.fields);
                    case RecordSerializer record -> of(name, record.components);
                    default ->
                        type.isEnum()
                                ? new ClassSchema(name, constantsOf(type), List.of())
                                : new ClassSchema(name, OWN_FORM, serialFieldsOf(type));
                });
    }

    private static ClassSchema of(String name, List<Field> fields) {
        return new ClassSchema(
                name,
                fields.stream()
                        .map(field -> (field.getType().isPrimitive() ? field.getType() + " " : "") + field.getName())
                        .toList(),
                fields.stream().map(ClassSchema::describe).toList());
    }

    private static List<String> constantsOf(Class<?> type) {
        return Arrays.stream(type.getEnumConstants())
                .map(constant -> ((Enum<?>) constant).name())
                .toList();
    }

    /**
     * Returns the fields that must not change. If a class has {@code writeReplace} or {@code serialPersistentFields},
     * its declared fields are not what is stored, so they may change.
     */
    private static List<String> serialFieldsOf(Class<?> type) {
        if (SerialForm.of(type).isReplaced()) {
            return List.of();
        }
        boolean writesAllLevels = Externalizable.class.isAssignableFrom(type);
        List<Class<?>> levels = SerialForm.serialLevelsOf(type);
        Stream<String> declared = ClassFields.of(type).fields().stream()
                .filter(field -> !ClassFields.isJdkClass(field.getDeclaringClass()))
                .filter(field -> writesAllLevels
                        || (levels.contains(field.getDeclaringClass()) && !listsFields(field.getDeclaringClass())))
                .map(ClassSchema::describe);
        Stream<String> listed = levels.stream()
                .filter(level -> !ClassFields.isJdkClass(level) && listsFields(level))
                .flatMap(level ->
                        Arrays.stream(ObjectStreamClass.lookupAny(level).getFields()))
                .map(field -> describe(field.getType()) + " " + field.getName());
        return Stream.concat(declared, listed).toList();
    }

    private static boolean listsFields(Class<?> level) {
        return SerialForm.declaredField(level, "serialPersistentFields").isPresent();
    }

    private static String describe(Field field) {
        return describe(field.getGenericType()) + " " + field.getName();
    }

    /** Leaves out the names of type variables, which mean nothing to the stored objects. */
    private static String describe(Type type) {
        return switch (type) {
            case Class<?> plain -> INTERNAL.matcher(plain.getTypeName()).matches() ? "?" : plain.getTypeName();
            case ParameterizedType generic ->
                Arrays.stream(generic.getActualTypeArguments())
                        .map(ClassSchema::describe)
                        .collect(Collectors.joining(", ", describe(generic.getRawType()) + "<", ">"));
            case GenericArrayType array -> describe(array.getGenericComponentType()) + "[]";
            case WildcardType wildcard -> describe(wildcard.getUpperBounds()[0]);
            default -> "?";
        };
    }

    /** Returns the reason why objects written with this schema cannot be read now, or nothing if they can. */
    public Optional<String> incompatibility(ClassLoader classLoader) {
        return incompatibility(classLoader, StoredNames.RELEASED);
    }

    Optional<String> incompatibility(ClassLoader classLoader, StoredNames names) {
        Class<?> type;
        try {
            type = names.load(className, classLoader);
        } catch (ClassNotFoundException | LinkageError e) {
            return Optional.of("it holds objects of the class " + className + ", which this program lacks");
        }
        GraphCodec.keepKryoSafe();
        ClassSchema now = of(type, new ValueKryo(classLoader, 1, names).getDefaultSerializer(type), names)
                .orElse(new ClassSchema(className, List.of(), List.of()));
        if (!parts.equals(type.isEnum() ? now.parts.subList(0, Math.min(now.parts.size(), parts.size())) : now.parts)) {
            return Optional.of(
                    "the class " + className + " has changed: it had " + parts + ", and now has " + now.parts);
        }
        return fields == null || now.fields == null
                ? Optional.empty()
                : FieldChanges.describe(className, fields, now.fields);
    }
}
