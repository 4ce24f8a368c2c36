package io.tempo.internal.bulk;

import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Primitive arrays that held a message for a moment, kept for the next message of the same length. A new array costs
 * more than filling it, since the JVM clears it first. The references are weak, so the pool never keeps memory from the
 * program. Any thread may use it. Each begins to look at the slots of its own stripe, so threads seldom meet at a slot.
 */
public final class ArrayPool {
    /** The references of a stripe fill a cache line. */
    private static final int SLOTS_A_STRIPE = 16;

    private static final int MOST_KEPT_BY_A_THREAD = 2 * SLOTS_A_STRIPE;

    /** There are few stripes, since a search that finds nothing looks at all of them. */
    private static final int SLOTS = SLOTS_A_STRIPE * Math.min(Stripes.COUNT, 8);

    private final AtomicReferenceArray<@Nullable WeakReference<Object>> slots = new AtomicReferenceArray<>(SLOTS);

    /** Returns a value of this shape, whose elements are undefined. */
    public Object take(Shape shape) {
        Object pooled = poll(shape);
        return pooled != null ? pooled : shape.newValue();
    }

    /** As {@link Region#copy}. */
    public Object copyOf(Region region) {
        Object pooled = poll(region.shape());
        if (pooled == null) {
            return region.copy();
        }
        region.copyTo(Region.ofArray(pooled));
        return pooled;
    }

    private @Nullable Object poll(Shape shape) {
        if (!isWorthKeeping(shape)) {
            return null;
        }
        int first = firstOwnSlot();
        for (int step = 0; step < SLOTS; step++) {
            int slot = (first + step) % SLOTS;
            WeakReference<Object> reference = slots.get(slot);
            Object array = reference == null ? null : reference.get();
            if (array != null
                    && Array.getLength(array) == shape.length()
                    && PrimitiveArray.of(array) == shape.kind()
                    && slots.compareAndSet(slot, reference, null)) {
                return array;
            }
        }
        return null;
    }

    private static int firstOwnSlot() {
        return SLOTS_A_STRIPE * Stripes.ofCurrentThread() % SLOTS;
    }

    private static boolean isWorthKeeping(Shape shape) {
        return shape.isFlat() && shape.bytes() >= Region.LONG_BYTES;
    }

    /** Takes a value back. Nothing else may refer to it. */
    public void recycle(Object value) {
        PrimitiveArray kind = PrimitiveArray.of(value);
        if (kind == null || kind.bytesOf(value) < Region.LONG_BYTES) {
            return;
        }
        int chosen = -1;
        int first = firstOwnSlot();
        for (int step = 0; step < MOST_KEPT_BY_A_THREAD && chosen < 0; step++) {
            int slot = (first + step) % SLOTS;
            WeakReference<Object> reference = slots.get(slot);
            chosen = reference == null || reference.refersTo(null) ? slot : -1;
        }
        if (chosen < 0) {
            chosen = first + Math.floorMod(System.identityHashCode(value), SLOTS_A_STRIPE);
        }
        slots.set(chosen, new WeakReference<>(value));
    }
}
