package io.tempo.internal.bulk;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A view of primitive elements as one sequence, wherever they lie: in an array, a slice of one, the rows of an array of
 * arrays, or a {@link ByteBuffer}. It copies nothing until it is asked to.
 */
public abstract class Region {
    /** From this size on, a value is worth sending in bulk: with no encoded copy, and into the receiver's own array. */
    public static final int LONG_BYTES = 4 << 10;

    private final Shape shape;

    /** Takes consecutive elements of one primitive array or buffer. */
    interface RunVisitor {
        /** {@code done} is the number of elements in the runs before this one. */
        void visit(Object storage, int offset, int count, int done);
    }

    Region(Shape shape) {
        this.shape = shape;
    }

    /** Returns the region of a value that can travel in bulk, and null for any other value. */
    public static @Nullable Region of(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        PrimitiveArray kind = PrimitiveArray.of(value);
        if (kind != null) {
            return StridedRegion.contiguous(value, 0, Shape.flat(kind, Array.getLength(value)));
        }
        if (value instanceof ByteBuffer buffer) {
            Shape shape = new Shape(PrimitiveArray.BYTES, buffer.remaining(), List.of(), buffer.order());
            return StridedRegion.contiguous(buffer, buffer.position(), shape);
        }
        return value instanceof Object[] rows ? RowsRegion.ofRectangle(rows) : null;
    }

    /**
     * As {@link #of}, but null for an array of arrays that has the same row twice. A copy in bulk would make two rows
     * of it.
     */
    public static @Nullable Region ofCopyable(@Nullable Object value) {
        Region region = of(value);
        return region instanceof RowsRegion rows && rows.repeatsRow() ? null : region;
    }

    /** Returns the region of a whole primitive array. */
    public static Region ofArray(Object array) {
        return ofRange(array, 0, Array.getLength(array));
    }

    /** Returns consecutive elements of a primitive array. */
    public static Region ofRange(Object array, int offset, int length) {
        return StridedRegion.contiguous(array, offset, Shape.flat(requireNonNull(PrimitiveArray.of(array)), length));
    }

    /** Returns {@code length} elements of a primitive array, in blocks that begin {@code stride} elements apart. */
    public static Region ofBlocks(Object array, int offset, int length, int blockLength, int stride) {
        Shape shape = Shape.flat(requireNonNull(PrimitiveArray.of(array)), length);
        return blockLength == stride || length <= blockLength
                ? StridedRegion.contiguous(array, offset, shape)
                : new StridedRegion(array, offset, shape, blockLength, stride);
    }

    /** Returns regions of one kind as one. There is at least one of them. */
    public static Region joined(List<Region> regions) {
        return regions.size() == 1 && regions.getFirst().shape.isFlat() ? regions.getFirst() : JoinedRegion.of(regions);
    }

    /** Tells whether one of the first slices may share an element with one of the second. It compares only their extents. */
    public static boolean mayOverlap(Region[] first, Region[] second) {
        IdentityHashMap<Object, int[]> extents = new IdentityHashMap<>(2);
        for (Region region : first) {
            if (region instanceof StridedRegion slice && slice.length() > 0) {
                int[] extent = extents.computeIfAbsent(slice.storage, storage -> new int[] {Integer.MAX_VALUE, 0});
                extent[0] = Math.min(extent[0], slice.offset);
                extent[1] = Math.max(extent[1], slice.end());
            }
        }
        for (Region region : second) {
            if (region instanceof StridedRegion slice && slice.length() > 0) {
                int[] extent = extents.get(slice.storage);
                if (extent != null && slice.offset < extent[1] && extent[0] < slice.end()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the shape in which these elements arrive at a receiver. */
    public final Shape shape() {
        return shape;
    }

    public final int length() {
        return shape.length();
    }

    /** Visits {@code count} elements from the one at {@code from}, and numbers them from {@code done}. */
    abstract void forEachRun(int from, int count, int done, RunVisitor visitor);

    /** Returns the primitive array of which this is the whole, or null. */
    public @Nullable Object wholeArray() {
        return null;
    }

    /** Returns some of the elements, as a flat region. */
    public final Region part(int from, int count) {
        return from == 0 && count == length() && shape.isFlat() ? this : JoinedRegion.partOf(this, from, count);
    }

    /** Writes elements at the position of a little-endian buffer, and moves the position past them. */
    public final void encode(int from, int count, ByteBuffer target) {
        forEachRun(from, count, 0, (storage, offset, length, done) -> {
            if (storage instanceof ByteBuffer buffer) {
                target.put(buffer.slice(offset, length));
            } else {
                shape.kind().put(target, storage, offset, length);
            }
        });
    }

    /** The reverse of {@link #encode}. */
    public final void decode(ByteBuffer source, int from, int count) {
        forEachRun(from, count, 0, (storage, offset, length, done) -> {
            if (storage instanceof ByteBuffer buffer) {
                buffer.put(offset, source, source.position(), length);
                source.position(source.position() + length);
            } else {
                shape.kind().get(source, storage, offset, length);
            }
        });
    }

    /** Copies all elements to the start of a region of the same kind. */
    public final void copyTo(Region target) {
        copyTo(target, 0, length());
    }

    /** Copies the elements in [from, to) to the same places in a region of the same kind. */
    public final void copyTo(Region target, int from, int to) {
        forEachRun(
                from,
                to - from,
                from,
                (source, start, length, at) -> target.forEachRun(
                        at,
                        length,
                        0,
                        (storage, offset, part, done) -> copyRun(source, start + done, storage, offset, part)));
    }

    private static void copyRun(Object source, int from, Object target, int at, int count) {
        if (target instanceof ByteBuffer into) {
            into.put(at, source instanceof ByteBuffer buffer ? buffer : ByteBuffer.wrap((byte[]) source), from, count);
        } else if (source instanceof ByteBuffer buffer) {
            buffer.get(from, (byte[]) target, at, count);
        } else {
            System.arraycopy(source, from, target, at, count);
        }
    }

    /** Returns a new value of this shape that holds the elements. */
    public final Object copy() {
        Object whole = wholeArray();
        if (whole != null) {
            return shape.kind().copy(whole);
        }
        Object copy = shape.newValue();
        copyTo(requireNonNull(of(copy)));
        return copy;
    }
}
