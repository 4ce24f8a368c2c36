package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Cohort;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The chares of one creation that live on this node: a lone chare, or some members of a collection. */
final class Branch {
    final Node node;
    final Id id;

    /** The stepped array that this is, or whose steps led to this creation. */
    final @Nullable Id owner;

    /** Null for a lone chare. */
    final @Nullable CollectionRef collection;

    /** Fires when all of these chares have ended, or some have outlasted a failure for too long. */
    final Signal<Outcome> ending = new Signal<>();

    /** By slot. An ended chare's entry is null. */
    private final AtomicReferenceArray<@Nullable Cell> cells;

    private final @Nullable Venue venue;
    private final AtomicInteger live;
    private final AtomicBoolean isCounted;
    private volatile @Nullable Failure failure;
    private volatile boolean isAboutToStop;
    private volatile boolean isStopped;
    private volatile boolean hasReleasedMembers;

    /** The slots of the chares that threw. Guarded by this. */
    private @Nullable BitSet threw;

    @SuppressWarnings("NullAway") // The cells and the venue keep the branch, and use it only once it is published.
    Branch(Node node, Ref ref, @Nullable Id owner) {
        this.owner = owner;
        this.node = node;
        this.id = ref.id();
        this.isCounted = new AtomicBoolean(!id.kind().isHosted());
        if (ref instanceof CollectionRef whole) {
            int[] members = whole.roster().members(whole.roster().rankOfNode(node.index));
            collection = whole;
            venue = new Venue(this);
            cells = new AtomicReferenceArray<>(members.length);
            for (int slot = 0; slot < members.length; slot++) {
                cells.setPlain(slot, new Cell(this, whole.at(members[slot])));
            }
        } else {
            collection = null;
            venue = null;
            cells = new AtomicReferenceArray<>(1);
            cells.setPlain(0, new Cell(this, (ChareRef) ref));
        }
        live = new AtomicInteger(cells.length());
    }

    Venue venue() {
        return requireNonNull(venue);
    }

    boolean isUndoneByRollback() {
        return owner != null && !node.stepping.station(owner).isRetired();
    }

    private int slotOf(int index) {
        return collection == null ? 0 : collection.roster().slotOf(index);
    }

    /** Returns the member of this index, which must be on this node, or null if it has ended. */
    @Nullable
    Cell cell(int index) {
        return cells.get(slotOf(index));
    }

    int slots() {
        return cells.length();
    }

    @Nullable
    Cell cellInSlot(int slot) {
        return cells.get(slot);
    }

    void forEachLive(Consumer<Cell> action) {
        for (int slot = 0; slot < cells.length(); slot++) {
            Cell cell = cells.get(slot);
            if (cell != null) {
                action.accept(cell);
            }
        }
    }

    @Nullable
    Venue venueIfAny() {
        return venue;
    }

    Signal<Outcome> endingOf(int index) {
        Cell cell = cell(index);
        if (cell != null) {
            return cell.ending;
        }
        synchronized (this) {
            return Signal.fired(Outcome.of(failure, threw != null && threw.get(slotOf(index))));
        }
    }

    void memberEnded(Cell cell, boolean hasThrown) {
        int slot = slotOf(cell.ref.index());
        if (hasThrown) {
            synchronized (this) {
                threw = requireNonNullElse(threw, new BitSet());
                threw.set(slot);
            }
        }
        cells.set(slot, null);
        if (venue != null) {
            venue.memberEnded(cell.ref);
        }
        if (live.decrementAndGet() == 0) {
            fireEnding();
            node.directory.retire(this);
        }
    }

    private void fireEnding() {
        ending.fire(Outcome.of(failure, true));
        if (isCounted.getAndSet(false)) {
            node.census.branchEnded();
        }
    }

    @Nullable
    Failure failure() {
        return failure;
    }

    /** Fails the creation because of one of this node's chares, and tells the nodes that must know. */
    void failHere(ChareRef culprit, Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) {
            node.peers.headroom.awaitRoomToFail();
        }
        Failure known = failure;
        // A million members may get here, and all but the first only follow from it.
        if (known != null && !(known.isMereEnd() && !(thrown instanceof PeerFailedException))) {
            return;
        }
        for (int attempt = 1; attempt == 1 || node.peers.headroom.awaitRoom(attempt - 1); attempt++) {
            try {
                Failure found = Failure.of(node, culprit, owner, thrown);
                // Announce first: a chare that sees the failure may end, and the news of that must not overtake this.
                node.failures.announce(found, collection);
                fail(found);
                return;
            } catch (OutOfMemoryError e) {
                // Each of these steps may be taken twice.
            }
        }
        node.failures.onHeapFull();
    }

    /** Takes note of a failure from any node, and releases the members that wait. */
    void fail(Failure found) {
        synchronized (this) {
            failure = Failure.first(failure, found);
        }
        if (collection != null && !hasReleasedMembers) {
            wakeAll();
            node.scheduler.after(node.stopTimeoutNanos, this::fireEnding);
            hasReleasedMembers = true;
        }
    }

    /** Has all who wait here look again at why they might not go on. */
    void wakeAll() {
        forEachLive(cell -> cell.strand().wake());
        endCollectives();
    }

    private void endCollectives() {
        if (venue != null) {
            venue.close();
            venue.upset.fire(true);
        }
    }

    /** Acts on the live chares of a cohort. */
    void forEachLive(Cohort cohort, Consumer<Cell> action) {
        int[] indices = cohort.indices();
        if (indices == null) {
            forEachLive(action);
        } else {
            Arrays.stream(indices).mapToObj(this::cell).filter(Objects::nonNull).forEach(action);
        }
    }

    Signal<Outcome> endingOf(Cohort cohort) {
        int[] indices = cohort.indices();
        if (indices != null && indices.length == 1) {
            return endingOf(indices[0]);
        }
        return indices == null
                ? ending
                : Signal.all(Arrays.stream(indices).mapToObj(this::endingOf).toList())
                        .map(Outcome::ofAll);
    }

    void prepareToStop(Cohort cohort) {
        if (cohort.indices() == null) {
            isAboutToStop = true;
        } else {
            forEachLive(cohort, Cell::prepareToStop);
        }
    }

    void stop(Cohort cohort) {
        if (cohort.indices() == null) {
            stop();
        } else {
            forEachLive(cohort, Cell::stop);
        }
    }

    boolean isAboutToStop() {
        return isAboutToStop;
    }

    void stop() {
        isAboutToStop = true;
        isStopped = true;
        forEachLive(Cell::stop);
        endCollectives();
    }

    boolean isStopped() {
        return isStopped;
    }
}
