package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.collective.Collective;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LentArrays;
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
 * One collective call among the members on one node. Each member takes its seat and waits. The last to come leads: it
 * compares the calls, runs the collective for all, and releases them. That is one park and one wake a member.
 */
final class Rendezvous implements Wait {
    /*
     * No lost wake-up: a member marks its seat as parked and then reads the verdict, and whoever gives the verdict
     * writes it and then reads the seats.
     *
     * The leader uses the others' buffers, so a member that leaves early breaks the rendezvous for all, on every node.
     * If it has lent its own array, it then waits until the leader and its helpers have stopped using that.
     */
    private static final AtomicReferenceFieldUpdater<Rendezvous, @Nullable Rendezvous> NEXT =
            AtomicReferenceFieldUpdater.newUpdater(Rendezvous.class, Rendezvous.class, "next");
    private static final AtomicIntegerFieldUpdater<Rendezvous> MISSING =
            AtomicIntegerFieldUpdater.newUpdater(Rendezvous.class, "missing");

    final Team team;

    /** Counts the team's collective calls, from 1. */
    final long number;

    private final AtomicReferenceArray<@Nullable Slot> seats;
    private volatile int missing;
    private volatile @Nullable Rendezvous next;
    private volatile @Nullable Result verdict;
    private volatile @Nullable SharedWork work;
    private volatile boolean isWatched;
    private volatile boolean hasLeader;

    /** Exists once a member has come with an array of its own. Written under this object's lock. */
    private volatile @Nullable LentArrays lent;

    /** Exists once a member has come without waiting. Written under this object's lock. */
    private volatile @Nullable Signal<Result> over;

    private static final class Slot {
        final LocalChare chare;
        final Collective<?> part;
        volatile boolean isParked;

        Slot(LocalChare chare, Collective<?> part) {
            this.chare = chare;
            this.part = part;
        }
    }

    /** Either what the members share, or the member without whom the call cannot be completed. */
    private record Result(@Nullable Object shared, @Nullable ChareRef absent, LastArrival lastArrival) {}

    Rendezvous(Team team, long number) {
        this.team = team;
        this.number = number;
        this.seats = new AtomicReferenceArray<>(team.localRank.slots());
        this.missing = team.localRank.slots();
    }

    /** Each member calls it before it attends. */
    Rendezvous next() {
        if (next == null) {
            NEXT.compareAndSet(this, null, new Rendezvous(team, number + 1));
        }
        return requireNonNull(next);
    }

    /** Blocks until the call is over on this node, and returns what the members share. */
    @Nullable
    Object attend(LocalChare chare, int slot, Collective<?> part) {
        return part.lendsArray() ? attendLending(chare, slot, part) : sitAndWait(chare, slot, part);
    }

