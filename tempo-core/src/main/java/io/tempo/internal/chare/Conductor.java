package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareStoppedError;
import io.tempo.CheckpointException;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.checkpoint.Manifest;
import io.tempo.internal.settings.StepSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Leads one stepped array from node 0: it starts the members, acts in their pauses, and starts over after a loss. */
final class Conductor {
    /*
     * In a pause: shut the gates and drain the links, save or move the members, open the gates, and only then let the
     * members go on. So a held message is on its way before a member can ask whether its sender has ended.
     */

    /** Fires once the members are ready to run, or with the reason why they never will be. */
    final Signal<Optional<TempoException>> readiness = new Signal<>();

    private final Node node;
    private final StepSettings settings;
    private final CollectionRef asMade;
    private final Station.Brief brief;
    private final byte[] encodedBrief;
    private volatile Signal<Boolean> alarm = new Signal<>();
    private volatile boolean isStopWanted;
    private volatile @Nullable Archivist archivist;

    // Only its own strand uses the rest.
    private CollectionRef where;

    private final Mover mover;
    private long step;
    private long savedAtNanos;

    Conductor(Node node, StepSettings settings, CollectionRef asMade, Station.Brief brief) {
        this.node = node;
        this.settings = settings;
        this.asMade = asMade;
        this.where = asMade;
        this.brief = brief;
        this.mover = new Mover(settings, asMade.placement());
        this.encodedBrief = node.count == 1 ? new byte[0] : node.codec.encode(brief);
    }

    void start() {
        node.stepping.station(asMade.id()).take(brief);
        node.census.branchBegan();
        setBusy(true);
        Porter.start(node, "conductor of " + asMade, this::run);
    }

    /** While it works, the job may be waiting for nothing but an acknowledgement, which is no deadlock. */
    private void setBusy(boolean isBusy) {
        node.timers.once.addAndGet(isBusy ? 1 : -1);
    }

    void stop() {
        isStopWanted = true;
        alert();
    }

    void alert() {
        alarm.fire(true);
    }

