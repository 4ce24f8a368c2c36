package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Signal;
import org.jspecify.annotations.Nullable;

/**
 * One node's record of a fork, from when the fork is made or arrives until its end is known. At the fork's home it is
 * also the wait for the result.
 */
final class Fork implements DependentWait {
    private static final int NOT_STOLEN = -1;

    final Lineage lineage;

    /** Null at the fork's home. */
    final @Nullable Source source;

    final Signal<ForkEnd> end = new Signal<>();

    /** The fork's place among all that have entered this node's queue. */
    long serial;

    /** Null once the fork has begun or is stolen, since the program may keep its {@code Pending} for long. */
    private Bodies.@Nullable Snapshot body;

    private volatile int thief = NOT_STOLEN;
    private volatile @Nullable ChareRef chare;

    /**
     * What a fork has from the chare that made it.
     *
     * @param depth the number of forks in the chain that has led to this one
     * @param owner the stepped array whose rollback undoes it, if there is one
     * @param note what the {@code SpawnListener} gave at the call
     */
    record Lineage(
            int home,
            int depth,
            @Nullable Id owner,
            @Nullable Object note) {}

    /** The node from which a fork was stolen, and the fork's {@link #serial} there. */
    record Source(int victim, long serial) {}

    Fork(Bodies.Snapshot body, Lineage lineage, @Nullable Source source) {
        this.body = body;
        this.lineage = lineage;
        this.source = source;
    }

    Bodies.Snapshot body() {
        return requireNonNull(body);
    }

    void markBegun(ChareRef begun) {
        body = null;
        chare = begun;
    }

    void markStolenBy(int node) {
        body = null;
        thief = node;
    }

    /** Takes the fork back from a thief that has not begun it. */
    void markReturned(Bodies.Snapshot returned) {
        body = returned;
        thief = NOT_STOLEN;
    }

    int thief() {
        return thief;
    }

    void markEnded(ForkEnd how) {
        end.fire(how);
        chare = null;
    }

    @Override
    public String operation() {
        return "await";
    }

    @Override
    public String describe() {
        ChareRef begun = chare;
        if (begun != null) {
            return "for the result of " + begun;
        }
        return "for the result of a fork that "
                + (thief == NOT_STOLEN ? "has not begun" : "node " + thief + " has taken");
    }

    /** A fork that has not begun needs only a free core, so it is part of no cycle. */
    @Override
    public @Nullable Need need() {
        ChareRef begun = chare;
        return begun == null ? null : Need.endOf(begun);
    }

    @Override
    public boolean mayHaveNeed() {
        return chare != null;
    }
}