    private @Nullable Object attendLending(LocalChare chare, int slot, Collective<?> part) {
        LentArrays arrays = lent;
        arrays = arrays != null ? arrays : lend();
        try {
            return sitAndWait(chare, slot, part);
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

    private @Nullable Object sitAndWait(LocalChare chare, int slot, Collective<?> part) {
        Slot seat = sit(chare, slot, part);
        chare.setInCollective(true);
        try {
            if (MISSING.decrementAndGet(this) > 0) {
                awaitVerdict(seat);
            } else if (verdict == null) {
                lead(chare, chare.ref);
            }
        } catch (RuntimeException | Error thrown) {
            breakUp(chare.ref);
            throw thrown;
        } finally {
            chare.setInCollective(false);
        }
        Object shared = sharedIn(requireNonNull(verdict), chare);
        chare.checkStopped();
        return shared;
    }

    private Slot sit(LocalChare chare, int slot, Collective<?> part) {
        Slot seat = new Slot(chare, part);

        seats.set(slot, seat);
        return seat;
    }

    private @Nullable Object sharedIn(Result given, LocalChare chare) {
        if (given.absent != null) {
            throw chare.peerEnded(given.absent, Outcome.CLEAN, this);
        }
        return given.shared;
    }

    /** Takes a seat without waiting. If it is the last one, the team's progress worker leads. */
    <R extends @Nullable Object> Pending<R> attendLater(LocalChare chare, int slot, Collective<R> part) {
        sit(chare, slot, part);
        Signal<Result> ending = ending();
        chare.began(this);
        if (MISSING.decrementAndGet(this) == 0) {
            ProgressWorker worker = team.worker();
            worker.take(() -> leadFor(chare.ref, worker));
        }
        return new PendingResult<Result, R>(chare, ending, this, given -> part.finish(sharedIn(given, chare)));
    }

    /** Nobody is parked at such a rendezvous to notice an end or a failure, so the rendezvous listens for them itself. */
    private Signal<Result> ending() {
        Signal<Result> ending;
        synchronized (this) {
            if (over != null) {
                return over;
            }
            ending = verdict == null ? new Signal<>() : Signal.fired(verdict);
            over = ending;
        }
        CollectiveState collectives = team.set.collectives();
        collectives.watch(this);
        Signal<Boolean>.Subscription aborted = collectives.aborted.subscribe(ignored -> breakUp(team.memberIn(0)));
        ending.subscribe(given -> {
            collectives.unwatch(this);
            aborted.cancel();
        });
        return ending;
    }

    private void leadFor(ChareRef member, ProgressWorker worker) {
        try {
            if (verdict == null) {
                lead(worker, member);
            }
        } catch (RuntimeException | Error failedTheCollection) {
            breakUp(member);
        }
    }

    /** Blocks until a call that the member did not wait for is over, however it went. */
    void awaitEnd(LocalChare chare) {
        if (!isOver()) {
            chare.await(requireNonNull(over), this);
        }
    }

    private void awaitVerdict(Slot seat) {
        Strand strand = seat.chare.strand();
        while (strand.spinUntil(this::hasNews) && verdict == null) {
            help();
        }
        if (verdict != null) {
            return;
        }
        boolean watches = !isWatched;
        if (watches) {
            isWatched = true;
            team.set.collectives().watch(this);
        }
        try {
            seat.isParked = true;
            while (verdict == null && seat.chare.mayPark(this, Scheduler.NO_DEADLINE)) {
                strand.park(this, Scheduler.NO_DEADLINE);
                help();
            }
        } finally {
            if (watches) {
                team.set.collectives().unwatch(this);
            }
        }
    }

    private boolean hasNews() {
        SharedWork offered = work;
        return verdict != null || (offered != null && offered.hasTasks());
    }

    private void help() {
        SharedWork offered = work;
        if (offered != null) {
            offered.help();
        }
    }

    private void lead(Waiter leader, ChareRef lastMember) {
        // All have the next rendezvous now. Left in place, this link would let one old rendezvous keep every later one
        // alive.
        next = null;
        hasLeader = true;
        List<Collective<?>> parts = new ArrayList<>(seats.length());
        for (int slot = 0; slot < seats.length(); slot++) {
            parts.add(seat(slot).part);
        }
        Collective<?> first = parts.getFirst();
        try (Exchange exchange = new Exchange(this, leader, first.call(), LastArrival.of(team, lastMember))) {
            for (int slot = 1; slot < parts.size(); slot++) {
                exchange.checkSameCall(
                        team.localRank.member(slot), parts.get(slot).call());
            }
            exchange.resume();
            Object shared = first.run(parts, exchange);
            exchange.finish();
            conclude(new Result(shared, null, exchange.lastArrival()));
        } catch (Exchange.Abandoned abandoned) {
            breakUp(abandoned.absent);
        } catch (PeerFailedException | CancellationException | ChareStoppedError cutShort) {
            throw cutShort;
        } catch (RuntimeException | Error thrown) {
            // The others cannot get their results, whether or not the leader's code catches this.
            team.set.failHere(lastMember, thrown);
            throw thrown;
        }
    }

    /** Runs tasks on the leader's thread and on those of as many waiting members as there are other cores. */
    void share(Waiter leader, int count, IntConsumer task) {
        SharedWork offered = new SharedWork(count, task, lent);
        work = offered;
        int helpers = Math.min(count, leader.node.scheduler.parallelism()) - 1;
        for (int slot = 0; slot < seats.length() && helpers > 0; slot++) {
            if (seat(slot).isParked) {
                seat(slot).chare.strand().wake();
                helpers--;
            }
        }
        try {
            offered.finish(leader, this);
        } finally {
            work = null;
        }
    }

    private Slot seat(int slot) {
        return requireNonNull(seats.get(slot));
    }

    boolean isOver() {
        return verdict != null;
    }

    /** Returns the member that broke this rendezvous. */
    ChareRef absentMember() {
        return requireNonNull(requireNonNull(verdict).absent);
    }

    void memberEnded(ChareRef member) {
        int slot = team.slotOf(member);
        if (slot >= 0 && seats.get(slot) == null) {
            breakUp(member);
        }
    }

    private void breakUp(ChareRef absent) {
        conclude(new Result(null, absent.inContext(team.collection.context()), LastArrival.UNKNOWN));
    }

    private void conclude(Result given) {
        synchronized (this) {
            if (verdict != null) {
                return;
            }
            // Tell the other nodes before any member here can end, so that they blame the right one.
            if (given.absent != null) {
                Exchange.abandon(this, given.absent);
            }
            verdict = given;
        }
        // A leader closes the mailbox itself, and one that comes after this finds the verdict before it waits there.
        if (!hasLeader && team.localRank.ranks() > 1) {
            team.set.collectives().closeMailbox(team.collection.context(), number);
        }
        for (int slot = 0; slot < seats.length(); slot++) {
            Slot seat = seats.get(slot);
            if (seat != null && seat.isParked) {
                seat.chare.strand().wake();
            }
        }
        Signal<Result> ending = over;
        if (ending != null) {
            ending.fire(given);
        }
    }

    /** Notes a member's wait for this call, and blames the last to come, if that is known by now. */
    void record(Recorder recorder, ChareRef member, String operation, long bytes, long startNanos) {
        Result given = verdict;
        LastArrival last = given == null ? LastArrival.UNKNOWN : given.lastArrival;
        ChareRef awaited = last.index() < 0 ? null : team.collection.at(last.index());
        recorder.met(member, operation, bytes, startNanos, awaited, last.atNanos());
    }

    /** Returns the call of the first member that has come. Whoever waits here has. */
    Call call() {
        int slot = 0;
        while (seats.get(slot) == null) {
            slot++;
        }
        return seat(slot).part.call();
    }

    /** Returns the team's indices of the members that have come. */
    BitSet attendance() {
        BitSet present = new BitSet();
        for (int slot = 0; slot < seats.length(); slot++) {
            if (seats.get(slot) != null) {
                present.set(team.localRank.member(slot));
            }
        }
        return present;
    }

    @Override
    public String describe() {
        return "in " + call().kind() + " #" + number;
    }
}
