package io.tempo.internal.layout;

import java.util.ArrayList;
import java.util.List;

/**
 * The elements that go from one old owner to one new owner. They are kept as strided runs, so that even a cyclic layout
 * with tiny blocks takes little memory.
 */
final class PeerTransfer {
    final int peer;
    private final List<StridedRun> runs = new ArrayList<>(1);
    private int elements;

    /** {@code repeats} blocks of one length, evenly spaced in the source and in the target. */
    private static final class StridedRun {
        final int source;
        final int target;
        final int length;
        int sourceStride;
        int targetStride;
        int repeats = 1;

        StridedRun(int source, int target, int length) {
            this.source = source;
            this.target = target;
            this.length = length;
        }

        boolean extend(int nextSource, int nextTarget, int nextLength) {
            if (repeats == 1) {
                sourceStride = nextSource - source;
                targetStride = nextTarget - target;
            }
            boolean fits = nextLength == length
                    && nextSource == source + (long) repeats * sourceStride
                    && nextTarget == target + (long) repeats * targetStride;
            repeats += fits ? 1 : 0;
            return fits;
        }
    }

    PeerTransfer(int peer) {
        this.peer = peer;
    }

    void add(int source, int target, int length) {
        if (runs.isEmpty() || !runs.getLast().extend(source, target, length)) {
            runs.add(new StridedRun(source, target, length));
        }
        elements += length;
    }

    int elements() {
        return elements;
    }

    /** Copies the elements. A packed array holds only the elements of this transfer, one after another. */
    void copy(Object source, boolean isSourcePacked, Object target, boolean isTargetPacked) {
        int packed = 0;
        for (StridedRun run : runs) {
            for (int repeat = 0; repeat < run.repeats; repeat++) {
                System.arraycopy(
                        source,
                        isSourcePacked ? packed : run.source + repeat * run.sourceStride,
                        target,
                        isTargetPacked ? packed : run.target + repeat * run.targetStride,
                        run.length);
                packed += run.length;
            }
        }
    }
}
