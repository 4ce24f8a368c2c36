package io.tempo.internal.codec.serializer;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.value.ClassFields;
import io.tempo.internal.codec.value.Immutables;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Copies a JDK class whose fields cannot be read, by way of its contents. A view, such as a sublist or a key set,
 * cannot exist without its backing collection, so it arrives as a plain collection with the same contents in the same
 * order. The plain collection must have every public type of the original, so that it fits any variable that held the
 * original. If there is none, the class cannot be copied.
 */
public final class ContentsSerializer extends Serializer<Object> {
    private final Function<Object, @Nullable Object[]> takeApart;
    private final Function<@Nullable Object[], Object> build;

    private ContentsSerializer(
            Function<Object, @Nullable Object[]> takeApart, Function<@Nullable Object[], Object> build) {
        this.takeApart = takeApart;
        this.build = build;
    }

    /** Returns the serializer for {@code type}, or null if it is not such a class. */
    @SuppressWarnings({"NullAway", "JdkObsolete"
    }) // The JDK's containers are not annotated, and take back the nulls that they gave.
    public static @Nullable ContentsSerializer of(Class<?> type) {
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
        if (WeakHashMap.class == type || KeptWeakMap.class == type) {
            return new ContentsSerializer(
                    map -> new Object[] {new LinkedHashMap<>((Map<?, ?>) map)},
                    parts -> new KeptWeakMap((Map<?, ?>) parts[0]));
        }
        if (type == new LinkedList<>().reversed().getClass()) {
            return new ContentsSerializer(elements, parts -> new LinkedList<>(Arrays.asList(parts)));
        }
        if (!ClassFields.isJdkClass(type) || Serializable.class.isAssignableFrom(type)) {
            return null;
        }
        if (Path.class.isAssignableFrom(type) && type == Path.of("").getClass()) {
            return new ContentsSerializer(path -> new Object[] {path.toString()}, parts -> Path.of((String) parts[0]));
        }
        if (fits(type, Map.Entry.class, AbstractMap.SimpleImmutableEntry.class)) {
            return new ContentsSerializer(
                    entry -> new Object[] {((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue()},
                    parts -> new AbstractMap.SimpleImmutableEntry<>(parts[0], parts[1]));
        }
        if (fits(type, SortedSet.class, TreeSet.class)) {
            return new ContentsSerializer(set -> new Object[] {new TreeSet<>((SortedSet<?>) set)}, parts -> parts[0]);
        }
        if (fits(type, Set.class, LinkedHashSet.class)) {
            return new ContentsSerializer(elements, ContentsSerializer::setOf);
        }
        if (fits(type, Collection.class, ArrayList.class)) {
            return new ContentsSerializer(elements, parts -> new ArrayList<>(Arrays.asList(parts)));
        }
        if (fits(type, Collection.class, ArrayDeque.class)) {
            return new ContentsSerializer(elements, parts -> new ArrayDeque<>(Arrays.asList(parts)));
        }
        if (type == DelayQueue.class) {
            return new ContentsSerializer(
                    elements,
                    parts -> new DelayQueue<>(
                            Arrays.stream(parts).map(Delayed.class::cast).toList()));
        }
        if (fits(type, SortedMap.class, TreeMap.class)) {
            return new ContentsSerializer(
                    map -> new Object[] {new TreeMap<>((SortedMap<?, ?>) map)}, parts -> parts[0]);
        }
        if (fits(type, Map.class, LinkedHashMap.class)) {
            return new ContentsSerializer(
                    map -> new Object[] {new LinkedHashMap<>((Map<?, ?>) map)}, parts -> parts[0]);
        }
        return null;
    }

    /** Returns a reader for a JDK collection that is refused today, but that format 1 stored as a plain collection. */
    public static @Nullable ContentsSerializer ofFormatOne(Class<?> type) {
        Object view = Map.class.isAssignableFrom(type)
                ? new LinkedHashMap<>().reversed()
                : Set.class.isAssignableFrom(type) ? new LinkedHashSet<>().reversed() : new LinkedHashMap<>().values();
        boolean isCollection = Map.class.isAssignableFrom(type) || Collection.class.isAssignableFrom(type);
        return isCollection && ClassFields.isJdkClass(type) ? of(view.getClass()) : null;
    }

    /**
     * Tells whether {@code type} is a {@code kind}, and {@code plain} has each of its types that a program can name.
     */
    private static boolean fits(Class<?> type, Class<?> kind, Class<?> plain) {
        return kind.isAssignableFrom(type) && hasPublicTypesOf(type, plain);
    }

    private static boolean hasPublicTypesOf(@Nullable Class<?> type, Class<?> plain) {
        if (type == null || type.isAssignableFrom(plain)) {
            return true;
        }
        return !(Modifier.isPublic(type.getModifiers()) && type.getModule().isExported(type.getPackageName()))
                && hasPublicTypesOf(type.getSuperclass(), plain)
                && Arrays.stream(type.getInterfaces()).allMatch(each -> hasPublicTypesOf(each, plain));
    }

    /** If some elements are equal, the original compared by identity, so the copy does too. */
    @SuppressWarnings("NullAway") // As above.
    private static Set<Object> setOf(@Nullable Object[] elements) {
        Set<Object> set = new LinkedHashSet<>(Arrays.asList(elements));
        if (set.size() < elements.length) {
            set = Collections.newSetFromMap(new IdentityHashMap<>());
            Collections.addAll(set, elements);
        }
        return set;
    }

    /**
     * Keeps strong references to the keys that it arrived with. Nothing else refers to those copies, so the map would
     * otherwise soon be empty.
     */
    private static final class KeptWeakMap extends WeakHashMap<Object, Object> {
        @SuppressWarnings({"unused", "FieldCanBeLocal"})
        private final Object[] keys;

        KeptWeakMap(Map<?, ?> contents) {
            super(contents);
            keys = contents.keySet().toArray();
        }
    }

    @Override
    public void write(Kryo kryo, Output output, Object whole) {
        if (!(whole instanceof List || whole instanceof Optional)) {
            SerializerContext.of(kryo).risks().noteBuiltByItsOwnCode(whole);
        }
        writeAll(kryo, output, whole, takeApart.apply(whole));
    }

    @Override
    public Object read(Kryo kryo, Input input, Class<?> type) {
        return build.apply(readAll(kryo, input));
    }

    public static void writeAll(Kryo kryo, Output output, Object whole, @Nullable Object[] parts) {
        output.writeVarInt(parts.length, true);
        SerializerContext.of(kryo).writeParts(whole, () -> {
            for (Object part : parts) {
                kryo.writeClassAndObject(output, part);
            }
        });
    }

    public static @Nullable Object[] readAll(Kryo kryo, Input input) {
        return readAll(kryo, input, input.readVarInt(true));
    }

    public static @Nullable Object[] readAll(Kryo kryo, Input input, int count) {
        @Nullable Object[] parts = new Object[input.validateArrayLength(count)];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = kryo.readClassAndObject(input);
        }
        return parts;
    }
}
