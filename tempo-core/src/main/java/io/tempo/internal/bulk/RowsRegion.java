package io.tempo.internal.bulk;

import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The elements of a rectangular array of primitive arrays, row by row. */
final class RowsRegion extends Region {
    /** The innermost arrays. */
    private final Object[] rows;

    private final int rowLength;

    private RowsRegion(Shape shape, Object[] rows) {
        super(shape);
        this.rows = rows;
        this.rowLength = shape.dimensions().getLast();
    }

    /** Returns null unless the innermost arrays are primitive, none is null, and all at one depth are equally long. */
    static @Nullable RowsRegion ofRectangle(Object[] outer) {
        int rank = 0;
        Class<?> element = outer.getClass();
        for (; element.isArray(); element = element.getComponentType()) {
            rank++;
        }
        PrimitiveArray kind = PrimitiveArray.withElement(element);
        if (kind == null) {
            return null;
        }
        List<Integer> dimensions = new ArrayList<>(List.of(outer.length));
        Object[] level = outer;
        while (true) {
            int length = commonLength(level);
            long count = (long) level.length * length;
            if (length < 0 || count > Integer.MAX_VALUE) {
                return null;
            }
            dimensions.add(length);
            if (dimensions.size() == rank) {
                return new RowsRegion(new Shape(kind, (int) count, dimensions, null), level);
            }
            level = Arrays.stream(level)
                    .flatMap(array -> Arrays.stream((Object[]) array))
                    .toArray();
        }
    }

    /** Returns -1 if an array is null or their lengths differ. */
    private static int commonLength(@Nullable Object[] arrays) {
        int length = arrays.length == 0 || arrays[0] == null ? 0 : Array.getLength(arrays[0]);
        for (Object array : arrays) {
            if (array == null || Array.getLength(array) != length) {
                return -1;
            }
        }
        return length;
    }

    boolean repeatsRow() {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(rows.length));
        for (Object row : rows) {
            if (!seen.add(row)) {
                return true;
            }
        }
        return false;
    }

    @Override
    void forEachRun(int from, int count, int done, RunVisitor visitor) {
        for (int visited = 0; visited < count; ) {
            int skipped = (from + visited) % rowLength;
            int length = Math.min(rowLength - skipped, count - visited);
            visitor.visit(rows[(from + visited) / rowLength], skipped, length, done + visited);
            visited += length;
        }
    }
}
