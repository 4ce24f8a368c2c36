package io.tempo.internal.shared;

import io.tempo.internal.shared.handle.SharedCopy;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.sync.Signal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The shared values that this node has or is fetching. Any thread may call it. */
final class LocalCopies {
    /** It changes only under this object's lock. */
    private final Map<SharedRef, Entry> entries = new ConcurrentHashMap<>();

    /** Released values that a rollback may need. No handle reaches them. Guarded by this. */
    private final Map<SharedRef, SharedCopy.Contents> retained = new HashMap<>();

    /** @param settled fires when the copy is here or has been dropped, or else with what a failed fetch must throw */
    record Entry(SharedCopy copy, Signal<Optional<Supplier<RuntimeException>>> settled) {
        private Entry() {
            this(new SharedCopy(), new Signal<>());
        }
    }

    @Nullable
    Entry find(SharedRef value) {
        return entries.get(value);
    }

    /** Returns the value's entry. If that is new, {@code fetch} is called with it and must get it settled. */
    Entry open(SharedRef value, Consumer<Entry> fetch) {
        Entry entry;
        synchronized (this) {
            entry = entries.get(value);
            if (entry != null) {
                return entry;
            }
            entry = new Entry();
            entries.put(value, entry);
        }
        fetch.accept(entry);
        return entry;
    }

    /** Returns the value for another node or a checkpoint, or null if it is not here. */
    synchronized SharedCopy.@Nullable Contents contentsOf(SharedRef value) {
        Entry entry = entries.get(value);
        SharedCopy.Contents contents = entry == null ? null : entry.copy.contents();
        return contents != null ? contents : retained.get(value);
    }

    /** Adds a value that was shared or loaded on this node. */
    void install(SharedRef value, SharedCopy.Contents contents) {
        Entry entry;
        synchronized (this) {
            entry = entries.computeIfAbsent(value, unused -> new Entry());
            entry.copy.set(contents);
        }
        entry.settled.fire(Optional.empty());
    }

    /** Keeps a value that a leaving node has handed over. A handle reaches it after its next fetch. */
    synchronized void retain(SharedRef value, SharedCopy.Contents contents) {
        retained.put(value, contents);
    }

    /** Ends a fetch. Returns false if the entry has been dropped meanwhile. */
    boolean complete(SharedRef value, Entry entry, SharedCopy.Contents contents) {
        synchronized (this) {
            if (!entry.equals(entries.get(value))) {
                return false;
            }
            entry.copy.set(contents);
        }
        entry.settled.fire(Optional.empty());
        return true;
    }

    /** Ends a fetch that has failed, unless the value has come otherwise. The next {@code get} tries again. */
    void fail(SharedRef value, Entry entry, Supplier<RuntimeException> problem) {
        synchronized (this) {
            if (entry.copy.contents() != null || !entries.remove(value, entry)) {
                return;
            }
        }
        entry.settled.fire(Optional.of(problem));
    }

    /** Takes the value away from all handles. With {@code retains}, {@link #contentsOf} still gives it. */
    void drop(SharedRef value, boolean retains) {
        Entry entry;
        synchronized (this) {
            SharedCopy.Contents contents = contentsOf(value);
            if (retains && contents != null) {
                retained.put(value, contents);
            } else {
                retained.remove(value);
            }
            entry = entries.remove(value);
            if (entry == null) {
                return;
            }
            entry.copy.set(null);
        }
        entry.settled.fire(Optional.empty());
    }

    void dropAll() {
        List.copyOf(entries.keySet()).forEach(value -> drop(value, false));
        synchronized (this) {
            retained.clear();
        }
    }
}
