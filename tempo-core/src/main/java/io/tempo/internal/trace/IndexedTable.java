package io.tempo.internal.trace;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives each key an entry with an index of its own, from 0 on. Looking up a known key writes nothing. An index stays
 * unused if the heap was too full for its entry.
 */
final class IndexedTable<K, V> {
    private final Map<K, V> entries = new ConcurrentHashMap<>();
    private final AtomicInteger size = new AtomicInteger();
    private final BiFunction<Integer, K, V> factory;
    private final ToIntFunction<V> indexOf;

    IndexedTable(BiFunction<Integer, K, V> factory, ToIntFunction<V> indexOf) {
        this.factory = factory;
        this.indexOf = indexOf;
    }

    @Nullable
    V get(K key) {
        return entries.get(key);
    }

    /** Returns null if the key is new and the table has {@code limit} entries or more. */
    @Nullable
    V entryOf(K key, int limit) {
        V known = entries.get(key);
        if (known != null || size.get() >= limit) {
            return known;
        }
        return entries.computeIfAbsent(key, absent -> {
            int index = size.getAndUpdate(count -> count < limit ? count + 1 : count);
            return index < limit ? factory.apply(index, absent) : null;
        });
    }

    /** Returns the entries by index. Nobody may be adding one. */
    List<V> toList() {
        return entries.values().stream()
                .sorted(Comparator.comparingInt(indexOf))
                .toList();
    }
}
