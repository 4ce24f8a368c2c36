package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.trace.Channels;
import io.tempo.internal.trace.RecordedWait;
import io.tempo.internal.trace.Recorder;
import org.jspecify.annotations.Nullable;

/**
 * One node's record of a fork, from when the fork is made or arrives until its end is known. At the fork's home it is
 * also the wait for the result.
 */
final class Fork implements DependentWait, RecordedWait {
    private static final int NOT_STOLEN = -1;

    /** Only its retries change, under {@link WorkStealing}'s lock. */
    Lineage lineage;

    /** Null at the fork's home. */
    final @Nullable Source source;

    final Signal<ForkEnd> end = new Signal<>();

    /** The fork's place among all that have entered this node's queue. */
    long serial;

    /** As {@link OwnedForks#jobRollbacks}, when the fork last entered the queue. */
    int jobRollbacks;

    /** Whether nobody wants the fork's result any more. */
    volatile boolean isCancelled;

    /** Whether the running attempt was stopped because this node is leaving. */
    volatile boolean isEvicted;

    /** Null once no attempt can need it, since the program may keep its {@code Pending} for long. */
    private Bodies.@Nullable Snapshot body;

    private volatile int thief = NOT_STOLEN;
    private volatile @Nullable ChareRef chare;

    /** Null unless the fork runs on this node. It is set and read under {@link WorkStealing}'s lock. */
    private @Nullable ChareSet running;

    /**
     * What a fork has from the chare that made it.
     *
     * @param number tells it from the other forks of its home
     * @param depth the number of forks in the chain that has led to this one
     * @param owner the stepped array whose rollback undoes it, if there is one
     * @param note what the {@code SpawnListener} gave at the call
     * @param retries how many attempts may follow the current one
     */
    record Lineage(
            int home,
            long number,
            int depth,
            @Nullable Id owner,
            @Nullable Object note,
            int retries) {}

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
        dropBodyUnlessRetried();
        chare = begun;
    }

    void markRunning(ChareSet set) {
        running = set;
    }

    /** Stops the fork's chare, if that is on this node. */
    void stopIfRunning() {
        ChareSet set = running;
        if (set != null) {
            set.stop();
        }
    }

    private void dropBodyUnlessRetried() {
        if (source != null || lineage.retries == 0) {
            body = null;
        }
    }

    /** Makes the fork ready for the queue again, at its home. */
    void beginNextAttempt() {
        setRetries(lineage.retries - 1);
        thief = NOT_STOLEN;
        chare = null;
        running = null;
        isEvicted = false;
    }

    void setRetries(int retries) {
        lineage = new Lineage(lineage.home, lineage.number, lineage.depth, lineage.owner, lineage.note, retries);
    }

    void markStolenBy(int node) {
        dropBodyUnlessRetried();
        thief = node;
    }

    /** Takes the fork back from a thief that has not begun it. */
    void markReturned(Bodies.Snapshot returned) {
        // The Pendings that a body captures are kept for as long as its first bytes are.
        body = body == null ? returned : body;
        thief = NOT_STOLEN;
    }

    int thief() {
        return thief;
    }

    boolean isStolen() {
        return thief != NOT_STOLEN;
    }

    void markEnded(ForkEnd how) {
        end.fire(how);
        body = null;
        chare = null;
        running = null;
    }

    @Override
    public String operation() {
        return "await";
    }

    @Override
    public void record(Recorder recorder, ChareRef waiter, String operation, long startNanos) {
        if (end.hasFired()) {
            long channel = Channels.ofForkResult(lineage.home, lineage.number);
            recorder.receivedOn(channel, null, waiter, operation, null, startNanos);
        } else {
            recorder.waited(waiter, operation, null, startNanos);
        }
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
