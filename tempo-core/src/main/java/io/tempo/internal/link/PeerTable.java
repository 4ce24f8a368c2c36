package io.tempo.internal.link;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One object for each node, made when it is first needed. The table grows with the job, and a read takes no lock. */
public final class PeerTable<T> {
    private final IntFunction<T> factory;
    private volatile AtomicReferenceArray<@Nullable T> entries;

    /** {@code factory} runs under the table's lock, and must take no other. */
    public PeerTable(int nodes, IntFunction<T> factory) {
        this.factory = factory;
        this.entries = new AtomicReferenceArray<>(nodes);
    }

    /** Returns null if the node's object has not been made. */
    public @Nullable T find(int node) {
        AtomicReferenceArray<@Nullable T> known = entries;
        return node < known.length() ? known.get(node) : null;
    }

    public T get(int node) {
        T entry = find(node);
        return entry != null ? entry : make(node);
    }

    private synchronized T make(int node) {
        T entry = find(node);
        if (entry == null) {
            if (node >= entries.length()) {
                AtomicReferenceArray<@Nullable T> longer = new AtomicReferenceArray<>(2 * node + 1);
                IntStream.range(0, entries.length()).forEach(known -> longer.set(known, entries.get(known)));
                entries = longer;
            }
            entry = factory.apply(node);
            entries.set(node, entry);
        }
        return entry;
    }

    /** Returns the objects that have been made, in the order of their nodes. */
    public List<T> all() {
        return IntStream.range(0, entries.length())
                .mapToObj(this::find)
                .filter(Objects::nonNull)
                .toList();
    }
}
