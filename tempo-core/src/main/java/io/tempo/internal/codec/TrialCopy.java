package io.tempo.internal.codec;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import io.tempo.internal.codec.serializer.CopyException;
import io.tempo.internal.codec.serializer.PrimitiveArraySerializer;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the objects that {@link CopyRisks} has collected, reads them back, and compares the copies with them. */
final class TrialCopy {
    /** Bounds the comparison of a collection, which may compute its elements and have billions. */
    private static final int MOST_COMPARED = 1 << 16;

    /** Kept between trials, since it is slow to make. One that has thrown is not put back. */
    private @Nullable ValueKryo idle;

    /** Throws a {@link CopyException} if the copy fails. Makes none if it would take more than {@code maxBytes}. */
    void check(ValueKryo writer, Object[] originals, boolean hasCycle, int maxBytes) {
        ValueKryo kryo = idle != null ? idle : writer.forTrial();
        idle = null;
        PrimitiveArraySerializer.BulkOutput output =
                new PrimitiveArraySerializer.BulkOutput(new byte[Math.min(256, maxBytes)], maxBytes);
        try {
            kryo.writeClassAndObject(output, originals);
        } catch (KryoBufferOverflowException tooLargeToTry) {
            return;
        }
        kryo.risks().clear();
        String advice = hasCycle ? " Where keys lead back to their set or map, use a HashSet or a HashMap." : "";
        Object[] copies;
        try {
            copies = (Object[]) kryo.readWhole(new Input(output.getBuffer(), 0, output.position()));
        } catch (RuntimeException | LinkageError e) {
            throw new CopyException(
                    originals[0].getClass(),
                    "A trial copy cannot be rebuilt: " + ValueKryo.describeCause(e) + "." + advice);
        }
        kryo.exports.finish(output.getBuffer());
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
