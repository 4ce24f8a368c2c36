package io.tempo.internal.team;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.CollectiveCall;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.collective.Collective;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LentArrays;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.internal.trace.Channels;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One collective call among the members on one node. They arrive in a {@link CombiningTree}. The last of all is the
 * leader: it runs the collective for all of them, and begins to wake them. So a call costs each member at most one park
 * and one wake.
 */
public final class Rendezvous implements CollectiveCall {
    /*
     * The leader uses the other members' buffers, so a member that leaves early breaks the call for all members on all
     * nodes. If it has lent its own array, it then waits until the leader and its helpers have stopped using that
     * array.
     */
    private static final AtomicReferenceFieldUpdater<Rendezvous, @Nullable Rendezvous> NEXT =
            AtomicReferenceFieldUpdater.newUpdater(Rendezvous.class, Rendezvous.class, "next");
    private static final AtomicReferenceFieldUpdater<Rendezvous, @Nullable Result> RESULT =
            AtomicReferenceFieldUpdater.newUpdater(Rendezvous.class, Result.class, "result");
    private static final AtomicReferenceFieldUpdater<Rendezvous, @Nullable LentArrays> LENT =
            AtomicReferenceFieldUpdater.newUpdater(Rendezvous.class, LentArrays.class, "lent");

    public final Team team;

    /** Counts the team's collective calls, from 1. It is fixed once a member has entered. */
    public long number;

    /** Counts the team's rendezvous, from 1. It falls behind {@link #number} with each call that needs none. */
    public final long serial;

    private final CombiningTree tree;
    private volatile @Nullable Rendezvous next;
    private volatile @Nullable Result result;
    private volatile @Nullable SharedWork work;
    private volatile boolean isWatched;
    private volatile boolean hasLeader;

    /** Null until a member arrives with an array of its own. */
    private volatile @Nullable LentArrays lent;

    /** Null until a member makes a non-blocking call. Written under this object's lock. */
    private volatile @Nullable Signal<Result> over;

    /** Holds either the result that the members share, or the member whose absence has aborted the call. */
    private record Result(@Nullable Object shared, @Nullable ChareRef absent, LastArrival lastArrival) {}

    Rendezvous(Team team, long serial) {
        this.team = team;
        this.serial = serial;
        this.number = serial;
        this.tree = new CombiningTree(team.shape);
    }

    /**
     * Gives this rendezvous the number of its call, and returns the following one. Each member must call it, with the same
     * number, before it enters.
     */
    public Rendezvous useFor(long callNumber) {
        if (number != callNumber) {
            number = callNumber;
        }
        if (next == null) {
            NEXT.compareAndSet(this, null, new Rendezvous(team, serial + 1));
        }
        return requireNonNull(next);
    }

    /** Blocks until the call is over on this node, and returns what the members share. */
    @Nullable
    public Object enter(LocalChare chare, int slot, Collective<?> part) {
        // The work is in methods that return before the park. Each frame on a parked stack costs time at every switch.
        LentArrays arrays = part.lendsArray() ? lend() : null;
        TreeShape.Node waitsAt = null;
        MemberEndWatch watch = null;
        chare.setInCollective(true);
        try {
            waitsAt = tree.arrive(slot, part);
            if (waitsAt == null) {
                lead(chare, slot);
            } else if (!waitsAt.joinsBlocks || !spinForResult(chare.strand(), slot)) {
                watch = watchUnlessWatched();
                tree.willPark(slot, waitsAt, chare.strand());
                while (mustWait(chare, slot)) {
                    chare.strand().park(this, Scheduler.NO_DEADLINE);
                }
            }
        } catch (RuntimeException | Error thrown) {
            abortAndRecall(chare, arrays);
            throw thrown;
        } finally {
            leave(chare, slot, waitsAt, watch);
        }
        return sharedAfterWait(chare, arrays);
    }

    private boolean spinForResult(Strand strand, int slot) {
        while (team.spin.spinUntil(strand, number, this::hasResultOrWork) && result == null) {
            help(slot);
        }
        return result != null;
    }

    /** The first member to park watches for all. It leaves only when the call is over. */
    private @Nullable MemberEndWatch watchUnlessWatched() {
        if (isWatched) {
            return null;
        }
        isWatched = true;
        return new MemberEndWatch(this);
    }

    private boolean mustWait(LocalChare chare, int slot) {
        if (result != null) {
            return false;
        }
        help(slot);
        return chare.mayPark(this, Scheduler.NO_DEADLINE) && result == null;
    }

    private void abortAndRecall(LocalChare chare, @Nullable LentArrays arrays) {
        try {
            abort(chare.ref);
        } finally {
            if (arrays != null) {
                arrays.recall();
            }
        }
    }

