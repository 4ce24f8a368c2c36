package io.tempo.internal.bulk;

import static java.util.Objects.requireNonNull;

import io.tempo.Slice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Checks the arrays, slices and buffers that a program passes to a call, and returns their regions. */
public final class Arguments {
    /** A slice has no public way to its elements. */
    private static final VarHandle REGION_OF_SLICE = findRegionField();

    private Arguments() {}

    private static VarHandle findRegionField() {
        try {
            return MethodHandles.privateLookupIn(Slice.class, MethodHandles.lookup())
                    .findVarHandle(Slice.class, "region", Region.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Slice has no field that holds its region.", e);
        }
    }

    public static Region regionOf(Slice<?> slice) {
        return (Region) REGION_OF_SLICE.get(requireNonNull(slice, "slice"));
    }

    /** Returns the region of something that {@code method} will overwrite, or throws. */
    public static Region writable(@Nullable Object argument, String method) {
        Region region = argument instanceof Slice<?> slice ? regionOf(slice) : Region.of(argument);
        if (region == null) {
            throw new IllegalArgumentException(method + " takes a primitive array, a slice, a rectangular array of"
                    + " primitive arrays or a ByteBuffer, but got " + describe(argument) + ".");
        }
        if (argument instanceof ByteBuffer buffer && buffer.isReadOnly()) {
            throw new IllegalArgumentException(method + " cannot write to a read-only ByteBuffer.");
        }
        return region;
    }

    /** Names a value that has no region. */
    public static String describe(@Nullable Object value) {
        if (value == null) {
            return "null";
        }
        Class<?> element = value.getClass();
        while (element.isArray()) {
            element = element.getComponentType();
        }
        boolean isRagged = value instanceof Object[] && element.isPrimitive() && Region.of(value) == null;
        return "a " + value.getClass().getTypeName() + (isRagged ? " whose rows are null or differ in length" : "");
    }
}
