package io.tempo.internal.codec;

import com.esotericsoftware.kryo.util.MapReferenceResolver;
import io.tempo.internal.codec.serializer.CopyException;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the identity of the objects in one value. It also detects a cycle, which is a reference to an object that is
 * still being written or read.
 */
@SuppressWarnings({"rawtypes", "ReferenceEquality"}) // Kryo's signatures, and identity is the point.
final class ReferenceTracker extends MapReferenceResolver {
    /** Recorded for an object that {@code readResolve} replaced with null, since Kryo cannot record null. */
    static final Object NULL = new Object();

    /** The objects whose parts are being written, and that the reader can only make once it has those parts. */
    final Set<Object> unbuilt = Collections.newSetFromMap(new IdentityHashMap<>());

    boolean hasMetCycle;

    /** An object that is about to be written as a separate copy, even if it has been written before. */
    @Nullable
    Object unshared;

    /** The ids of the objects from the root down to the current one, by depth. They are in ascending order. */
    private int[] path = new int[16];

    @Override
    public int addWrittenObject(Object object) {
        Object known = object == unshared ? new Object() : object;
        unshared = null;
        return enter(super.addWrittenObject(known));
    }

    @Override
    public int getWrittenId(Object object) {
        int id = object == unshared ? -1 : super.getWrittenId(object);
        if (id != -1 && isOnPath(id)) {
            if (unbuilt.contains(object)) {
                throw new CopyException(
                        object.getClass(),
                        "It contains itself, and such a class cannot be rebuilt with a cycle. Use a plain class for it.");
            }
            hasMetCycle = true;
        }
        return id;
    }

    @Override
    public int nextReadId(Class type) {
        return enter(super.nextReadId(type));
    }

    @Override
    public @Nullable Object getReadObject(Class type, int id) {
        hasMetCycle = hasMetCycle || isOnPath(id);
        Object known = super.getReadObject(type, id);
        return known == NULL ? null : known;
    }

    private int enter(int id) {
        int depth = kryo.getDepth();
        if (depth >= path.length) {
            path = Arrays.copyOf(path, 2 * depth);
        }
        path[depth] = id;
        return id;
    }

    private boolean isOnPath(int id) {
        return Arrays.binarySearch(path, 1, kryo.getDepth(), id) >= 0;
    }
}
