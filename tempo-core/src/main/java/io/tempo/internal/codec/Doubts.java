package io.tempo.internal.codec;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects, while a value is written, the signs that it may not be rebuilt as it was. If there are any, it makes a
 * trial copy of the doubtful objects, so that the sender refuses the value. Ordinary values raise no doubt.
 */
final class Doubts {
    /** Bounds the comparison of a collection, which may compute its elements and have billions. */
    private static final int MOST_COMPARED = 1 << 16;

    private final List<Object> doubtful = new ArrayList<>();

    /** The collections that are built from their elements, which in a cycle may be unfinished. */
    private final List<Object> doubtfulInACycle = new ArrayList<>();

    private boolean mindsCycles;
    private boolean doubtsTheWhole;

    /** The classes whose hooks have had a trial, or null if hooks get none. */
    private @Nullable Set<Class<?>> triedHooks;

    /** Kept between trials, since it is slow to make. One that has thrown is not put back. */
    private @Nullable ValueKryo idle;

    /** Gives the first object of each class with hooks a trial. Otherwise the reader is the first to run them. */
    void tryHooks() {
        triedHooks = new HashSet<>();
    }

    void noteHooks(Object object) {
        if (triedHooks != null && !Shape.isOfTheJdk(object.getClass()) && triedHooks.add(object.getClass())) {
            doubtful.add(object);
        }
    }

    /** Notes an object whose constructor or hooks look at its parts. */
    void noteBuiltByItsOwnCode(Object object) {
        mindsCycles = true;
        if (object instanceof Collection || object instanceof Map) {
            doubtfulInACycle.add(object);
        }
    }

    /** Notes a collection that may keep its elements in a transient field. */
    void noteLostFields(Object collection) {
        doubtful.add(collection);
    }

    /** An object of another class may not fit the field or array that holds it. */
    void noteChangeOfClass(Object original, @Nullable Object arriving) {
        doubtsTheWhole |= arriving != null && !original.getClass().isInstance(arriving);
    }

    /** Throws a {@link CopyException} if the trial fails. There is no trial of more than {@code maxBytes}. */
    void settle(ValueKryo writer, Object value, boolean hasCycle, int maxBytes) {
        // Whether a cycle can be rebuilt depends on where it is entered, so its trial starts with the whole value.
        if (hasCycle && (mindsCycles || !doubtful.isEmpty())) {
            doubtsTheWhole = true;
            doubtful.addAll(doubtfulInACycle);
        }
        if (doubtsTheWhole) {
            doubtful.addFirst(value);
        }
        Object[] originals = doubtful.isEmpty() ? null : doubtful.toArray();
        clear();
        if (originals != null) {
            tryOut(writer, originals, hasCycle, maxBytes);
        }
    }

    private void clear() {
        doubtful.clear();
        doubtfulInACycle.clear();
        mindsCycles = false;
        doubtsTheWhole = false;
    }

    private void tryOut(ValueKryo writer, Object[] originals, boolean hasCycle, int maxBytes) {
        ValueKryo kryo = idle != null ? idle : writer.forTrial();
        idle = null;
        BulkSerializer.BulkOutput output = new BulkSerializer.BulkOutput(new byte[Math.min(256, maxBytes)], maxBytes);
        try {
            kryo.writeClassAndObject(output, originals);
        } catch (KryoBufferOverflowException tooLargeToTry) {
            return;
        }
        kryo.doubts.clear();
        String advice = hasCycle ? " Where keys lead back to their set or map, use a HashSet or a HashMap." : "";
        Object[] copies;
        try {
            copies = (Object[]) kryo.readWhole(new Input(output.getBuffer(), 0, output.position()));
        } catch (RuntimeException | LinkageError e) {
            throw new CopyException(
                    originals[0].getClass(), "A trial copy cannot be rebuilt: " + ValueKryo.inWords(e) + "." + advice);
        }
        idle = kryo;
        for (int i = 0; copies != null && i < originals.length; i++) {
            if (!hasSameContents(originals[i], copies[i])) {
                throw new CopyException(
                        originals[i].getClass(),
                        "A trial copy does not have its contents."
                                + (hasCycle ? advice : " Put them into a plain list, set or map."));
            }
        }
    }

    /** Elements need not have {@code equals}, so this compares counts. */
    private static boolean hasSameContents(Object original, @Nullable Object copy) {
        List<Integer> expected;
        try {
            expected = countsOf(original);
        } catch (RuntimeException cannotBeCounted) {
            return true;
        }
        try {
            return expected.isEmpty() || expected.equals(countsOf(copy));
        } catch (RuntimeException broken) {
            return false;
        }
    }

    /** Returns a collection's size, how many elements it lists, and how many of those it finds as keys. */
    private static List<Integer> countsOf(@Nullable Object object) {
        Collection<?> elements =
                object instanceof Map<?, ?> map ? map.entrySet() : object instanceof Collection<?> all ? all : null;
        if (elements == null) {
            return List.of();
        }
        int listed = 0;
        int found = 0;
        for (Iterator<?> each = elements.iterator(); listed < MOST_COMPARED && each.hasNext(); listed++) {
            Object element = each.next();
            boolean isFound = object instanceof Map<?, ?> map
                    ? map.containsKey(((Map.Entry<?, ?>) element).getKey())
                    : !(object instanceof Set) || elements.contains(element);
            found += isFound ? 1 : 0;
        }
        return List.of(elements.size(), listed, found);
    }
}
