package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.mailbox.PaddedInbox;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Strand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The chares of one creation that live on this node: a single chare, or some members of a collection. */
public final class ChareSet {
    public final ChareServices services;
    public final NodeContext node;
    public final Id id;

    /** The stepped array that these chares are members of, or whose members have started them. Null for all others. */
    public final @Nullable Id owner;

    /** Null for a single chare. */
    public final @Nullable CollectionRef collection;

    /** Fires when all of these chares have ended, or {@code tempo.stop-timeout} after they have failed. */
    public final Signal<Outcome> ending = new Signal<>();

    /** By slot. An ended chare's entry is null. */
    private final AtomicReferenceArray<@Nullable LocalChare> chares;

    /** By slot, and null until a chare has one. A sender that finds its receiver here reads nothing that that one writes. */
    private volatile @Nullable PaddedInbox @Nullable [] inboxes;

    private final @Nullable MemberListener listener;
    private final Consumer<ChareSet> onAllEnded;
    private final AtomicInteger live;
    private final AtomicBoolean isCounted;
    private volatile @Nullable Failure failure;
    private volatile boolean isAboutToStop;
    private volatile boolean isStopped;
    private volatile boolean isAbandoned;
    private volatile boolean hasReleasedMembers;
    private volatile boolean isFork;

    /** The slots of the chares that threw. Guarded by this. */
    private @Nullable BitSet threw;

    /** Tells the collection's other nodes that a member has failed. */
    record SiblingFailed(Failure failure) implements ControlMessage {}

    @SuppressWarnings("NullAway") // The chares and the listener keep this object, and use it only once it is published.
    ChareSet(
            ChareServices services,
            Ref ref,
            @Nullable Id owner,
            @Nullable Function<ChareSet, MemberListener> newListener,
            Consumer<ChareSet> onAllEnded) {
        this.owner = owner;
        this.services = services;
        this.node = services.node();
        this.onAllEnded = onAllEnded;
        this.id = ref.id();
        this.isCounted = new AtomicBoolean(!id.kind().isHosted() && id.kind() != Id.Kind.ELEMENT);
        if (ref instanceof CollectionRef whole) {
            int[] members = whole.rankMap().members(whole.rankMap().rankOfNode(node.index()));
            collection = whole;
            listener = requireNonNull(newListener).apply(this);
            chares = new AtomicReferenceArray<>(members.length);
            for (int slot = 0; slot < members.length; slot++) {
                chares.setPlain(slot, new LocalChare(this, whole.at(members[slot])));
            }
        } else {
            collection = null;
            listener = null;
            chares = new AtomicReferenceArray<>(1);
            chares.setPlain(0, new LocalChare(this, (ChareRef) ref));
        }
        live = new AtomicInteger(chares.length());
    }

    /** Returns null for a single chare. */
    public @Nullable MemberListener listener() {
        return listener;
    }

    /** Returns the strands that work for these chares, apart from their own. */
    public List<Strand> busyStrands() {
        return listener == null ? List.of() : listener.busyStrands();
    }

    /** Returns the strands on which these chares run or wait, and the {@link #busyStrands}. */
    public List<Strand> strands() {
        List<Strand> strands = new ArrayList<>(slots());
        forEachLive(chare -> strands.add(chare.currentWaiter().strand()));
        strands.addAll(busyStrands());
        return strands;
    }

    private int slotOf(int index) {
        return collection == null ? 0 : collection.rankMap().slotOf(index);
    }

    /** Returns the member of this index, which must be on this node, or null if it has ended. */
    @Nullable
    public LocalChare chare(int index) {
        return chares.get(slotOf(index));
    }

    /** Returns the padded inbox of the member of this index, or null. Delivering to its mailbox has the same effect. */
    public @Nullable PaddedInbox inbox(int index) {
        @Nullable PaddedInbox[] known = inboxes;
        return known == null ? null : known[slotOf(index)];
    }

