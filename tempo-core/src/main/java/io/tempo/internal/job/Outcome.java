package io.tempo.internal.job;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a chare or a collection ended.
 *
 * @param collectionFailure the failure of the chare, or of its collection, at the time of the end. It travels with the
 *     news of any member's end, so that a member on a third node never learns of the end before its reason
 * @param threw whether this chare failed itself, and not only another member of its collection
 */
public record Outcome(@Nullable Failure collectionFailure, boolean threw) {
    public static final Outcome CLEAN = new Outcome(null, false);

    /** Stands in for the answer of a lost node. No chare really ends with this outcome. */
    public static final Outcome UNKNOWN = new Outcome(null, true);

    public static Outcome of(@Nullable Failure collectionFailure, boolean threw) {
        return collectionFailure == null ? CLEAN : new Outcome(collectionFailure, threw);
    }

    public static Outcome ofAll(List<Outcome> outcomes) {
        Failure first = null;
        for (Outcome outcome : outcomes) {
            Failure failure = outcome.failure();
            if (failure != null) {
                first = Failure.first(first, failure);
            }
        }
        return of(first, true);
    }

    /** Returns the outcome of two groups of chares together. It is {@link #UNKNOWN} if that of either is. */
    public Outcome and(Outcome other) {
        return equals(UNKNOWN) || other.equals(UNKNOWN) ? UNKNOWN : ofAll(List.of(this, other));
    }

    @Nullable
    public Failure failure() {
        return threw ? collectionFailure : null;
    }
}
