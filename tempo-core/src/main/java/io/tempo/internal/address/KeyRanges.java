package io.tempo.internal.address;

import java.util.Arrays;

/**
 * Divides the positions of a keyed array into one range for each of some nodes. The node whose range holds a key's
 * position is the key's <i>home</i>.
 *
 * @param starts the first position of each range, ascending from {@link Long#MIN_VALUE}
 * @param nodes the node of each range, ascending
 */
@SuppressWarnings("ArrayRecordComponent")
public record KeyRanges(long[] starts, int[] nodes) {
    /** The positions from {@code first} to {@code last}, both included. */
    public record Range(long first, long last) {
        public static final Range EMPTY = new Range(0, -1);

        public boolean contains(long position) {
            return first <= position && position <= last;
        }

        public boolean overlaps(long from, long to) {
            return first <= last && from <= last && first <= to;
        }
    }

    /** Shares out evenly all positions, which suits a hash, or else those that are not negative. */
    public static KeyRanges even(int[] nodes, boolean isHashed) {
        long width = Long.divideUnsigned(isHashed ? -1 : Long.MAX_VALUE, nodes.length);
        long origin = isHashed ? Long.MIN_VALUE : 0;
        long[] starts = new long[nodes.length];
        Arrays.setAll(starts, rank -> rank == 0 ? Long.MIN_VALUE : origin + rank * width);
        return new KeyRanges(starts, nodes);
    }

    public int homeOf(long position) {
        int found = Arrays.binarySearch(starts, position);
        return nodes[found >= 0 ? found : -found - 2];
    }

    public Range rangeOf(int node) {
        int rank = Arrays.binarySearch(nodes, node);
        return rank < 0
                ? Range.EMPTY
                : new Range(starts[rank], rank == nodes.length - 1 ? Long.MAX_VALUE : starts[rank + 1] - 1);
    }
}
