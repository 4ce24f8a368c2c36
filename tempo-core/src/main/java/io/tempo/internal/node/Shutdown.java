package io.tempo.internal.node;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.UnreadMessages;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.job.Workload;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.UninterruptibleWaiter;
import io.tempo.spi.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Closes a job. Node 0 leads, and the other nodes answer its requests. */
final class Shutdown {
    /*
     * First all nodes learn that the job is closing, and only then does any stop its chares. Otherwise a chare could
     * see a stopped peer end, and report that as a failure. The first answers also bring in the failures still in
     * flight.
     */
    private static final int NAMES_IN_WARNING = 5;
    private static final Duration GRACE_FOR_ANSWERS = Duration.ofSeconds(5);
    private static final Duration GRACE_FOR_LINKS = Duration.ofSeconds(1);

    private final NodeContext node;
    private final Rpc rpc;
    private final JobState job;
    private final ChareServices chares;
    private final Network network;
    private final Directory directory;
    private final Runnable release;
    private final AtomicBoolean isClaimed = new AtomicBoolean();

    /** Fires with true once the job is closed. On a worker it fires with false if node 0 is lost first. */
    private final Signal<Boolean> over = new Signal<>();

    private volatile Consumer<UninterruptibleWaiter> lastTask = closer -> {};

    /** The chares that still run, as a count and a few names, and the messages that the ended ones left unread. */
    private record RunningChares(long count, List<String> names, UnreadMessages.Tally unread) {
        static final RunningChares NONE = new RunningChares(0, List.of(), UnreadMessages.Tally.NONE);

        RunningChares plus(RunningChares other) {
            return new RunningChares(
                    count + other.count,
                    Stream.concat(names.stream(), other.names.stream())
                            .limit(NAMES_IN_WARNING)
                            .toList(),
                    unread.plus(other.unread));
        }

        @Override
        public String toString() {
            return (count == 1 ? "1 chare" : count + " chares") + " (" + String.join(", ", names)
                    + (count > names.size() ? ", ...)" : ")");
        }
    }

    /** {@code release} frees the node's threads, connections and locks. */
    Shutdown(ChareServices chares, Network network, Directory directory, Runnable release) {
        this.node = chares.node();
        this.rpc = chares.rpc();
        this.job = chares.job();
        this.chares = chares;
        this.network = network;
        this.directory = directory;
        this.release = release;
        rpc.onRequest(Begin.class, request -> begin());
        rpc.onRequest(StopChares.class, request -> stopAndDrain());
        rpc.on(Closed.class, message -> onClosed());
    }

    /** Sets a task that node 0 runs after the chares have ended, while the other nodes still answer. */
    void beforeDisconnect(Consumer<UninterruptibleWaiter> task) {
        lastTask = task;
    }

    /** Closes the job from node 0. A second caller waits for the first. */
    void close() {
        UninterruptibleWaiter closer = new UninterruptibleWaiter(node);
        if (!isClaimed.compareAndSet(false, true)) {
            closer.awaitThroughInterrupts(over, "for the job to close", Scheduler.NO_DEADLINE);
            return;
        }
        try {
            node.scheduler().onClosing();
            LocalChare main = requireNonNull(chares.hostThreads().main());
            chares.unreadMessages().note(main.ref, main.mailbox);
            if (node.recorder() != null) {
                // The time that closing takes would otherwise count as the main chare's computing.
                node.recorder().ended(main.ref);
            }
            RunningChares unjoined = askAll(closer, new Begin(), GRACE_FOR_ANSWERS);
            RunningChares stuck = askAll(
                    closer, new StopChares(), node.settings().stopTimeout().plus(GRACE_FOR_ANSWERS));
            lastTask.accept(closer);
            // A multicast that was still unconfirmed would be sent again each time that a worker leaves.
            closer.awaitThroughInterrupts(
                    network.multicastsDelivered(), "for the links to drain", node.deadlineAfter(GRACE_FOR_LINKS));
            rpc.tellOthers(rpc.children(), new Closed());
            closer.awaitThroughInterrupts(
                    network.linksDrained(), "for the links to drain", node.deadlineAfter(GRACE_FOR_LINKS));
            warn(unjoined, stuck);
        } finally {
            try {
                release.run();
            } finally {
                over.fire(true);
            }
        }
        chares.failures().throwUntold();
    }

    private RunningChares askAll(UninterruptibleWaiter closer, ClosingPhase request, Duration timeout) {
        RunningChares answer = closer.awaitThroughInterrupts(
                rpc.askAll(request), "for the nodes to stop", node.deadlineAfter(timeout));
        return answer == null ? RunningChares.NONE : answer;
    }

