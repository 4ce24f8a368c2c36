package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Copies a closed class by its contents. Views, such as a sublist or a key set, have no life apart from their owner,
 * so they arrive as the plain collection with the same contents in the same order.
 */
final class ContentsSerializer extends Serializer<Object> {
    private final Function<Object, @Nullable Object[]> takeApart;
    private final Function<@Nullable Object[], Object> build;

    private ContentsSerializer(
            Function<Object, @Nullable Object[]> takeApart, Function<@Nullable Object[], Object> build) {
        this.takeApart = takeApart;
        this.build = build;
    }

    /** Returns the serializer for {@code type}, or null if it is not such a class. */
    @SuppressWarnings("NullAway") // The JDK's containers are not annotated, and take back the nulls that they gave.
    static @Nullable ContentsSerializer of(Class<?> type) {
        Function<Object, Object[]> elements = collection -> ((Collection<?>) collection).toArray();
        if (Immutables.isImmutableList(type)) {
            return new ContentsSerializer(
                    elements,
                    parts -> type == List.of(0).getClass()
                            ? List.of(parts)
                            : Arrays.stream(parts).toList());
        }
        if (type == Optional.class) {
            return new ContentsSerializer(
                    optional -> ((Optional<?>) optional).stream().toArray(),
                    parts -> Arrays.stream(parts).findFirst());
        }
        if (!Shape.isOfTheJdk(type) || Serializable.class.isAssignableFrom(type)) {
            return null;
        }
        if (Path.class.isAssignableFrom(type) && type == Path.of("").getClass()) {
            return new ContentsSerializer(path -> new Object[] {path.toString()}, parts -> Path.of((String) parts[0]));
        }
        if (Map.Entry.class.isAssignableFrom(type)) {
            return new ContentsSerializer(
                    entry -> new Object[] {((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue()},
                    parts -> new AbstractMap.SimpleImmutableEntry<>(parts[0], parts[1]));
        }
        if (SortedSet.class.isAssignableFrom(type)) {
            return new ContentsSerializer(set -> new Object[] {new TreeSet<>((SortedSet<?>) set)}, parts -> parts[0]);
        }
        if (Set.class.isAssignableFrom(type)) {
            return new ContentsSerializer(elements, parts -> new LinkedHashSet<>(Arrays.asList(parts)));
        }
        if (Collection.class.isAssignableFrom(type)) {
            return new ContentsSerializer(elements, parts -> new ArrayList<>(Arrays.asList(parts)));
        }
        if (Map.class.isAssignableFrom(type)) {
            return new ContentsSerializer(
                    map -> new Object[] {new LinkedHashMap<>((Map<?, ?>) map)}, parts -> parts[0]);
        }
        return null;
    }

    @Override
    public void write(Kryo kryo, Output output, Object whole) {
        writeAll(kryo, output, whole, takeApart.apply(whole));
    }

    @Override
    public Object read(Kryo kryo, Input input, Class<?> type) {
        return build.apply(readAll(kryo, input));
    }

    static void writeAll(Kryo kryo, Output output, Object whole, @Nullable Object[] parts) {
        output.writeVarInt(parts.length, true);
        ((ValueKryo) kryo).writeParts(whole, () -> {
            for (Object part : parts) {
                kryo.writeClassAndObject(output, part);
            }
        });
    }

    static @Nullable Object[] readAll(Kryo kryo, Input input) {
        @Nullable Object[] parts = new Object[input.readVarInt(true)];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = kryo.readClassAndObject(input);
        }
        return parts;
    }
}
