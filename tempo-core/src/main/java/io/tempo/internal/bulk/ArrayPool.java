package io.tempo.internal.bulk;

import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Primitive arrays that held a message for a moment, kept for the next message of the same length. A new array costs
 * more than filling it, since the JVM clears it first. The references are weak, so the pool never keeps memory from the
 * program. Any thread may use it.
 */
public final class ArrayPool {
    private static final int SLOTS = 32;

    private final AtomicReferenceArray<@Nullable WeakReference<Object>> slots = new AtomicReferenceArray<>(SLOTS);

    /** The slot to overwrite when all are in use. A race only changes which array is dropped. */
    private int nextToDrop;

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
        for (int slot = 0; slot < SLOTS && isWorthKeeping(shape); slot++) {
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
        for (int slot = 0; slot < SLOTS && chosen < 0; slot++) {
            WeakReference<Object> reference = slots.get(slot);
            chosen = reference == null || reference.refersTo(null) ? slot : -1;
        }
        slots.set(chosen >= 0 ? chosen : Math.floorMod(nextToDrop++, SLOTS), new WeakReference<>(value));
    }
}
