package io.tempo.internal.codec.value;

import io.tempo.Tag;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hashes a value by its contents, so that equal values have the same hash in every JVM. A hash of the encoded bytes
 * would not do, because those depend on the iteration order of a {@code Set.of} and on the node where a proxy was made.
 *
 * <p>If it cannot read an object's fields, it hashes only the class. So different values may get the same hash, but
 * equal values never get different ones.
 */
public final class Fingerprint {
    private static final int MAX_DEPTH = 100;

    private final Function<Object, @Nullable Long> special;
    private final IdentityHashMap<Object, Long> known = new IdentityHashMap<>(4);
    private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>(4));

    /** Set for a value that is too deep or has a cycle, whose hash would depend on where the walk enters it. */
    private boolean hasGivenUp;

    private Fingerprint(Function<Object, @Nullable Long> special) {
        this.special = special;
    }

    /**
     * Returns the hash, which is 0 for a value that has a cycle or is too deep. {@code special} may supply the hash of
     * an object, and returns null to leave it to this class.
     */
    public static long of(@Nullable Object value, Function<Object, @Nullable Long> special) {
        Fingerprint walk = new Fingerprint(special);
        long hash = walk.hash(value);
        return walk.hasGivenUp ? 0 : hash;
    }

    /** Combines two hashes. Their order matters. */
    public static long mix(long first, long second) {
        long mixed = (Long.rotateLeft(first, 23) + 0x632BE59BD9B4E019L) * 0x9E3779B97F4A7C15L + second;
        mixed = (mixed ^ mixed >>> 31) * 0xBF58476D1CE4E5B9L;
        return mixed ^ mixed >>> 29;
    }

    private long hash(@Nullable Object value) {
        return switch (value) {
            case null -> 0;
            case Long number -> number;
            case Double number -> Double.doubleToLongBits(number);
            case Enum<?> constant -> constant.name().hashCode();
            case double[] array -> Arrays.hashCode(array);
            case float[] array -> Arrays.hashCode(array);
            case long[] array -> Arrays.hashCode(array);
            case int[] array -> Arrays.hashCode(array);
            case short[] array -> Arrays.hashCode(array);
            case char[] array -> Arrays.hashCode(array);
            case byte[] array -> Arrays.hashCode(array);
            case boolean[] array -> Arrays.hashCode(array);
            case ByteBuffer buffer -> buffer.hashCode();
            case Tag<?> tag -> mix(tag.name().hashCode(), tag.key().orElse(Long.MIN_VALUE));
            case Throwable thrown -> thrown.getClass().getName().hashCode();
            default -> Immutables.isLeafType(value.getClass()) ? value.hashCode() : hashOnce(value);
        };
    }

    private long hashOnce(Object value) {
        Long hash = known.containsKey(value) ? known.get(value) : special.apply(value);
        if (hash != null) {
            return hash;
        }
        if (hasGivenUp || open.size() == MAX_DEPTH || !open.add(value)) {
            hasGivenUp = true;
            return 0;
        }
        long ofParts = hashParts(value);
        open.remove(value);
        known.put(value, ofParts);
        return ofParts;
    }

    private long hashParts(Object value) {
        return switch (value) {
            case Object[] array -> inOrder(Arrays.asList(array));
            case List<?> list -> inOrder(list);
            case Collection<?> elements ->
                elements.stream().mapToLong(element -> mix(1, hash(element))).sum();
            case Map<?, ?> map ->
                map.entrySet().stream()
                        .mapToLong(entry -> mix(hash(entry.getKey()), hash(entry.getValue())))
                        .sum();
            case Optional<?> optional -> hash(optional.orElse(null));
            default -> hashFields(value);
        };
    }

    private long inOrder(List<?> parts) {
        long hash = parts.size();
        for (Object part : parts) {
            hash = mix(hash, hash(part));
        }
        return hash;
    }

    private long hashFields(Object value) {
        Class<?> type = value.getClass();
        // The names of lambdas and of dynamic proxies differ from JVM to JVM.
        long hash =
                type.isHidden() || Proxy.isProxyClass(type) ? 0 : type.getName().hashCode();
        ClassFields classFields = ClassFields.of(type);
        if (classFields.isOpen()) {
            for (Field field : classFields.fields()) {
                hash = mix(hash, hash(ClassFields.get(field, value)));
            }
        }
        return hash;
    }
}
