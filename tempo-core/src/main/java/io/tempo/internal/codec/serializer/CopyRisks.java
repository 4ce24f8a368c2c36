package io.tempo.internal.codec.serializer;

import io.tempo.internal.codec.value.ClassFields;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects, while a value is written, the objects that may not be rebuilt as they were. The writer then makes a trial
 * copy of them, so that a bad value fails at the sender and not at the receiver. An ordinary value has no such objects.
 */
public final class CopyRisks {
    private final List<Object> risky = new ArrayList<>();
    /** The collections that are built from their elements. In a cycle those elements may be half built. */
    private final List<Object> riskyInACycle = new ArrayList<>();

    /** The constants made by {@code new Object()} in the classes written so far. Only their identity gives them a meaning. */
    private final IdentityHashMap<Object, Field> markers = new IdentityHashMap<>(2);

    private boolean isSensitiveToCycles;
    private boolean isWholeValueRisky;

    /** The classes whose serialization hooks have had a trial, or null if hooks get none. */
    private @Nullable Set<Class<?>> triedHooks;

    /** Gives the first object of each class with serialization hooks a trial. By default only the reader runs hooks. */
    public void tryHooks() {
        triedHooks = new HashSet<>();
    }

    public void noteHooks(Object object) {
        if (triedHooks != null && !ClassFields.isJdkClass(object.getClass()) && triedHooks.add(object.getClass())) {
            risky.add(object);
        }
    }

    /** Notes an object whose constructor or hooks look at its parts. */
    public void noteBuiltByItsOwnCode(Object object) {
        isSensitiveToCycles = true;
        if (object instanceof Collection || object instanceof Map) {
            riskyInACycle.add(object);
        }
    }

    void noteMarkers(IdentityHashMap<Object, Field> constants) {
        markers.putAll(constants);
    }

    /** Returns the constant that holds this very object, or null if none is known to. */
    @Nullable
    Field constantHolding(Object plainObject) {
        return markers.get(plainObject);
    }

    /** Notes a collection that may keep its elements in a transient field. */
    void noteLostFields(Object collection) {
        risky.add(collection);
    }

    /** Notes an object that arrives as one of another class, which may not fit the field or array that holds it. */
    public void noteChangeOfClass(Object original, @Nullable Object arriving) {
        isWholeValueRisky |= arriving != null && !original.getClass().isInstance(arriving);
    }

    /** Returns the objects in {@code value} that need a trial copy, or null if there are none, and forgets them. */
    public Object @Nullable [] take(Object value, boolean hasCycle) {
        // Whether a cycle can be rebuilt depends on where it is entered, so its trial starts with the whole value.
        if (hasCycle && (isSensitiveToCycles || !risky.isEmpty())) {
            isWholeValueRisky = true;
            risky.addAll(riskyInACycle);
        }
        if (isWholeValueRisky) {
            risky.addFirst(value);
        }
        Object[] originals = risky.isEmpty() ? null : risky.toArray();
        clear();
        return originals;
    }

    public void clear() {
        if (!markers.isEmpty()) {
            markers.clear();
        }
        risky.clear();
        riskyInACycle.clear();
        isSensitiveToCycles = false;
        isWholeValueRisky = false;
    }
}
