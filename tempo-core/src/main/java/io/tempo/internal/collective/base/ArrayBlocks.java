package io.tempo.internal.collective.base;

import io.tempo.internal.bulk.Region;
import java.lang.reflect.Array;
import java.util.List;
import java.util.function.IntConsumer;

/** Works on primitive arrays in blocks that fit a core's cache, so that waiting members can each take some blocks. */
public final class ArrayBlocks {
    private static final int BLOCK_ELEMENTS = 4096;

    /** Below this many elements in all, waking a helper costs more than it saves. */
    private static final int SHARED_ELEMENTS = 1 << 16;

    /** A member that fills its own array also keeps it in its cache, so that pays sooner. */
    private static final int SHARED_BY_MEMBER_ELEMENTS = 1 << 12;

    private ArrayBlocks() {}

    /** Works on the elements in [from, to). */
    public interface Task {
        void run(int from, int to);
    }

    public static boolean isWorthSharing(int length, long arrays) {
        return length * arrays >= SHARED_ELEMENTS;
    }

    /** Runs a task for each slot, where possible on that member's core. Together they copy {@code elements}. */
    public static void forEachMember(Port port, int slots, long elements, IntConsumer task) {
        if (slots > 1 && elements >= SHARED_BY_MEMBER_ELEMENTS) {
            port.share(slots, task);
        } else {
            for (int slot = 0; slot < slots; slot++) {
                task.accept(slot);
            }
        }
    }

    /** Runs {@code task}, which touches {@code arrays} arrays of the given length, on every block. */
    public static void forEach(Port port, int length, int arrays, Task task) {
        if (!isWorthSharing(length, arrays)) {
            task.run(0, length);
            return;
        }
        port.share(Math.ceilDiv(length, BLOCK_ELEMENTS), block -> {
            int from = block * BLOCK_ELEMENTS;
            task.run(from, from + Math.min(BLOCK_ELEMENTS, length - from));
        });
    }

    @SuppressWarnings("ReferenceEquality")
    public static void copyToAll(Port port, Object source, List<Object> targets) {
        if (targets.size() == 1 && targets.getFirst() == source) {
            return;
        }
        forEach(port, Array.getLength(source), targets.size(), (from, to) -> copyToAll(source, targets, from, to));
    }

    @SuppressWarnings("ReferenceEquality")
    public static void copyToAll(Object source, List<Object> targets, int from, int to) {
        for (Object target : targets) {
            if (target != source) {
                System.arraycopy(source, from, target, from, to - from);
            }
        }
    }

    /** As {@link #copyToAll(Port, Object, List)}, for regions of one size. */
    @SuppressWarnings("ReferenceEquality")
    public static void copyToAllRegions(Port port, Region source, List<Region> targets) {
        if (targets.size() == 1 && targets.getFirst() == source) {
            return;
        }
        forEach(port, source.length(), targets.size(), (from, to) -> {
            for (Region target : targets) {
                if (target != source) {
                    source.copyTo(target, from, to);
                }
            }
        });
    }
}
