package io.tempo.internal.layout;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A layout with one range for each owner. */
public final class Ranges implements LayoutImpl {
    private static final long serialVersionUID = 1;
    private static final int COUNTS_SHOWN = 8;

    /** Where each owner's range begins, and then the length. */
    private final long[] starts;

    private final boolean isEven;

    private Ranges(long[] starts, boolean isEven) {
        this.starts = starts;
        this.isEven = isEven;
    }

    public static Ranges even(long length, int owners) {
        LayoutImpl.checkSize(length, owners);
        long[] starts = new long[owners + 1];
        Arrays.setAll(starts, owner -> owner * (length / owners) + Math.min(owner, length % owners));
        return new Ranges(starts, true);
    }

    public static Ranges of(long[] counts) {
        LayoutImpl.checkSize(0, counts.length);
        long[] starts = new long[counts.length + 1];
        for (int owner = 0; owner < counts.length; owner++) {
            starts[owner + 1] = starts[owner] + counts[owner];
            if (counts[owner] < 0 || starts[owner + 1] < 0) {
                throw new IllegalArgumentException("Counts must be 0 or more and add up to a long, but owner " + owner
                        + " has " + counts[owner] + ".");
            }
        }
        return new Ranges(starts, false);
    }

    @Override
    public long length() {
        return starts[owners()];
    }

    @Override
    public int owners() {
        return starts.length - 1;
    }

    @Override
    public long count(int owner) {
        check(owner, owners(), "owner");
        return starts[owner + 1] - starts[owner];
    }

    @Override
    public long globalOffset(int owner, long localOffset) {
        check(localOffset, count(owner), "local offset");
        return starts[owner] + localOffset;
    }

    @Override
    public int ownerOf(long globalOffset) {
        check(globalOffset, length(), "offset");
        // An empty range has the same start as the next, so find the last owner that starts at or before the offset.
        int low = 0;
        for (int high = owners(); high - low > 1; ) {
            int middle = (low + high) >>> 1;
            if (starts[middle] <= globalOffset) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    @Override
    public long localOffset(long globalOffset) {
        return globalOffset - starts[ownerOf(globalOffset)];
    }

    @Override
    public long runEnd(long globalOffset) {
        return starts[ownerOf(globalOffset) + 1];
    }

    @Override
    public long fingerprint() {
        return Arrays.stream(starts).reduce(1, LayoutImpl::mix);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Ranges ranges && Arrays.equals(starts, ranges.starts);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(starts);
    }

    @Override
    public String toString() {
        if (isEven) {
            return "block(length " + length() + ", " + owners() + " owners)";
        }
        return IntStream.range(0, Math.min(COUNTS_SHOWN, owners()))
                .mapToObj(owner -> Long.toString(count(owner)))
                .collect(Collectors.joining(
                        ", ", "counts(length " + length() + ": ", owners() > COUNTS_SHOWN ? ", ...)" : ")"));
    }
}
