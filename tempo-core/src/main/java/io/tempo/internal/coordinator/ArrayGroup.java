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

/** Stepped arrays that are saved, and go back, together, because messages have passed between them. */
final class ArrayGroup {
    /** The arrays' numbers. In a job that resumes, the main chare may not have made all of them yet. */
    final SortedSet<Long> numbers = new TreeSet<>();

    /** Newest first. It is empty while each array's own newest checkpoint is the right one. */
    final List<Cut> cuts = new ArrayList<>();

    /** Whether the checkpoints of the first cut are known to be whole. */
    boolean isVerified;

    /** One of the arrays that was stopped or has failed. The others may depend on it, and it cannot run again. */
    @Nullable
    SteppedArray aborted;

    boolean hasWarned;

    /** Prints the first warning only. */
    void warn(UserLog log, String warning) {
        if (!hasWarned) {
            hasWarned = true;
            log.warn(warning);
        }
    }

    Cut.@Nullable Entry newestEntryOf(long number) {
        return cuts.isEmpty() ? null : cuts.getFirst().arrays().get(number);
    }

    /** No message has passed between the two groups before their newest cuts, so those fit together. */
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
