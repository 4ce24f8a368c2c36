package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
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
final class ChareSet {
    final Node node;
    final Id id;

    /** The stepped array that this is, or whose steps led to this creation. */
    final @Nullable Id owner;

    /** Null for a lone chare. */
    final @Nullable CollectionRef collection;

    /** Fires when all of these chares have ended, or some have outlasted a failure for too long. */
    final Signal<Outcome> ending = new Signal<>();

    /** By slot. An ended chare's entry is null. */
    private final AtomicReferenceArray<@Nullable LocalChare> chares;

    private final @Nullable CollectiveState collectives;
    private final AtomicInteger live;
    private final AtomicBoolean isCounted;
    private volatile @Nullable Failure failure;
    private volatile boolean isAboutToStop;
    private volatile boolean isStopped;
    private volatile boolean hasReleasedMembers;

    /** The slots of the chares that threw. Guarded by this. */
    private @Nullable BitSet threw;

    @SuppressWarnings("NullAway") // The chares and the venue keep the chare set, and use it only once it is published.
    ChareSet(Node node, Ref ref, @Nullable Id owner) {
        this.owner = owner;
        this.node = node;
        this.id = ref.id();
        this.isCounted = new AtomicBoolean(!id.kind().isHosted());
        if (ref instanceof CollectionRef whole) {
            int[] members = whole.rankMap().members(whole.rankMap().rankOfNode(node.index));
            collection = whole;
            collectives = new CollectiveState(this);
            chares = new AtomicReferenceArray<>(members.length);
            for (int slot = 0; slot < members.length; slot++) {
                chares.setPlain(slot, new LocalChare(this, whole.at(members[slot])));
            }
        } else {
            collection = null;
            collectives = null;
            chares = new AtomicReferenceArray<>(1);
            chares.setPlain(0, new LocalChare(this, (ChareRef) ref));
        }
        live = new AtomicInteger(chares.length());
    }

    CollectiveState collectives() {
        return requireNonNull(collectives);
    }

    boolean isUndoneByRollback() {
        return owner != null && !node.stepping.participant(owner).isRetired();
    }

    private int slotOf(int index) {
        return collection == null ? 0 : collection.rankMap().slotOf(index);
    }

    /** Returns the member of this index, which must be on this node, or null if it has ended. */
    @Nullable
    LocalChare chare(int index) {
        return chares.get(slotOf(index));
    }

    int slots() {
        return chares.length();
    }

    @Nullable
    LocalChare chareInSlot(int slot) {
        return chares.get(slot);
    }

    void forEachLive(Consumer<LocalChare> action) {
        for (int slot = 0; slot < chares.length(); slot++) {
            LocalChare chare = chares.get(slot);
            if (chare != null) {
                action.accept(chare);
            }
        }
    }

    @Nullable
    CollectiveState collectivesIfAny() {
        return collectives;
    }

    Signal<Outcome> endingOf(int index) {
        LocalChare chare = chare(index);
        if (chare != null) {
            return chare.ending;
        }
        synchronized (this) {
            return Signal.fired(Outcome.of(failure, threw != null && threw.get(slotOf(index))));
        }
    }

    void memberEnded(LocalChare chare, boolean hasThrown) {
        int slot = slotOf(chare.ref.index());
        if (hasThrown) {
            synchronized (this) {
                threw = requireNonNullElse(threw, new BitSet());
                threw.set(slot);
            }
        }
        chares.set(slot, null);
        if (collectives != null) {
            collectives.memberEnded(chare.ref);
        }
        if (live.decrementAndGet() == 0) {
            fireEnding();
            node.directory.retire(this);
        }
    }

    private void fireEnding() {
        ending.fire(Outcome.of(failure, true));
        if (isCounted.getAndSet(false)) {
            node.census.setEnded();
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
        forEachLive(chare -> chare.strand().wake());
        endCollectives();
    }

    private void endCollectives() {
        if (collectives != null) {
            collectives.close();
            collectives.aborted.fire(true);
        }
    }

    /** Acts on the live chares of a cohort. */
    void forEachLive(LocalMembers localMembers, Consumer<LocalChare> action) {
        int[] indices = localMembers.indices();
        if (indices == null) {
            forEachLive(action);
        } else {
            Arrays.stream(indices)
                    .mapToObj(this::chare)
                    .filter(Objects::nonNull)
                    .forEach(action);
        }
    }

    Signal<Outcome> endingOf(LocalMembers localMembers) {
        int[] indices = localMembers.indices();
        if (indices != null && indices.length == 1) {
            return endingOf(indices[0]);
        }
        return indices == null
                ? ending
                : Signal.all(Arrays.stream(indices).mapToObj(this::endingOf).toList())
                        .map(Outcome::ofAll);
    }

    void prepareToStop(LocalMembers localMembers) {
        if (localMembers.indices() == null) {
            isAboutToStop = true;
        } else {
            forEachLive(localMembers, LocalChare::prepareToStop);
        }
    }

    void stop(LocalMembers localMembers) {
        if (localMembers.indices() == null) {
            stop();
        } else {
            forEachLive(localMembers, LocalChare::stop);
        }
    }

    boolean isAboutToStop() {
        return isAboutToStop;
    }

    void stop() {
        isAboutToStop = true;
        isStopped = true;
        forEachLive(LocalChare::stop);
        endCollectives();
    }

    boolean isStopped() {
        return isStopped;
    }
}