    /** Lets another job use the folder. */
    void release() {
        Archivist used = archivist;
        try {
            if (used != null) {
                used.shelf().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void run(Porter porter) {
        Outcome outcome = Outcome.CLEAN;
        try {
            outcome = conduct(new Rounds(porter, asMade.id()));
        } catch (ChareStoppedError | PeerFailedException jobIsOver) {
            // Whoever waits for the array learns that from its own node.
        } finally {
            release();
            node.stepping.end(where, outcome);
            readiness.fire(Optional.empty());
            setBusy(false);
            node.census.branchEnded();
        }
    }

    private Outcome conduct(Rounds rounds) {
        TempoException problem = null;
        for (boolean isAfterLoss = false; ; isAfterLoss = true) {
            try {
                problem = problem != null ? problem : problemOfSteps(rounds, isAfterLoss);
                return conclude(rounds, problem);
            } catch (Rounds.Setback setback) {
                rounds.acceptLosses();
            }
        }
    }

    private @Nullable TempoException problemOfSteps(Rounds rounds, boolean isAfterLoss) {
        try {
            begin(rounds, isAfterLoss);
            readiness.fire(Optional.empty());
            while (!isStopWanted && runToPause(rounds)) {}
            return null;
        } catch (CheckpointException e) {
            return e;
        } catch (Rounds.Setback | PeerFailedException passedOn) {
            throw passedOn;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            return new TempoException(asMade + " cannot go on at step " + step + ": " + Rounds.inWords(e) + ".", e);
        }
    }

    private Outcome conclude(Rounds rounds, @Nullable TempoException problem) {
        Outcome outcome;
        try {
            outcome = Outcome.ofAll(rounds.ask(Station::conclude));
        } catch (IOException jobIsClosing) {
            return Outcome.CLEAN;
        }
        if (problem == null || outcome.failure() != null) {
            return outcome;
        }
        Failure failure = Failure.ofRuntime(node, asMade.at(0), problem);
        if (readiness.hasFired()) {
            node.failures.announce(failure, null);
        } else {
            release();
            readiness.fire(Optional.of(problem));
        }
        return Outcome.of(failure, true);
    }

    /** Puts the members on the living nodes, as the newest checkpoint has them or new. */
    private void begin(Rounds rounds, boolean isAfterLoss) throws IOException {
        if (isAfterLoss) {
            rounds.order(Station::rollBack);
            node.failures.forgive(asMade.id());
        }
        byte[] encoded = encodedBrief;
        List<Integer> coresOfLiving = rounds.ask((station, porter) -> station.take(encoded));
        int[] living = rounds.living();
        int[] cores = new int[node.count];
        IntStream.range(0, living.length).forEach(at -> cores[living[at]] = coresOfLiving.get(at));
        mover.setCores(cores);
        where = living.length == node.count
                ? asMade
                : CollectionRef.of(asMade.id(), asMade.placement().avoidingAllBut(living));

        Archivist saver = archivist(rounds);
        step = saver == null ? 0 : saver.load(where);
        Outsiders outsiders = node.stepping.station(asMade.id()).outsiders;
        if (readiness.hasFired()) {
            outsiders.checkRollback(asMade.id(), step, living);
        } else {
            outsiders.beganAt(step);
        }
        settle(rounds, node.scheduler.nowNanos());
        open(rounds);
        savedAtNanos = node.scheduler.nowNanos();
        if (isAfterLoss || step > 0) {
            System.err.println("resuming from step " + step
                    + (isAfterLoss ? " on " + living.length + " of " + node.count + " nodes" : ""));
        }
    }

    /** The job's first stepped array has the folder itself, and each later one a folder inside it. */
    private @Nullable Archivist archivist(Rounds rounds) {
        Path directory = settings.directory();
        if (archivist == null && directory != null) {
            long number = -asMade.id().counter();
            Recipe<?, ?> recipe = brief.recipe();
            archivist = new Archivist(
                    rounds,
                    number == 1 ? directory : directory.resolve("array-" + number),
                    new Manifest.Subject(recipe.program(), asMade.id().name(), recipe.inputs(), asMade.size()),
                    recipe.count());
        }
        return archivist;
    }

    private void settle(Rounds rounds, long moveBeganNanos) throws IOException {
        CollectionRef target = where;
        long firstStep = step;
        rounds.order((station, porter) -> station.settle(target, firstStep));
        mover.settled(where.placement(), node.scheduler.nowNanos() - moveBeganNanos);
    }

    private void open(Rounds rounds) throws IOException {
        CollectionRef target = where;
        long atStep = step;
        Archivist saver = archivist;
        long oldestStep = saver == null ? 0 : saver.oldestStep();
        rounds.order((station, porter) -> station.gate.open(target, atStep, oldestStep));
    }

    private record Proceed(Id id, long delayNanos) implements Question<Stint.Report> {
        @Override
        public Signal<Stint.Report> answerOn(Node node) {
            return requireNonNull(node.stepping.station(id).stint()).proceed(delayNanos);
        }

        @Override
        public Stint.Report answerOfLostNode() {
            return Stint.Report.OVER;
        }
    }

    /** Lets the members run, and does what is due in their next pause. Returns false if they are to end instead. */
    private boolean runToPause(Rounds rounds) throws IOException {
        long startNanos = node.scheduler.nowNanos();
        long delayNanos = Math.min(nanosUntilCheckpoint(), mover.nanosUntilDue());
        Signal<Boolean> woken = new Signal<>();
        alarm = woken;
        Signal<List<Stint.Report>> answers =
                node.peers.askAll(where.roster().nodes(), new Proceed(where.id(), delayNanos));
        answers.subscribe(ignored -> woken.fire(true));
        setBusy(false);
        try {
            if (!isStopWanted && !rounds.hasLoss()) {
                rounds.porter.await(woken, () -> "for the steps of " + asMade);
            }
        } finally {
            setBusy(true);
        }
        rounds.checkNoLoss();
        List<Stint.Report> reports = answers.value();
        if (reports == null && !isStopWanted) {
            throw new Rounds.Setback();
        }
        if (reports == null || reports.stream().anyMatch(Stint.Report::isOver)) {
            return false;
        }
        usePause(rounds, reports, node.scheduler.nowNanos() - startNanos);
        return true;
    }

    private long nanosUntilCheckpoint() {
        long periodNanos = TimeUnit.NANOSECONDS.convert(settings.checkpointPeriod());
        return archivist == null || periodNanos == 0
                ? Long.MAX_VALUE
                : periodNanos - (node.scheduler.nowNanos() - savedAtNanos);
    }

    private void usePause(Rounds rounds, List<Stint.Report> reports, long tookNanos) throws IOException {
        long stepsTaken = reports.getFirst().step() - step;
        step += stepsTaken;
        Archivist saver = archivist;
        boolean saves = saver != null
                && step > saver.latestStep()
                && (brief.isCheckpointDue(step) || nanosUntilCheckpoint() <= 0);
        Optional<Placement> move = mover.wishedMove(where.placement(), reports);
        if (move.isEmpty() && step < brief.recipe().count()) {
            move = mover.balancedMove(rounds, where, reports, tookNanos, stepsTaken);
        }
        if (!saves && move.isEmpty()) {
            return;
        }
        if (move.isPresent()) {
            // This is a round of its own, or two arrays could wait for each other's shut gates.
            rounds.order(Station::awaitOtherGates);
        }
        rounds.order(Station::shut);
        if (saves) {
            requireNonNull(saver).save(step);
            savedAtNanos = node.scheduler.nowNanos();
        }
        if (move.isPresent()) {
            long beganNanos = node.scheduler.nowNanos();
            CollectionRef target = CollectionRef.of(where.id(), move.get());
            rounds.order((station, porter) -> station.ship(target, porter));
            where = target;
            settle(rounds, beganNanos);
        }
        open(rounds);
    }
}
