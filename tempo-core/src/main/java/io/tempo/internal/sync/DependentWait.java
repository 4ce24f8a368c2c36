package io.tempo.internal.sync;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.trace.RecordedWait;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Wait;
import org.jspecify.annotations.Nullable;

/** A wait that only particular chares can end, so that it can be part of a cycle. */
public interface DependentWait extends Wait {
    /**
     * Returns who must act for the wait to end, or null if at present any chare could end it. Any thread may call it.
     */
    @Nullable
    Need need();

    /** Tells, in constant time, whether {@link #need} can be other than null. */
    default boolean mayHaveNeed() {
        return true;
    }

    /** Throws if {@code waiter} itself would have to act before this wait could end. */
    default void checkNotWaitingForItself(ChareRef waiter) {}

    /** A wait for the end of a chare or a collection. {@code goal} is a word for reports, such as "end" or "result". */
    record ForEnd(String operation, String goal, Ref ref) implements DependentWait, RecordedWait {
        @Override
        public String describe() {
            return "for the " + goal + " of " + ref;
        }

        @Override
        public Need need() {
            return Need.endOf(ref);
        }

        @Override
        public void record(Recorder recorder, ChareRef waiter, String name, long startNanos) {
            recorder.joined(waiter, ref, name, startNanos);
        }
    }
}
