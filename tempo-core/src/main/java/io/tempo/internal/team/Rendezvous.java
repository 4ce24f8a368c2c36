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
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One collective call among the members on one node. Each member fills its slot and waits. The last to arrive is the
 * leader: it compares the members' calls, runs the collective for all of them, and wakes them. So a call costs each
 * member one park and one wake.
 */
public final class Rendezvous implements CollectiveCall {
    /*
     * No lost wake-up: a member marks its slot as parked and then reads the result. Whoever concludes the call writes
     * the result and then reads the slots.
     *
     * The leader uses the other members' buffers, so a member that leaves early breaks the call for all members on all
     * nodes. If it has lent its own array, it then waits until the leader and its helpers have stopped using that
     * array.
     */
    private static final AtomicReferenceFieldUpdater<Rendezvous, @Nullable Rendezvous> NEXT =
            AtomicReferenceFieldUpdater.newUpdater(Rendezvous.class, Rendezvous.class, "next");
    private static final AtomicIntegerFieldUpdater<Rendezvous> MISSING =
            AtomicIntegerFieldUpdater.newUpdater(Rendezvous.class, "missing");

    public final Team team;

    /** Counts the team's collective calls, from 1. */
    public final long number;

    private final AtomicReferenceArray<@Nullable Arrival> arrivals;
    private volatile int missing;
    private volatile @Nullable Rendezvous next;
    private volatile @Nullable Result result;
    private volatile @Nullable SharedWork work;
    private volatile boolean isWatched;
    private volatile boolean hasLeader;

    /** Null until a member arrives with an array of its own. Written under this object's lock. */
    private volatile @Nullable LentArrays lent;

    /** Null until a member makes a non-blocking call. Written under this object's lock. */
    private volatile @Nullable Signal<Result> over;

    private static final class Arrival {
        final LocalChare chare;
        final Collective<?> part;
        volatile boolean isParked;

        Arrival(LocalChare chare, Collective<?> part) {
            this.chare = chare;
            this.part = part;
        }
    }

    /** Holds either the result that the members share, or the member whose absence has aborted the call. */
    private record Result(@Nullable Object shared, @Nullable ChareRef absent, LastArrival lastArrival) {}

    Rendezvous(Team team, long number) {
        this.team = team;
        this.number = number;
        this.arrivals = new AtomicReferenceArray<>(team.localRank.slots());
        this.missing = team.localRank.slots();
    }

    /** Returns the rendezvous of the following call. Each member must get it before it enters this one. */
    public Rendezvous next() {
        if (next == null) {
            NEXT.compareAndSet(this, null, new Rendezvous(team, number + 1));
        }
        return requireNonNull(next);
    }

    /** Blocks until the call is over on this node, and returns what the members share. */
    @Nullable
    public Object enter(LocalChare chare, int slot, Collective<?> part) {
        return part.lendsArray() ? enterLending(chare, slot, part) : arriveAndWait(chare, slot, part);
    }

    private @Nullable Object enterLending(LocalChare chare, int slot, Collective<?> part) {
        LentArrays arrays = lent;
        arrays = arrays != null ? arrays : lend();
        try {
            return arriveAndWait(chare, slot, part);
        } catch (RuntimeException | Error thrown) {
            arrays.recall();
            throw thrown;
        }
    }

    private synchronized LentArrays lend() {
        if (lent == null) {
            lent = new LentArrays();
        }
        return lent;
    }

    /** Returns null unless the call works on the members' own arrays. */
    @Nullable
    LentArrays lentArrays() {
        return lent;
    }

    private @Nullable Object arriveAndWait(LocalChare chare, int slot, Collective<?> part) {
        Arrival arrival = arrive(chare, slot, part);
        chare.setInCollective(true);
        try {
            if (MISSING.decrementAndGet(this) > 0) {
                awaitResult(arrival);
            } else if (result == null) {
                lead(chare, chare.ref);
            }
        } catch (RuntimeException | Error thrown) {
            abort(chare.ref);
            throw thrown;
        } finally {
            chare.setInCollective(false);
        }
        Object shared = sharedIn(requireNonNull(result), chare);
        chare.checkStopped();
        return shared;
    }

