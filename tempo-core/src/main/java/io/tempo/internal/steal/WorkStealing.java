package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.Chare;
import io.tempo.Computation;
import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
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
     */
    private static final Wait ROOM = Wait.in(Network.BACK_PRESSURE, () -> "for its earlier forks to begin");

    private final NodeContext node;
    private final Scheduler scheduler;
    private final StealServices services;
    private final Bodies bodies;
    private final ForkRunner runner;
    private final Reports reports;
    private final Function<ForkEnd, @Nullable Object> resultOf;

    // Guarded by this.
    private final ForkQueue queue = new ForkQueue();
    private final Victim victim;
    private final Thief thief;
    private boolean isDispatcherArmed;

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
        services.membership().onLoss(this::onLoss);
        services.chares().job().aborted.subscribe(aborted -> onJobOver());
        services.owned().onStopQueueing(this::beginQueued);
    }

    /** Queues a fork. If the queue is full, it then blocks until that fork has begun or is stolen. */
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a copy of the computation's R.
    public <R extends @Nullable Object> Pending<R> fork(LocalChare caller, Computation<Chare, ? extends R> body) {
        Bodies.Snapshot snapshot = bodies.snapshot(requireNonNull(body, "body"));
        Object note = services.listener().beforeCreation(caller);
        Fork fork =
                new Fork(snapshot, new Fork.Lineage(node.index(), runner.nextDepth(), caller.set.owner, note), null);
        Pending<R> pending = new PendingResult<>(caller, fork.end, fork, (Function<ForkEnd, R>) resultOf);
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
        services.owned().countWaiting(fork.lineage, 1);
        queue.add(fork);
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
        services.owned().countWaiting(fork.lineage, -1);
        return run;
    }

    /** Does what a change of the queue or of the offers calls for. */
    private void proceed(int uncountedThreads) {
        if (!queue.isEmpty() && services.membership().stateOf(node.index()) == Membership.State.LEAVING) {
            victim.handOverAll();
        }
        offerSurplus(uncountedThreads);
        arm();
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
        Fork fork;
        synchronized (this) {
            fork = victim.onReport(report);
        }
        ForkEnd end = report.end();
        ChareRef begun = report.begun();
        if (fork != null && end != null) {
            onEnd(fork, end);
        } else if (fork != null && begun != null) {
            fork.markBegun(begun);
            if (fork.source != null) {
                reports.addBegin(fork, begun);
            }
        }
    }

    private void onEnd(Fork fork, ForkEnd end) {
        fork.markEnded(end);
        if (fork.source != null) {
            reports.addEnd(fork, end, hasQueuedForks());
        }
        services.chares().termination().countEnd();
    }

    private synchronized boolean hasQueuedForks() {
        return !queue.isEmpty();
    }

    /** Offers forks to a node that has come up, or hands all over if this node is leaving. */
    public synchronized void onStateChanged() {
        victim.onMembershipChanged();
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
            dropped = victim.giveUp(fork -> fork.serial < serial
                    && (fork.source == null || services.membership().isLost(fork.source.victim())));
        }
        dropped.forEach(fork -> services.chares().termination().countEnd());
        return !isAsking;
    }

    /** A fork that a lost node had stolen fails, since it may have begun, and none must run twice. */
    private void onLoss(int lost) {
        List<Fork> gone;
        synchronized (this) {
            thief.onLoss(lost);
            victim.onMembershipChanged();
            gone = victim.giveUp(fork -> fork.thief() == lost);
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