    private void warn(RunningChares unjoined, RunningChares stuck) {
        StringJoiner warning = new StringJoiner(" ");
        if (unjoined.count > 0 && !job.hasFailed()) {
            warning.add("Closing the job stopped " + unjoined + " that nobody had joined or stopped.")
                    .add("To let chares finish, call join or awaitAll first.");
        }
        if (stuck.count > 0) {
            warning.add(stuck + " did not end within tempo.stop-timeout of the stop.");
        }
        if (stuck.unread.count() > 0 && !job.hasFailed()) {
            warning.add(stuck.unread.toString());
        }

        if (warning.length() > 0) {
            node.log().logWarning(warning.toString());
        }
    }

    /** Lists the running chares that {@code isCounted} accepts, leaving out the main chare and inboxes. */
    private RunningChares runningChares(Predicate<LocalChare> isCounted) {
        AtomicLong count = new AtomicLong();
        List<String> names = new ArrayList<>();
        directory.forEach(set -> set.forEachLive(chare -> {
            boolean runs = !set.id.kind().isHosted() && !chare.ending.hasFired();
            if (runs && isCounted.test(chare) && count.incrementAndGet() <= NAMES_IN_WARNING) {
                names.add(chare.ref.toString());
            }
        }));
        return new RunningChares(count.get(), names, chares.unreadMessages().tally());
    }

    private interface ClosingPhase extends CombinedRequest<RunningChares> {
        @Override
        default RunningChares combine(RunningChares first, RunningChares second) {
            return first.plus(second);
        }

        @Override
        default RunningChares answerOfLostNode() {
            return RunningChares.NONE;
        }
    }

    private record Begin() implements ClosingPhase {}

    private Signal<RunningChares> begin() {
        job.markClosing();
        List<String> unfinished = job.workloads().stream()
                .flatMap(workload -> workload.unfinished().stream())
                .toList();
        return Signal.fired(new RunningChares(unfinished.size(), unfinished, UnreadMessages.Tally.NONE)
                .plus(runningChares(
                        chare -> !chare.isStopped() && chare.ref.id().kind() != Id.Kind.ELEMENT)));
    }

    private record StopChares() implements ClosingPhase {}

    /** Fires when this node's chares have ended and all that they sent is acknowledged, or at the stop timeout. */
    private Signal<RunningChares> stopAndDrain() {
        stopChares();
        Signal<Boolean> quiet = new Signal<>();
        // Members that still ran at the stop timeout after their collection's failure are no longer counted by the
        // termination detector. This stop may yet end them, so wait for them too.
        List<Signal<Outcome>> outlasting = new ArrayList<>();
        directory.sets().stream()
                .filter(set -> set.failure() != null)
                .forEach(set -> set.forEachLive(chare -> outlasting.add(chare.ending)));
        Signal.all(outlasting)
                .subscribe(ends -> chares.termination()
                        .idle()
                        .subscribe(tally -> network.drained().subscribe(quiet::fire)));
        node.scheduler().after(node.stopTimeoutNanos(), () -> quiet.fire(false));
        return quiet.map(inTime -> runningChares(chare -> true));
    }

    /**
     * Goes from each node to its children. A multicast would not do, since a node that has left confirms nothing. A
     * worker that misses it ends when node 0 does.
     */
    private record Closed() implements ControlMessage {}

    private void onClosed() {
        int[] children = rpc.children();
        if (children.length == 0) {
            over.fire(true);
        } else {
            rpc.tellOthers(children, new Closed());
            network.linksDrained().subscribe(over::fire);
            node.scheduler().after(GRACE_FOR_LINKS.toNanos(), () -> over.fire(true));
        }
    }

    private void stopChares() {
        job.markStopped();
        job.workloads().forEach(Workload::stop);
        directory.forEach(ChareSet::stop);
        job.aborted.fire(true);
    }

    /** Ends a worker that has left the job, once node 0 has its last message. */
    void leave() {
        stopChares();
        network.linksDrained().subscribe(over::fire);
        node.scheduler().after(GRACE_FOR_LINKS.toNanos(), () -> over.fire(true));
    }

    void onMainNodeLost() {
        boolean wasClosing = job.isStopped();
        stopChares();
        over.fire(wasClosing);
    }

    /** Blocks a worker's main thread until the job is over, and tells whether node 0 closed it. */
    boolean serve() {
        try {
            return requireNonNull(new UninterruptibleWaiter(node)
                    .awaitThroughInterrupts(over, "for the job to end", Scheduler.NO_DEADLINE));
        } finally {
            release.run();
        }
    }
}