    private void leave(LocalChare chare, int slot, TreeShape.@Nullable Node waitedAt, @Nullable MemberEndWatch watch) {
        chare.setInCollective(false);
        // A member that is interrupted just as the call ends must still wake those that wait for it.
        if (result != null) {
            tree.release(slot, waitedAt);
        }
        if (watch != null) {
            watch.cancel();
        }
    }

    private @Nullable Object sharedAfterWait(LocalChare chare, @Nullable LentArrays arrays) {
        Result callResult = requireNonNull(result);
        if (arrays != null && callResult.absent != null) {
            arrays.recall();
        }
        Object shared = sharedIn(callResult, chare);
        chare.checkStopped();
        return shared;
    }

    private LentArrays lend() {
        if (lent == null) {
            LENT.compareAndSet(this, null, new LentArrays());
        }
        return requireNonNull(lent);
    }

    /** Returns null unless the call works on the members' own arrays. */
    @Nullable
    LentArrays lentArrays() {
        return lent;
    }

    private @Nullable Object sharedIn(Result callResult, LocalChare chare) {
        if (callResult.absent != null) {
            throw chare.peerEnded(callResult.absent, Outcome.CLEAN, this);
        }
        return callResult.shared;
    }

    /** Enters the call without waiting. If this member is the last, the team's progress worker leads. */
    public <R extends @Nullable Object> Pending<R> enterAsync(LocalChare chare, int slot, Collective<R> part) {
        boolean isLast;
        Signal<Result> ending;
        try {
            isLast = tree.arrive(slot, part) == null;
            ending = ending();
        } catch (RuntimeException | Error thrown) {
            abort(chare.ref);
            throw thrown;
        }
        chare.onCallBegun(this);
        if (isLast) {
            ProgressWorker worker = team.worker();
            worker.submit(() -> leadFor(slot, worker));
        }
        return new PendingResult<Result, R>(
                chare, ending, this, callResult -> part.finish(sharedIn(callResult, chare)));
    }

    /**
     * Returns the signal of the call's end. A non-blocking call has no parked member that would notice a member's end
     * or a failure, so the first use of this method makes the rendezvous listen for them.
     */
    private Signal<Result> ending() {
        Signal<Result> ending = over;
        if (ending != null) {
            return ending;
        }
        synchronized (this) {
            if (over != null) {
                return over;
            }
            ending = new Signal<>();
            over = ending;
        }
        // Whoever concludes the call writes the result and then reads the signal. So one of the two fires it.
        Result known = result;
        if (known != null) {
            ending.fire(known);
            return ending;
        }
        CollectiveState collectives = team.state;
        collectives.nonBlockingCallBegan(this);
        MemberEndWatch watch = new MemberEndWatch(this);
        Signal<Boolean>.Subscription aborted = collectives.aborted.subscribe(ignored -> abort(team.memberIn(0)));
        ending.subscribe(callResult -> {
            collectives.nonBlockingCallEnded(this);
            watch.cancel();
            aborted.cancel();
        });
        return ending;
    }

    /** Runs an action, which must not block, when this non-blocking call is over. Returns what cancels that. */
    public Runnable whenOver(Runnable action) {
        return ending().subscribe(callResult -> action.run())::cancel;
    }

    /** Throws if this call, which is over, was aborted. */
    public void checkCompleted(LocalChare member) {
        Object unused = sharedIn(requireNonNull(result), member);
    }

    private void leadFor(int lastSlot, ProgressWorker worker) {
        try {
            lead(worker, lastSlot);
        } catch (RuntimeException | Error failedTheCollection) {
            abort(team.memberIn(lastSlot));
        }
    }

    @Override
    public void awaitEnd(Waiter member) {
        if (!isOver()) {
            member.await(requireNonNull(over), this);
        }
    }

    private boolean hasResultOrWork() {
        SharedWork offered = work;
        return result != null || (offered != null && offered.hasTasks());
    }

    private void help(int slot) {
        SharedWork offered = work;
        if (offered != null) {
            offered.help(team.shape.blockOf(slot));
        }
    }

