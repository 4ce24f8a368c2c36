package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.Chare;
import io.tempo.Computation;
import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.cluster.ConfirmedRequest;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.Failure;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.trace.Channels;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Queues the forks of {@code forkAnywhere}, begins one whenever a core is free, and steals when it has none. */
public final class WorkStealing {
    /*
     * No fork is forgotten: while the queue holds one, the dispatcher is armed. It runs as soon as a core is free, however
     * the chare that had the core came to wait, inside Tempo or not. Until then it counts as a runnable strand, so the
     * node is never taken for stuck or quiet.
     *
     * A fork counts as running, for awaitAll and close, on every node that has a record of it.
     *
     * A fork leaves the queue and becomes a chare or a packet under one hold of this object's lock. So whoever empties the
     * queue and then drains the links has missed none.
     *
     * Only a fork's home decides whether it is cancelled, and whether it runs again. A cancel follows the fork from each victim
     * to its thief, and marks every record on the way, so it also catches a fork that a leaving thief gives back.
     */
    private static final Wait ROOM = Wait.in(Network.BACK_PRESSURE, () -> "for its earlier forks to begin");

    private final NodeContext node;
    private final Scheduler scheduler;
    private final StealServices services;
    private final Bodies bodies;
    private final ForkRunner runner;
    private final AtomicLong forksMade = new AtomicLong();
    private final Reports reports;
    private final Function<ForkEnd, @Nullable Object> resultOf;

    // Guarded by this.
    private final ForkQueue queue = new ForkQueue();
    private final Victim victim;
    private final Thief thief;
    private boolean isDispatcherArmed;

    /** The forks that run on this node, and that could run again on another. */
    private final Set<Fork> evictable = new LinkedHashSet<>();

    /** Asks a thief to cancel a fork. The answer says that the fork will not begin, or has been told to stop. */
    private record Cancel(Fork.Source fork) implements ConfirmedRequest {}

