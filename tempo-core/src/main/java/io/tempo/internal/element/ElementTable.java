package io.tempo.internal.element;

import io.tempo.internal.address.Key;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A hash table whose entries are the elements themselves, which saves an object for each. It is not thread-safe. */
final class ElementTable {
    private static final int FEWEST_BUCKETS = 8;

    private @Nullable LocalElement[] buckets = new LocalElement[FEWEST_BUCKETS];
    private int size;

    /** Returns the key's entry, and adds a vacant one if there is none. */
    LocalElement entryOf(Key key, int hash) {
        for (LocalElement entry = buckets[hash & (buckets.length - 1)]; entry != null; entry = entry.nextInBucket) {
            if (entry.hash == hash && Arrays.equals(entry.keyBytes, key.bytes())) {
                return entry;
            }
        }
        if (size >= buckets.length) {
            resize(2 * buckets.length);
        }
        LocalElement entry = new LocalElement(key, hash);
        link(entry, buckets);
        size++;
        return entry;
    }

    private static void link(LocalElement entry, @Nullable LocalElement[] into) {
        int bucket = entry.hash & (into.length - 1);
        entry.nextInBucket = into[bucket];
        into[bucket] = entry;
    }

    private void resize(int length) {
        @Nullable LocalElement[] resized = new LocalElement[length];
        forEach(entry -> link(entry, resized));
        buckets = resized;
    }

    /** Does nothing if the entry is not in this table. */
    void remove(LocalElement gone) {
        int bucket = gone.hash & (buckets.length - 1);
        LocalElement before = null;
        for (LocalElement entry = buckets[bucket]; entry != null; before = entry, entry = entry.nextInBucket) {
            if (entry.equals(gone)) {
                if (before == null) {
                    buckets[bucket] = entry.nextInBucket;
                } else {
                    before.nextInBucket = entry.nextInBucket;
                }
                if (--size < buckets.length / 8 && buckets.length > FEWEST_BUCKETS) {
                    resize(buckets.length / 2);
                }
                return;
            }
        }
    }

    /** The action must not add or remove entries. */
    void forEach(Consumer<LocalElement> action) {
        for (LocalElement first : buckets) {
            LocalElement entry = first;
            while (entry != null) {
                LocalElement next = entry.nextInBucket;
                action.accept(entry);
                entry = next;
            }
        }
    }

    int size() {
        return size;
    }
}