    private void lead(Waiter leader, int lastSlot) {
        if (result != null) {
            return;
        }
        if (team.localRank.ranks() > 1) {
            hasLeader = true;
        }
        List<Collective<?>> parts = tree.parts();
        Collective<?> first = parts.getFirst();
        try (Exchange exchange = new Exchange(this, leader, lastSlot, first.call())) {
            for (int slot = 1; tree.hasMismatch() && slot < parts.size(); slot++) {
                exchange.checkSameCall(
                        team.localRank.member(slot), parts.get(slot).call());
            }
            exchange.resume();
            Object shared = first.run(parts, exchange);
            exchange.finish();
            // Every member has the next rendezvous by now. Clear the reference, or one old rendezvous would keep all
            // later ones from being garbage collected.
            NEXT.lazySet(this, null);
            conclude(new Result(shared, null, exchange.lastArrival()));
        } catch (Exchange.Abandoned abandoned) {
            abort(abandoned.absent);
        } catch (PeerFailedException | CancellationException | ChareStoppedError cutShort) {
            throw cutShort;
        } catch (RuntimeException | Error thrown) {
            // Fail the collection: the other members cannot get their results, even if the leader's code catches this.
            team.set.failHere(team.memberIn(lastSlot).inContext(ChareRef.OWN_CONTEXT), thrown);
            throw thrown;
        }
    }

    /** Runs tasks on the leader's thread, and on that of one waiting member in each other block. */
    void share(Waiter leader, int leaderSlot, int count, IntConsumer task) {
        SharedWork offered = new SharedWork(count, team.shape.blocks, task, lent);
        work = offered;
        tree.wakeOnePerBlock(count - 1);
        try {
            offered.finish(leader, team.shape.blockOf(leaderSlot), this);
        } finally {
            work = null;
        }
    }

    boolean hasArrived(int slot) {
        return tree.partIn(slot) != null;
    }

    @Override
    public boolean isOver() {
        return result != null;
    }

    /** Returns the member whose absence aborted this call. */
    ChareRef absentMember() {
        return requireNonNull(requireNonNull(result).absent);
    }

    void memberEnded(int slot) {
        if (!hasArrived(slot)) {
            abort(team.memberIn(slot));
        }
    }

    /** Breaks the call on all nodes, unless it is over, because a member has left it. */
    public void abort(ChareRef absent) {
        conclude(new Result(null, absent.inContext(team.collection.context()), LastArrival.UNKNOWN));
    }

    private void conclude(Result callResult) {
        if (!trySetResult(callResult)) {
            return;
        }
        // A leader closes the mailbox itself. A leader that starts after this point sees the result before it waits at
        // the mailbox.
        if (!hasLeader && team.localRank.ranks() > 1) {
            team.state.closeMailbox(team.collection.context(), number);
        }
        if (callResult.absent != null) {
            tree.wakeAll();
        }
        Signal<Result> ending = over;
        if (ending != null) {
            ending.fire(callResult);
        }
    }

    private boolean trySetResult(Result callResult) {
        if (team.localRank.ranks() == 1) {
            return RESULT.compareAndSet(this, null, callResult);
        }
        synchronized (this) {
            if (result != null) {
                return false;
            }
            // Tell the other nodes before any member here can end, so that they name the right member as absent.
            if (callResult.absent != null) {
                Exchange.abandon(this, callResult.absent);
            }
            result = callResult;
            return true;
        }
    }

    @Override
    public void record(Recorder recorder, ChareRef member, String operation, long bytes, long startNanos) {
        Result callResult = result;
        LastArrival last = callResult == null ? LastArrival.UNKNOWN : callResult.lastArrival;
        ChareRef awaited = last.index() < 0 ? null : team.collection.at(last.index());
        long call = Channels.ofCollectiveCall(team.collection.id(), team.collection.context(), number);
        recorder.recordCollective(call, member, operation, bytes, startNanos, awaited, last.atNanos());
    }

    /** Returns the call of the first member that has arrived. At least one must have. */
    public Call call() {
        int slot = 0;
        while (!hasArrived(slot)) {
            slot++;
        }
        return requireNonNull(tree.partIn(slot)).call();
    }

    /** Returns the indices, in the team's collection, of the members on this node that have entered the call. */
    public BitSet arrivedMembers() {
        BitSet present = new BitSet();
        for (int slot = 0; slot < team.localRank.slots(); slot++) {
            if (hasArrived(slot)) {
                present.set(team.localRank.member(slot));
            }
        }
        return present;
    }

    @Override
    public String describe() {
        return "in " + call().kind() + " #" + number;
    }

    /** Returns the indices, in the team's collection, of the members on this node that have not entered the call. */
    public BitSet absentMembers() {
        BitSet absent = new BitSet();
        for (int slot = 0; slot < team.localRank.slots(); slot++) {
            absent.set(team.localRank.member(slot));
        }
        absent.andNot(arrivedMembers());
        return absent;
    }

    /** Returns the collective call that a wait is part of, or null if it is part of none. */
    public static @Nullable Rendezvous of(@Nullable Wait wait) {
        return wait instanceof RemoteWait remote ? remote.call() : wait instanceof Rendezvous call ? call : null;
    }
}
