package io.tempo.internal.keyed;

import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Combines the results of a keyed array's elements in an order that depends only on their keys. The order is that of a
 * binary trie over the bits of the positions. Results with the same position are combined from left to right, in the order
 * of their keys' bytes.
 *
 * <p>A node combines each subtree that lies wholly in its range. That leaves it at most two values for each bit.
 */
final class OrderedFold {
    private OrderedFold() {}

    /** The result of one element, or of a whole subtree, and then {@code key} is its first. */
    record Operand(Key key, @Nullable Object value) {
        /** The position, with the sign flipped so that the order of the bits is that of the numbers. */
        private long bits() {
            return key.position() ^ Long.MIN_VALUE;
        }
    }

    /** Combines, as far as is possible, the sorted operands of all elements in a range. */
    static List<Operand> within(KeyRanges.Range range, List<Operand> sorted, BinaryOperator<@Nullable Object> op) {
        if (sorted.isEmpty()) {
            return sorted;
        }
        long lowBits = lowBitsOf(sorted);
        long first = (sorted.getFirst().bits() & ~lowBits) ^ Long.MIN_VALUE;
        long last = (sorted.getFirst().bits() | lowBits) ^ Long.MIN_VALUE;
        if (range.contains(first) && range.contains(last)) {
            return List.of(new Operand(sorted.getFirst().key, all(sorted, op)));
        }
        int middle = middleOf(sorted);
        return Stream.concat(
                        within(range, sorted.subList(0, middle), op).stream(),
                        within(range, sorted.subList(middle, sorted.size()), op).stream())
                .toList();
    }

    /** Combines at least one sorted operand. Each stands for all elements of its subtree. */
    static @Nullable Object all(List<Operand> sorted, BinaryOperator<@Nullable Object> op) {
        if (lowBitsOf(sorted) != 0) {
            int middle = middleOf(sorted);
            return op.apply(all(sorted.subList(0, middle), op), all(sorted.subList(middle, sorted.size()), op));
        }
        Object value = sorted.getFirst().value;
        for (Operand next : sorted.subList(1, sorted.size())) {
            value = op.apply(value, next.value);
        }
        return value;
    }

    /** Returns a mask of the bits below the smallest subtree that holds all the operands. */
    private static long lowBitsOf(List<Operand> sorted) {
        long differing = sorted.getFirst().bits() ^ sorted.getLast().bits();
        return differing == 0 ? 0 : -1L >>> Long.numberOfLeadingZeros(differing);
    }

    /** Returns the first operand in the right half of that subtree. */
    private static int middleOf(List<Operand> sorted) {
        long bit = Long.highestOneBit(lowBitsOf(sorted));
        int middle = 1;
        while ((sorted.get(middle).bits() & bit) == 0) {
            middle++;
        }
        return middle;
    }
}