    synchronized void publishInbox(int index, @Nullable PaddedInbox inbox) {
        @Nullable PaddedInbox[] known = requireNonNullElseGet(inboxes, () -> new PaddedInbox[chares.length()]);
        known[slotOf(index)] = inbox;
        inboxes = known;
    }

    public int slots() {
        return chares.length();
    }

    @Nullable
    public LocalChare chareInSlot(int slot) {
        return chares.get(slot);
    }

    public void forEachLive(Consumer<LocalChare> action) {
        for (int slot = 0; slot < chares.length(); slot++) {
            LocalChare chare = chares.get(slot);
            if (chare != null) {
                action.accept(chare);
            }
        }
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
        if (listener != null) {
            listener.onMemberEnded(chare.ref);
        }
        if (live.decrementAndGet() == 0) {
            fireEnding();
            onAllEnded.accept(this);
        }
    }

    private void fireEnding() {
        ending.fire(Outcome.of(failure, true));
        if (isCounted.getAndSet(false)) {
            services.termination().countEnd();
        }
    }

    @Nullable
    public Failure failure() {
        return failure;
    }

    /** Fails the creation because of one of this node's chares, and tells the nodes that must know. */
    public void failHere(ChareRef culprit, Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) {
            node.headroom().awaitRoomToFail();
        }
        Failure known = failure;
        // Keep only the first failure, unless it is secondary and this one is not. A million members may get here, and
        // their failures are only its consequences.
        if (known != null && !(known.isSecondary() && !(thrown instanceof PeerFailedException))) {
            return;
        }
        for (int attempt = 1; attempt == 1 || node.headroom().awaitRoom(attempt - 1); attempt++) {
            try {
                Failure found = Failure.of(node, culprit, owner, thrown);
                // Report first. A chare that sees the failure may end, and the news of its end must not overtake the
                // report.
                services.failures().report(found);
                if (collection != null && !services.job().hasFailed()) {
                    services.rpc().tellOthers(collection.rankMap().nodes(), new SiblingFailed(found));
                }
                fail(found);
                return;
            } catch (OutOfMemoryError e) {
                // It is safe to take each of these steps again.
            }
        }
        services.aborter().onHeapFull();
    }

    /** Records a failure from any node, and wakes the waiting members so that they see it. */
    public void fail(Failure found) {
        synchronized (this) {
            failure = Failure.first(failure, found);
        }
        if (collection != null && !hasReleasedMembers) {
            wakeAll();
            node.scheduler().after(node.stopTimeoutNanos(), this::fireEnding);
            hasReleasedMembers = true;
        }
    }

    /** Fails a collection that has lost members with their node. */
    public void failIfIncomplete(LostNodes lostNodes) {
        if (collection != null && !ending.hasFired()) {
            lostNodes.failureIn(collection).ifPresent(found -> {
                services.failures().report(found);
                fail(found);
            });
        }
    }

    /** Notes that this chare runs a body of {@code fork} or {@code forkAnywhere}. Call it before the chare starts. */
    public void markFork() {
        isFork = true;
    }

    public boolean isFork() {
        return isFork;
    }

    /** Wakes every chare here, so that it checks whether its wait can still end. */
    void wakeAll() {
        forEachLive(chare -> chare.strand().wake());
        endCollectives();
    }

    private void endCollectives() {
        if (listener != null) {
            listener.onAborted();
        }
    }

    /** Acts on those of {@code localMembers} that have not ended. */
    public void forEachLive(LocalMembers localMembers, Consumer<LocalChare> action) {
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

    public void stop() {
        isAboutToStop = true;
        isStopped = true;
        forEachLive(LocalChare::stop);
        endCollectives();
    }

    public boolean isStopped() {
        return isStopped;
    }

    /**
     * Sets a failure as the outcome of these chares, which are about to be stopped. The failure is not reported to node
     * 0. Only those who wait for the chares see it.
     */
    public void abandon(Failure outcome) {
        synchronized (this) {
            failure = Failure.first(failure, outcome);
        }
        isAbandoned = true;
    }

    public boolean isAbandoned() {
        return isAbandoned;
    }
}