    private Arrival arrive(LocalChare chare, int slot, Collective<?> part) {
        Arrival arrival = new Arrival(chare, part);

        arrivals.set(slot, arrival);
        return arrival;
    }

    private @Nullable Object sharedIn(Result callResult, LocalChare chare) {
        if (callResult.absent != null) {
            throw chare.peerEnded(callResult.absent, Outcome.CLEAN, this);
        }
        return callResult.shared;
    }

    /** Enters the call without waiting. If this member is the last, the team's progress worker leads. */
    public <R extends @Nullable Object> Pending<R> enterAsync(LocalChare chare, int slot, Collective<R> part) {
        arrive(chare, slot, part);
        Signal<Result> ending = ending();
        chare.onCallBegun(this);
        if (MISSING.decrementAndGet(this) == 0) {
            ProgressWorker worker = team.worker();
            worker.submit(() -> leadFor(chare.ref, worker));
        }
        return new PendingResult<Result, R>(
                chare, ending, this, callResult -> part.finish(sharedIn(callResult, chare)));
    }

    /**
     * Returns the signal of the call's end. A non-blocking call has no parked member that would notice a member's end
     * or a failure, so the first use of this method makes the rendezvous listen for them.
     */
    private Signal<Result> ending() {
        Signal<Result> ending;
        synchronized (this) {
            if (over != null) {
                return over;
            }
            ending = result == null ? new Signal<>() : Signal.fired(result);
            over = ending;
        }
        CollectiveState collectives = team.state;
        collectives.watch(this);
        Signal<Boolean>.Subscription aborted = collectives.aborted.subscribe(ignored -> abort(team.memberIn(0)));
        ending.subscribe(callResult -> {
            collectives.unwatch(this);
            aborted.cancel();
        });
        return ending;
    }

    private void leadFor(ChareRef member, ProgressWorker worker) {
        try {
            if (result == null) {
                lead(worker, member);
            }
        } catch (RuntimeException | Error failedTheCollection) {
            abort(member);
        }
    }

    @Override
    public void awaitEnd(Waiter member) {
        if (!isOver()) {
            member.await(requireNonNull(over), this);
        }
    }

    private void awaitResult(Arrival arrival) {
        Strand strand = arrival.chare.strand();
        while (strand.spinUntil(this::hasResultOrWork) && result == null) {
            help();
        }
        if (result != null) {
            return;
        }
        boolean watches = !isWatched;
        if (watches) {
            isWatched = true;
            team.state.watch(this);
        }
        try {
            arrival.isParked = true;
            while (result == null && arrival.chare.mayPark(this, Scheduler.NO_DEADLINE)) {
                strand.park(this, Scheduler.NO_DEADLINE);
                help();
            }
        } finally {
            if (watches) {
                team.state.unwatch(this);
            }
        }
    }

    private boolean hasResultOrWork() {
        SharedWork offered = work;
        return result != null || (offered != null && offered.hasTasks());
    }

    private void help() {
        SharedWork offered = work;
        if (offered != null) {
            offered.help();
        }
    }

    private void lead(Waiter leader, ChareRef lastMember) {
        // Every member has the next rendezvous by now. Clear the reference, or one old rendezvous would keep all later
        // ones from being garbage collected.
        next = null;
        hasLeader = true;
        List<Collective<?>> parts = new ArrayList<>(arrivals.length());
        for (int slot = 0; slot < arrivals.length(); slot++) {
            parts.add(arrival(slot).part);
        }
        Collective<?> first = parts.getFirst();
        try (Exchange exchange = new Exchange(this, leader, first.call(), arrivalOf(lastMember))) {
            for (int slot = 1; slot < parts.size(); slot++) {
                exchange.checkSameCall(
                        team.localRank.member(slot), parts.get(slot).call());
            }
            exchange.resume();
            Object shared = first.run(parts, exchange);
            exchange.finish();
            conclude(new Result(shared, null, exchange.lastArrival()));
        } catch (Exchange.Abandoned abandoned) {
            abort(abandoned.absent);
        } catch (PeerFailedException | CancellationException | ChareStoppedError cutShort) {
            throw cutShort;
        } catch (RuntimeException | Error thrown) {
            // Fail the collection: the other members cannot get their results, even if the leader's code catches this.
            team.set.failHere(lastMember, thrown);
            throw thrown;
        }
    }

