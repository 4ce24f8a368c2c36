package io.tempo.internal.codec.serializer;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies the JDK's plain sets and maps. In a graph with a cycle a key may still be half built when it is put in, and
 * then have the wrong hash or order. So such a container is filled again once the whole graph is there.
 */
public final class SetOrMapSerializer extends Serializer<Object> {
    private static final int DEFAULT_BUCKETS = 16;

    private static final Map<Class<?>, Function<@Nullable Object, Object>> MAKERS = Map.of(
            HashSet.class, buckets -> new HashSet<>((Integer) requireNonNull(buckets)),
            LinkedHashSet.class, order -> new LinkedHashSet<>(),
            TreeSet.class, order -> new TreeSet<>((Comparator<?>) order),
            HashMap.class, buckets -> new HashMap<>((Integer) requireNonNull(buckets)),
            LinkedHashMap.class, order -> new LinkedHashMap<>(16, 0.75f, Boolean.TRUE.equals(order)),
            ConcurrentHashMap.class, buckets -> new ConcurrentHashMap<>((Integer) requireNonNull(buckets) - 1, 1f),
            TreeMap.class, order -> new TreeMap<>((Comparator<?>) order));

    public static boolean handles(Class<?> type) {
        return MAKERS.containsKey(type);
    }

    @Override
    public void write(Kryo kryo, Output output, Object container) {
        Object order = switch (container) {
            case SortedSet<?> set -> set.comparator();
            case SortedMap<?, ?> map -> map.comparator();
            case LinkedHashMap<?, ?> map -> isInAccessOrder(map);
            case LinkedHashSet<?> set -> null;
            case Map<?, ?> map -> buckets(map.keySet());
            default -> buckets((Set<?>) container);
        };
        SerializerContext.of(kryo).writeParts(container, () -> kryo.writeClassAndObject(output, order));
        List<@Nullable Object> parts = new ArrayList<>();
        if (container instanceof Map<?, ?> map) {
            map.forEach((key, value) -> {
                parts.add(key);
                parts.add(value);
            });
        } else {
            parts.addAll((Set<?>) container);
        }
        output.writeVarInt(parts.size(), true);
        parts.forEach(part -> kryo.writeClassAndObject(output, part));
    }

    /**
     * Returns the size of a hash table, which decides its iteration order. No method returns it, but a spliterator
     * splits in half until one bucket is left, so the splits can be counted.
     */
    private static int buckets(Set<?> keys) {
        int buckets = 1;
        for (Spliterator<?> rest = keys.spliterator(); rest.trySplit() != null; ) {
            buckets *= 2;
        }
        return buckets == 1 && keys.isEmpty() ? DEFAULT_BUCKETS : buckets;
    }

    /** No method says whether a map is in access order, so this tries it out on an empty clone. */
    @SuppressWarnings({"unchecked", "NonApiType"})
    private static boolean isInAccessOrder(LinkedHashMap<?, ?> map) {
        LinkedHashMap<Object, Object> probe = (LinkedHashMap<Object, Object>) map.clone();
        probe.clear();
        Stream.of(1, 2, 1).forEach(key -> probe.put(key, key));
        return probe.firstEntry().getKey().equals(2);
    }

    @Override
    public Object read(Kryo kryo, Input input, Class<?> type) {
        SerializerContext reader = SerializerContext.of(kryo);
        Object container = requireNonNull(MAKERS.get(type)).apply(kryo.readClassAndObject(input));
        kryo.reference(container);
        @Nullable Object[] parts = ContentsSerializer.readAll(kryo, input);
        try {
            fill(container, parts);
        } catch (RuntimeException keyIsHalfBuilt) {
            if (!reader.hasMetCycle()) {
                throw keyIsHalfBuilt;
            }
        }
        if (reader.hasMetCycle()) {
            reader.afterRead(() -> fill(container, parts));
        }
        return container;
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // It takes back the nulls that its original held.
    private static void fill(Object container, @Nullable Object[] parts) {
        if (container instanceof Map<?, ?> map) {
            map.clear();
            for (int at = 0; at < parts.length; at += 2) {
                ((Map<Object, Object>) map).put(parts[at], parts[at + 1]);
            }
        } else {
            ((Set<?>) container).clear();
            Collections.addAll((Set<Object>) container, parts);
        }
    }
}
