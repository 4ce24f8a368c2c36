package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Tempo;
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
import org.slf4j.LoggerFactory;

/** The end of a job, as node 0 leads it and the other nodes follow. */
final class Shutdown {
    /*
     * First all nodes learn that the job is closing, and only then does any stop its chares. Otherwise a chare could see
     * a stopped peer end, and report that as a failure. The first answers also bring in the failures still in flight.
     */
    private static final int NAMES_IN_WARNING = 5;
    private static final Duration GRACE_FOR_ANSWERS = Duration.ofSeconds(5);
    private static final Duration GRACE_FOR_FAREWELL = Duration.ofSeconds(1);

    private final Node node;
    private final AtomicBoolean isClaimed = new AtomicBoolean();

    /** Fires with true once the job is closed, and on a worker with false if node 0 is lost first. */
    private final Signal<Boolean> over = new Signal<>();

    private volatile Consumer<UninterruptibleWaiter> lastPhase = closer -> {};
    private volatile boolean hasBegun;
    private volatile boolean hasStoppedChares;

    /** Some chares that still run: how many, and the names of a few. With them comes what the others left unread. */
    private record Stragglers(long count, List<String> names, UnreadMail.Tally unread) {
        static final Stragglers NONE = new Stragglers(0, List.of(), UnreadMail.Tally.NONE);

        Stragglers plus(Stragglers other) {
            return new Stragglers(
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

    Shutdown(Node node) {
        this.node = node;
    }

    boolean hasBegun() {
        return hasBegun;
    }

    boolean hasStoppedChares() {
        return hasStoppedChares;
    }

    /** Has node 0 run an phase once the chares have ended, and while the other nodes still answer. */
    void beforeFarewell(Consumer<UninterruptibleWaiter> phase) {
        lastPhase = phase;
    }

    /** Closes the job from node 0. A second caller waits for the first. */
    void close() {
        UninterruptibleWaiter closer = new UninterruptibleWaiter(node);
        if (!isClaimed.compareAndSet(false, true)) {
            closer.awaitThroughInterrupts(over, "for the job to close", Scheduler.NO_DEADLINE);
            return;
        }
        try {
            node.scheduler.onClosing();
            node.unreadMail.note(requireNonNull(node.main()));
            Stragglers unjoined = askAll(closer, new Begin(), GRACE_FOR_ANSWERS);
            Stragglers stuck = askAll(closer, new StopChares(), node.stopTimeout.plus(GRACE_FOR_ANSWERS));
            lastPhase.accept(closer);
            node.peers.tellOthers(node.peers.allNodes(), new Farewell());
            closer.awaitThroughInterrupts(
                    node.peers.drained(), "for the links to drain", node.deadlineAfter(GRACE_FOR_FAREWELL));
            warn(unjoined, stuck);
        } finally {
            try {
                node.release();
            } finally {
                over.fire(true);
            }
        }
        node.failures.throwUntold();
    }

    private Stragglers askAll(UninterruptibleWaiter closer, Request<Stragglers> request, Duration patience) {
        List<Stragglers> answers = closer.awaitThroughInterrupts(
                node.peers.askAll(node.peers.allNodes(), request),
                "for the nodes to stop",
                node.deadlineAfter(patience));
        return answers == null ? Stragglers.NONE : answers.stream().reduce(Stragglers.NONE, Stragglers::plus);
    }

    private void warn(Stragglers unjoined, Stragglers stuck) {
        StringJoiner warning = new StringJoiner(" ");
        if (unjoined.count > 0 && !node.failures.isNodeLost()) {
            warning.add("Closing the job stopped " + unjoined + " that nobody had joined or stopped.")
                    .add("To let chares finish, call join or awaitAll first.");
        }
        if (stuck.count > 0) {
            warning.add(stuck + " did not end within tempo.stop-timeout of the stop.");
        }
        if (stuck.unread.count() > 0 && !node.failures.isNodeLost()) {
            warning.add(stuck.unread.toString());
        }
        // The logger is fetched only now, since SLF4J prints to standard error when a program has no provider.
        if (warning.length() > 0) {
            LoggerFactory.getLogger(Tempo.class).warn("{}", warning);
        }
    }

    /** Lists the live chares with bodies that {@code isCounted} picks. */
    private Stragglers stragglers(Predicate<LocalChare> isCounted) {
        AtomicLong count = new AtomicLong();
        List<String> names = new ArrayList<>();
        node.directory.forEach(set -> set.forEachLive(chare -> {
            boolean runs = !set.id.kind().isHosted() && !chare.ending.hasFired();
            if (runs && isCounted.test(chare) && count.incrementAndGet() <= NAMES_IN_WARNING) {
                names.add(chare.ref.toString());
            }
        }));
        return new Stragglers(count.get(), names, node.unreadMail.tally());
    }

    private interface Roundup extends Request<Stragglers> {
        @Override
        default Stragglers answerOfLostNode() {
            return Stragglers.NONE;
        }
    }

    private record Begin() implements Roundup {
        @Override
        public Signal<Stragglers> answerOn(Node node) {
            node.shutdown.hasBegun = true;
            return Signal.fired(node.shutdown.stragglers(chare -> !chare.isStopped()));
        }
    }

    /** The answer comes when the node's chares have ended and all that they sent is acknowledged, or at the timeout. */
    private record StopChares() implements Roundup {
        @Override
        public Signal<Stragglers> answerOn(Node node) {
            node.shutdown.stopChares();
            Signal<Boolean> quiet = new Signal<>();
            // The census has given up on the members that outlasted a failure, but a stop may yet end them.
            List<Signal<Outcome>> outlasting = new ArrayList<>();
            node.directory.sets().stream()
                    .filter(set -> set.failure() != null)
                    .forEach(set -> set.forEachLive(chare -> outlasting.add(chare.ending)));
            Signal.all(outlasting)
                    .subscribe(ends -> node.census
                            .idle()
                            .subscribe(tally -> node.peers.drained().subscribe(quiet::fire)));
            node.scheduler.after(node.stopTimeoutNanos, () -> quiet.fire(false));
            return quiet.map(inTime -> node.shutdown.stragglers(chare -> true));
        }
    }

    private record Farewell() implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.shutdown.over.fire(true);
        }
    }

    private void stopChares() {
        hasBegun = true;
        hasStoppedChares = true;
        node.directory.forEach(ChareSet::stop);
        node.aborted.fire(true);
    }

    void onMainNodeLost() {
        boolean wasClosing = hasStoppedChares;
        stopChares();
        over.fire(wasClosing);
    }

    /** Blocks a worker's main thread until the job is over, and tells whether node 0 closed it. */
    boolean serve() {
        try {
            return requireNonNull(new UninterruptibleWaiter(node)
                    .awaitThroughInterrupts(over, "for the job to end", Scheduler.NO_DEADLINE));
        } finally {
            node.release();
        }
    }
}
