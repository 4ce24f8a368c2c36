package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Serializer;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * What the encoded objects of one class consist of. They hold no field names, so this is stored beside them.
 *
 * @param parts an enum's constants, or the fields in the order written, each primitive one with its type
 */
public record Outline(String className, List<String> parts) {
    private static final List<String> OWN_FORM = List.of("(a serial form of its own)");

    /** Returns nothing for a class whose encoding the program cannot change. */
    static Optional<Outline> of(Class<?> type, Serializer<?> serializer) {
        if (type.isArray() || (Shape.isOfTheJdk(type) && !type.isEnum())) {
            return Optional.empty();
        }
        List<String> parts = switch (serializer) {
            case FieldsSerializer plain -> describe(plain.fields);
            case ComponentsSerializer record -> describe(record.components);
            default ->
                type.isEnum()
                        ? Arrays.stream(type.getEnumConstants())
                                .map(constant -> ((Enum<?>) constant).name())
                                .toList()
                        : OWN_FORM;
        };
        return Optional.of(new Outline(type.getName(), parts));
    }

    private static List<String> describe(List<Field> fields) {
        return fields.stream()
                .map(field -> (field.getType().isPrimitive() ? field.getType() + " " : "") + field.getName())
                .toList();
    }

    /** Says why objects that were written with this outline cannot be read now, if they cannot. */
    public Optional<String> misfit(ClassLoader classLoader) {
        Class<?> type;
        try {
            type = Class.forName(className, false, classLoader);
        } catch (ClassNotFoundException | LinkageError e) {
            return Optional.of("it holds objects of the class " + className + ", which this program lacks");
        }
        List<String> now = of(type, new ValueKryo(classLoader, 1).getDefaultSerializer(type))
                .map(Outline::parts)
                .orElse(List.of());
        boolean fits = parts.equals(type.isEnum() ? now.subList(0, Math.min(now.size(), parts.size())) : now);
        return fits
                ? Optional.empty()
                : Optional.of("the class " + className + " has changed: it had " + parts + ", and now has " + now);
    }
}