    private LastArrival arrivalOf(ChareRef member) {
        Recorder recorder = team.set.node.recorder();
        return recorder == null
                ? LastArrival.UNKNOWN
                : new LastArrival(team.localRank.member(team.slotOf(member)), recorder.now());
    }

    /** Runs tasks on the leader's thread and on those of as many waiting members as there are other cores. */
    void share(Waiter leader, int count, IntConsumer task) {
        SharedWork offered = new SharedWork(count, task, lent);
        work = offered;
        int helpers = Math.min(count, leader.node.scheduler().parallelism()) - 1;
        for (int slot = 0; slot < arrivals.length() && helpers > 0; slot++) {
            if (arrival(slot).isParked) {
                arrival(slot).chare.strand().wake();
                helpers--;
            }
        }
        try {
            offered.finish(leader, this);
        } finally {
            work = null;
        }
    }

    private Arrival arrival(int slot) {
        return requireNonNull(arrivals.get(slot));
    }

    @Override
    public boolean isOver() {
        return result != null;
    }

    /** Returns the member whose absence aborted this call. */
    ChareRef absentMember() {
        return requireNonNull(requireNonNull(result).absent);
    }

    void memberEnded(ChareRef member) {
        int slot = team.slotOf(member);
        if (slot >= 0 && arrivals.get(slot) == null) {
            abort(member);
        }
    }

    private void abort(ChareRef absent) {
        conclude(new Result(null, absent.inContext(team.collection.context()), LastArrival.UNKNOWN));
    }

    private void conclude(Result callResult) {
        synchronized (this) {
            if (result != null) {
                return;
            }
            // Tell the other nodes before any member here can end, so that they name the right member as absent.
            if (callResult.absent != null) {
                Exchange.abandon(this, callResult.absent);
            }
            result = callResult;
        }
        // A leader closes the mailbox itself. A leader that starts after this point sees the result before it waits at
        // the mailbox.
        if (!hasLeader && team.localRank.ranks() > 1) {
            team.state.closeMailbox(team.collection.context(), number);
        }
        for (int slot = 0; slot < arrivals.length(); slot++) {
            Arrival arrival = arrivals.get(slot);
            if (arrival != null && arrival.isParked) {
                arrival.chare.strand().wake();
            }
        }
        Signal<Result> ending = over;
        if (ending != null) {
            ending.fire(callResult);
        }
    }

    @Override
    public void record(Recorder recorder, ChareRef member, String operation, long bytes, long startNanos) {
        Result callResult = result;
        LastArrival last = callResult == null ? LastArrival.UNKNOWN : callResult.lastArrival;
        ChareRef awaited = last.index() < 0 ? null : team.collection.at(last.index());
        recorder.recordCollective(member, operation, bytes, startNanos, awaited, last.atNanos());
    }

    /** Returns the call of the first member that has arrived. At least one must have. */
    public Call call() {
        int slot = 0;
        while (arrivals.get(slot) == null) {
            slot++;
        }
        return arrival(slot).part.call();
    }

    /** Returns the indices, in the team's collection, of the members on this node that have entered the call. */
    public BitSet arrivedMembers() {
        BitSet present = new BitSet();
        for (int slot = 0; slot < arrivals.length(); slot++) {
            if (arrivals.get(slot) != null) {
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
