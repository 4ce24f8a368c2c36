package io.tempo.internal.coordinator;

import io.tempo.internal.base.UserLog;
import io.tempo.internal.checkpoint.Cut;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Stepped arrays that are saved and rolled back together, because messages have passed between them. */
final class ArrayGroup {
    /** The arrays' numbers. In a job that resumes, the main chare may not have made all of them yet. */
    final SortedSet<Long> numbers = new TreeSet<>();

    /** The group's saved cuts, newest first. While there are none, each array uses its own newest checkpoint. */
    final List<Cut> cuts = new ArrayList<>();

    /** Whether the checkpoints of the newest cut are known to be undamaged. */
    boolean isVerified;

    /**
     * An array of the group that was stopped or has failed, or null. It cannot run again, and the others may depend on
     * it.
     */
    @Nullable
    SteppedArray aborted;

    boolean hasWarned;

    /** Logs the warning, unless the group has already logged one. */
    void warn(UserLog log, String warning) {
        if (!hasWarned) {
            hasWarned = true;
            log.warn(warning);
        }
    }

    Cut.@Nullable Entry newestEntryOf(long number) {
        return cuts.isEmpty() ? null : cuts.getFirst().arrays().get(number);
    }

    /**
     * Merges another group into this one. No message passed between the two before their newest cuts, so those two cuts
     * together form a consistent cut.
     */
    void absorb(ArrayGroup other) {
        numbers.addAll(other.numbers);
        if (!other.cuts.isEmpty()) {
            SortedMap<Long, Cut.Entry> both =
                    new TreeMap<>(other.cuts.getFirst().arrays());
            cuts.stream().limit(1).forEach(own -> both.putAll(own.arrays()));
            isVerified = other.isVerified && (isVerified || cuts.isEmpty());
            cuts.clear();
            cuts.add(new Cut(both));
        }
        aborted = aborted != null ? aborted : other.aborted;
    }
}