    /** Asks a thief to make a fork's current attempt its last. The answer is false if that attempt is over or is being stopped. */
    private record EndRetries(Fork.Source fork) implements Request<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return false;
        }
    }

    /** What a fork's {@code Pending} can do with it. */
    private final class Control implements PendingResult.Work<ForkEnd> {
        private final Fork fork;

        Control(Fork fork) {
            this.fork = fork;
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // Only the first of several ends is kept.
        public Signal<Boolean> cancel() {
            ForkEnd cancelled = new ForkEnd.Cancelled();
            // Under the lock, no fork begins between the news that it is cancelled and its removal.
            synchronized (WorkStealing.this) {
                fork.end.fire(cancelled);
                return fork.end.value() == cancelled ? withdraw(fork) : Signal.fired(false);
            }
        }

        @Override
        public @Nullable Failure failureIn(ForkEnd end) {
            return end.failure();
        }
    }

    @SuppressWarnings("NullAway") // The handlers run only once the network has started.
    public WorkStealing(StealServices services) {
        this.node = services.node();
        this.scheduler = node.scheduler();
        this.services = services;
        bodies = new Bodies(node);
        runner = new ForkRunner(services, bodies, this::onEnd);
        resultOf = runner::resultOf;
        reports = new Reports(services);
        victim = new Victim(services, queue, bodies);
        thief = new Thief(services);
        Rpc rpc = services.chares().rpc();
        rpc.on(StealMessage.class, this::onMessage);
        rpc.on(Reports.Batch.class, batch -> batch.reports().forEach(this::onReport));
        rpc.onFallback(
                Reports.WithoutLongResults.class,
                (batch, dropped) -> batch.reports().forEach(this::onReport));
        rpc.onRequest(Cancel.class, this::onCancel);
        rpc.onRequest(EndRetries.class, request -> endRetries(thief.find(request.fork)));
        services.membership().onLoss(this::onLoss);
        services.chares().job().aborted.subscribe(aborted -> onJobOver());
        services.owned().onStopQueueing(this::beginQueued);
    }

    /** Queues a fork. If the queue is full, it then blocks until that fork has begun or is stolen. */
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a copy of the computation's R.
    public <R extends @Nullable Object> Pending<R> fork(
            LocalChare caller, int attempts, Computation<Chare, ? extends R> body) {
        Bodies.Snapshot snapshot = bodies.snapshot(requireNonNull(body, "body"));
        Object note = services.listener().beforeCreation(caller);
        // A rollback repeats a step's fork anyway, and its logs would take a second attempt's messages for new ones.
        boolean isRetried =
                attempts > 1 && snapshot.mayTravel() && !services.listener().isRepeatedByRollback(caller);
        long number = forksMade.incrementAndGet();
        if (node.recorder() != null) {
            node.recorder().sentOn(Channels.ofFork(node.index(), number), caller.ref, Recorder.SPAWN, 0);
        }
        Fork fork = new Fork(
                snapshot,
                new Fork.Lineage(
                        node.index(), number, runner.nextDepth(), caller.set.owner, note, isRetried ? attempts - 1 : 0),
                null);
        Pending<R> pending = new PendingResult<>(
                services.chares(), caller, fork.end, fork, (Function<ForkEnd, R>) resultOf, new Control(fork));
        Signal<Boolean> departure;
        try {
            // The scheduler does not count a host thread, which has a core all the same.
            departure = enqueue(fork, caller.driver == null ? 0 : 1);
        } catch (OutOfMemoryError e) {
            // The fork may be in the queue with nothing to begin it.
            services.chares().aborter().onHeapFull();
            throw e;
        }
        if (departure != null) {
            try {
                caller.await(departure, ROOM);
            } catch (CancellationException interrupted) {
                // The fork is made, so the caller must get its Pending. Its next wait throws the same.
            }
        }
        return pending;
    }

    private synchronized @Nullable Signal<Boolean> enqueue(Fork fork, int uncountedThreads) {
        services.chares().termination().countStart();
        add(fork);
        proceed(uncountedThreads);
        return queue.departureIfFull(fork);
    }

    private void add(Fork fork) {
        if (fork.isCancelled) {
            onEnd(fork, new ForkEnd.Cancelled());
            return;
        }
        fork.jobRollbacks = services.owned().jobRollbacks();
        services.owned().countWaiting(fork.lineage, 1);
        queue.add(fork);
        runner.onQueued(fork);
        if (services.owned().mustBeginAtOnce(fork.lineage)) {
            beginOutOfTurn(fork);
        }
    }

    private synchronized void beginQueued() {
        queue.select(fork -> services.owned().mustBeginAtOnce(fork.lineage)).forEach(this::beginOutOfTurn);
    }

    private void beginOutOfTurn(Fork fork) {
        queue.remove(fork);
        register(fork).start();
    }

    private ForkRunner.Run register(Fork fork) {
        ForkRunner.Run run = runner.register(fork);
        if (fork.source != null) {
            reports.addBegin(fork, run.chare);
        }
        if (fork.lineage.retries() > 0) {
            evictable.add(fork);
        }
        services.owned().countWaiting(fork.lineage, -1);
        return run;
    }

    /** Does what a change of the queue or of the offers calls for. */
    private void proceed(int uncountedThreads) {
        if (!queue.isEmpty() && isLeaving()) {
            List<Fork> queued = queue.select(any -> true);
            victim.handOverAll();
            queued.stream()
                    .filter(fork -> !queue.contains(fork) && !fork.isStolen())
                    .forEach(thief::forget);
        }
        offerSurplus(uncountedThreads);
        arm();
    }

    private boolean isLeaving() {
        return services.membership().stateOf(node.index()) == Membership.State.LEAVING;
    }

    private void offerSurplus(int uncountedThreads) {
        if (!queue.isEmpty() && victim.canOffer() && queue.size() > freeCores() - uncountedThreads) {
            victim.offer();
        }
    }

    private int freeCores() {
        return scheduler.parallelism() - scheduler.runnable() + (isDispatcherArmed ? 1 : 0);
    }

    private void arm() {
        if (!isDispatcherArmed && (!queue.isEmpty() || thief.canAsk())) {
            scheduler.whenCoreIsFree(this::dispatch);
            isDispatcherArmed = true;
        }
    }

    private void dispatch() {
        List<ForkRunner.Run> runs = new ArrayList<>(1);
        synchronized (this) {
            if (queue.isEmpty() && thief.canAsk()) {
                thief.ask();
            }
            // This core is free whatever the count says, which includes chares that are blocked outside Tempo.
            for (int left = Math.max(1, freeCores()); left > 0 && !queue.isEmpty(); left--) {
                runs.add(register(queue.takeNext()));
            }
        }
        // Start them before the next dispatcher, so that it does not find their cores free.
        runs.forEach(ForkRunner.Run::start);
        synchronized (this) {
            offerSurplus(0);
            isDispatcherArmed = false;
            arm();
        }
    }

    private synchronized void onMessage(StealMessage message) {
        switch (message) {
            case StealMessage.Offer offer -> {
                thief.onOffer(offer.victim());
                arm();
            }
            case StealMessage.Steal steal -> victim.onSteal(steal.thief());
            case StealMessage.Returned returned -> {
                victim.onReturned(returned).forEach(this::add);
                proceed(0);
            }
            case StealMessage.Stolen stolen -> {
                thief.accept(stolen).forEach(this::add);
                proceed(0);
            }
        }
    }

    private void onReport(Reports.Report report) {
        ForkEnd end = report.end();
        ChareRef begun = report.begun();
        Fork fork;
        synchronized (this) {
            fork = victim.onReport(report);
            // Under the lock, this cannot come after the thief's loss has queued the fork again.
            if (fork != null && begun != null) {
                fork.markBegun(begun);
            }
        }
        if (fork != null && end != null) {
            onEnd(fork, end);
        } else if (fork != null && begun != null && fork.source != null) {
            reports.addBegin(fork, begun);
        }
    }

    private void onEnd(Fork fork, ForkEnd end) {
        if (fork.lineage.retries() > 0 && tryAgain(fork, end)) {
            return;
        }
        fork.markEnded(end);
        Failure failure = end.failure();
        if (failure != null && (fork.isCancelled || fork.end.value() instanceof ForkEnd.Cancelled)) {
            services.chares().failures().markTold(failure);
        }
        if (fork.source != null) {
            thief.forget(fork);
            reports.addEnd(fork, end, hasQueuedForks());
        }
        services.chares().termination().countEnd();
    }

    /** Ends an attempt of a fork that has more, and tells whether the fork is queued again. */
    private synchronized boolean tryAgain(Fork fork, ForkEnd end) {
        evictable.remove(fork);
        if (fork.source != null
                || !(end instanceof ForkEnd.CutShort)
                || fork.jobRollbacks != services.owned().jobRollbacks()
                || services.chares().job().aborted.hasFired()) {
            return false;
        }
        fork.beginNextAttempt();
        add(fork);
        proceed(0);
        return true;
    }

    private synchronized Signal<Boolean> onCancel(Cancel cancel) {
        Fork fork = thief.find(cancel.fork);
        return fork == null ? Signal.fired(true) : withdraw(fork);
    }

    /** Keeps a fork from beginning, or stops it, wherever it is. The signal fires when that is done. */
    private Signal<Boolean> withdraw(Fork fork) {
        fork.isCancelled = true;
        if (queue.contains(fork)) {
            queue.remove(fork);
            onEnd(fork, new ForkEnd.Cancelled());
            services.owned().countWaiting(fork.lineage, -1);
        } else if (fork.isStolen()) {
            return services.chares()
                    .rpc()
                    .ask(fork.thief(), new Cancel(new Fork.Source(node.index(), fork.serial)))
                    .map(isConfirmed -> true);
        } else {
            fork.stopIfRunning();
        }
        return Signal.fired(true);
    }

    /** Makes a fork's current attempt its last, wherever it is. The signal fires with whether that has come in time. */
    private synchronized Signal<Boolean> endRetries(@Nullable Fork fork) {
        if (fork == null || fork.isEvicted) {
            return Signal.fired(false);
        }
        Signal<Boolean> isLast = fork.isStolen()
                ? services.chares().rpc().ask(fork.thief(), new EndRetries(new Fork.Source(node.index(), fork.serial)))
                : Signal.fired(true);
        return isLast.map(isInTime -> {
            if (isInTime) {
                markLastAttempt(fork);
            }
            return isInTime;
        });
    }

    private synchronized void markLastAttempt(Fork fork) {
        evictable.remove(fork);
        fork.setRetries(0);
    }

    private synchronized boolean hasQueuedForks() {
        return !queue.isEmpty();
    }

    /** Offers forks to a node that has come up, or hands all over if this node is leaving. */
    public synchronized void onStateChanged() {
        victim.onMembershipChanged();
        if (isLeaving()) {
            for (Fork fork : List.copyOf(evictable)) {
                fork.isEvicted = true;
                fork.stopIfRunning();
            }
        }
        proceed(0);
    }

    /** Returns a number above the serials of all forks that this node has had so far. */
    public synchronized long nextSerial() {
        return queue.nextSerial();
    }

    /**
     * On a leaving node, stops waiting for the forks whose results nobody can take any more. The node must have been found
     * without chares and elements after {@link #nextSerial} gave {@code serial}. A later fork may have a maker that was missed.
     * Returns false if forks may still come, because a request for some is under way.
     */
    public boolean dropUnawaitedBefore(long serial) {
        List<Fork> dropped;
        boolean isAsking;
        synchronized (this) {
            isAsking = thief.isAsking();
            // Without its home, a fork that its thief stops in order to leave would never run again. So it is dropped
            // only in a
            // later call, once the thief knows that this attempt is the last.
            victim.select(fork -> fork.serial < serial && fork.source == null && fork.lineage.retries() > 0)
                    .forEach(this::endRetries);
            dropped = victim.giveUp(fork -> fork.serial < serial
                    && (fork.source == null
                            ? fork.lineage.retries() == 0
                            : services.membership().isLost(fork.source.victim())));
        }
        dropped.forEach(thief::forget);
        dropped.forEach(fork -> services.chares().termination().countEnd());
        return !isAsking;
    }

    /** A fork that a lost node had stolen may have begun. So it fails, unless it is one that may run twice. */
    private void onLoss(int lost) {
        List<Fork> gone;
        synchronized (this) {
            thief.onLoss(lost);
            victim.onMembershipChanged();
            gone = victim.giveUp(fork -> fork.thief() == lost);
            // If the lost node has only passed a fork on, the fork's home now begins another attempt, and this one is
            // useless.
            thief.stolenFrom(lost).stream()
                    .filter(fork -> fork.lineage.retries() > 0 && fork.lineage.home() != lost)
                    .forEach(this::withdraw);
            proceed(0);
        }
        gone.forEach(fork -> onEnd(fork, runner.endWithoutReport(fork)));
    }

    /** The nodes of a failed job no longer agree on which of them are alive, so closing must wait for no report. */
    private void onJobOver() {
        List<Fork> gone;
        synchronized (this) {
            gone = victim.giveUp(fork -> true);
        }
        gone.forEach(fork -> onEnd(fork, runner.endWithoutReport(fork)));
    }
}
