package io.tempo.internal.codec;

import io.tempo.internal.bulk.Stripes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends objects that are costly to make, each to one thread at a time. It begins with one slot, and doubles its slots
 * whenever two threads meet at one, until it has one for each stripe. From then on it grows only if all are in use. So
 * a node with little traffic makes one object, and busy cores share no memory that they write.
 */
public final class StripedPool<T> {
    private final Supplier<T> factory;

    /** Its size is a power of two. A longer list begins with the same slots, so growing loses no object. */
    private volatile List<Slot<T>> slots = List.of(new Slot<>());

    private static final class Slot<T> {
        /** The flag is in the middle of an array, so that it has a cache line to itself. */
        private static final int IN_USE = 16;

        private final AtomicIntegerArray padded = new AtomicIntegerArray(2 * IN_USE);

        /** Only the thread that has acquired the slot may use it. */
        private @Nullable T object;

        boolean tryAcquire() {
            return padded.get(IN_USE) == 0 && padded.compareAndSet(IN_USE, 0, 1);
        }

        void release() {
            padded.setRelease(IN_USE, 0);
        }
    }

    public StripedPool(Supplier<T> factory) {
        this.factory = factory;
    }

    /** Applies {@code work} to an object. If it throws, the object is never lent again, since its state is unknown. */
    public <R extends @Nullable Object> R use(Function<T, R> work) {
        Slot<T> slot = acquire();
        boolean isSound = false;
        try {
            if (slot.object == null) {
                slot.object = factory.get();
            }
            R result = work.apply(slot.object);
            isSound = true;
            return result;
        } finally {
            if (!isSound) {
                slot.object = null;
            }
            slot.release();
        }
    }

    private Slot<T> acquire() {
        int home = Stripes.ofCurrentThread();
        while (true) {
            List<Slot<T>> seen = slots;
            int probes = seen.size() < Stripes.COUNT ? 1 : seen.size();
            for (int probe = 0; probe < probes; probe++) {
                Slot<T> slot = seen.get((home + probe) & (seen.size() - 1));
                if (slot.tryAcquire()) {
                    return slot;
                }
            }
            growFrom(seen.size());
        }
    }

    private synchronized void growFrom(int size) {
        if (slots.size() == size) {
            List<Slot<T>> more = new ArrayList<>(slots);
            while (more.size() < 2 * size) {
                more.add(new Slot<>());
            }
            slots = List.copyOf(more);
        }
    }
}
