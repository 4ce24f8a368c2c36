package io.tempo.internal.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.CheckpointException;
import io.tempo.LimitExceededException;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.recovery.ArrayEvent;
import io.tempo.internal.settings.StepSettings;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.steps.StepLoop;
import io.tempo.internal.steps.StepParticipant;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeLostException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Takes each stepped array from one {@link SteppedArray.State} to the next, on the {@link StepCoordinator}'s strand.
 */
final class StepDriver implements CheckpointScheduler.Host {
    /*
     * In a pause: close the input logs and drain the links, save or move the members, open the logs, and only then let
     * the members go on. This order ensures that a held message is on its way before a member can ask whether the
     * message's sender has ended.
     */

    private final NodeContext node;
    private final StepCoordinator coordinator;
    private final CoordinatorServices services;
    private final LiveNodes nodes;

    private final Queue<ArrayEvent> events;
    private final ArrayGroups groups = new ArrayGroups();
    private final @Nullable CheckpointCoordinator checkpoints;
    private final @Nullable CheckpointScheduler schedule;
    private final @Nullable CheckpointTrigger trigger;
    private final QuiescenceReplay quiescence;
    private final ArrayStarter starter;
    final MembershipChanges changes;
    private boolean isRecovering;
    private boolean areLogsGrown;

    private interface Action {
        void run() throws IOException;
    }

    @SuppressWarnings("NullAway") // The scheduler calls back only once this is built.
    StepDriver(StepCoordinator coordinator, CoordinatorServices services, LiveNodes nodes, Queue<ArrayEvent> events) {
        this.node = nodes.task.node;
        this.coordinator = coordinator;
        this.services = services;
        StepSettings settings = node.settings().steps();
        this.nodes = nodes;

        this.events = events;
        Path directory = settings.directory();
        checkpoints = directory == null
                ? null
                : new CheckpointCoordinator(nodes, groups, services.participants(), services.shared(), directory);
        schedule = checkpoints == null ? null : new CheckpointScheduler(nodes, groups, checkpoints, settings, this);
        trigger =
                schedule == null ? null : new CheckpointTrigger(services.checkpointRequests(), nodes, groups, schedule);
        quiescence = new QuiescenceReplay(nodes, groups);
        starter = new ArrayStarter(services, nodes, groups, checkpoints, quiescence);
        changes = new MembershipChanges(services, nodes, groups, starter);
    }

    void add(SteppedArray array) {
        groups.add(array);
    }

    /** Runs an action, and fails the arrays if it throws. */
    private void attempt(List<SteppedArray> arrays, Action action) {
        try {
            action.run();
        } catch (CheckpointException e) {
            arrays.forEach(array -> array.fail(e));
        } catch (NodeLostException | PeerFailedException passedOn) {
            throw passedOn;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            arrays.forEach(array -> array.fail(new TempoException(
                    array + " cannot go on at step " + array.step + ": " + ErrorText.describe(e) + ".", e)));
        }
    }

    @Override
    public void takeEvents() {
        for (ArrayEvent event = events.poll(); event != null; event = events.poll()) {
            SteppedArray array = groups.find(SteppedArray.numberOf(event.array()));
            if (array == null) {
                continue;
            }
            switch (event) {
                case ArrayEvent.StopWanted stop -> array.isStopWanted |= !array.hasEnded();
                case ArrayEvent.InputLogged input -> array.guard.noteInput(input.host(), input.afterStep());
                case ArrayEvent.SentTo sent -> groups.connect(array.number(), SteppedArray.numberOf(sent.receiver()));
                case ArrayEvent.LateMessage late -> array.hasLateMessages = true;
                case ArrayEvent.LogsGrown grown -> areLogsGrown = true;
                case ArrayEvent.LogsFull full -> array.fail(new LimitExceededException(full.problem()));
                case ArrayEvent.SendsChanged changed -> onChangedSends(array, changed);
            }
        }
    }

    private void onChangedSends(SteppedArray array, ArrayEvent.SendsChanged event) {
        String change = event.change();
        if (event.fails()) {
            array.fail(new CheckpointException(array + " cannot recover: " + change
                    + ". A step that runs again must send what it sent the first time, so nothing that depends on the time, on chance or on the order of arrival."
                    + " If the first messages are good enough, set tempo.checkpoint.on-changed-send = warn."));
        } else {
            node.log()
                    .warn(array + " sends another value out of the array than before the rollback: " + change
                            + ". Its receiver keeps the first.");
        }
    }

    /** If a node has been lost, rolls back every array that has started and is not retired, on the remaining nodes. Without checkpoints, it fails the arrays that had members there. */
    void recoverIfNodeIsLost() {
        isRecovering |= nodes.hasLoss();
        if (!isRecovering) {
            return;
        }
        nodes.task.checkPeers();
        nodes.acceptLosses();
        if (schedule == null) {
            groups.all().forEach(changes::failIfIncomplete);
            isRecovering = false;
            return;
        }
        takeEvents();
        groups.all().stream().filter(array -> array.isStopWanted).forEach(this::markAborted);
        List<SteppedArray> undone = groups.all().stream()
                .filter(array -> array.state != SteppedArray.State.NEW)
                .toList();
        for (SteppedArray array : undone) {
            if (array.hasEnded()) {
                coordinator.countRunning();
            }
            array.state = SteppedArray.State.STARTING;
        }
        if (!undone.isEmpty()) {
            schedule.reset();
            attempt(undone, () -> starter.stopForRollback(undone));
            takeEvents();
            start(undone, true);
        }
        isRecovering = false;
    }

    private void start(List<SteppedArray> arrays, boolean isAfterLoss) {
        long beganNanos = node.scheduler().nowNanos();
        for (SteppedArray array : arrays) {
            if (array.problem == null && !array.isStopWanted) {
                // Arrays that have exchanged messages roll back together, so if one cannot be loaded, all of them fail.
                attempt(
                        isAfterLoss ? groups.arraysOf(groups.groupOf(array)) : List.of(array),
                        () -> starter.load(array));
            }
        }
        services.shared().onStarted(nodes.losses());
        if (isAfterLoss) {
            attempt(arrays, starter::beginRepeating);
        }
        for (SteppedArray array : arrays) {
            if (array.problem == null && !array.isStopWanted) {
                attempt(List.of(array), () -> starter.start(array, isAfterLoss, beganNanos));
            }
        }
    }

    /** Does all the work that is due. Returns the nanoseconds until more is due, if no event comes first. */
    long advance() {
        takeEvents();
        for (SteppedArray array : groups.inState(SteppedArray.State.NEW)) {
            array.state = SteppedArray.State.STARTING;
            start(List.of(array), false);
        }
        if (areLogsGrown) {
            areLogsGrown = false;
            attempt(groups.all(), requireNonNull(schedule)::saveSoon);
        }
        serveRequests();
        groups.all().forEach(this::advanceState);
        AtomicLong waitNanos = new AtomicLong(Long.MAX_VALUE);
        for (SteppedArray array : groups.all()) {
            if (array.state != SteppedArray.State.PAUSED) {
                continue;
            }
            List<SteppedArray> companions = schedule == null ? List.of(array) : schedule.companionsOf(array);
            if (companions.stream()
                    .anyMatch(other -> other.problem != null && other.state != SteppedArray.State.ENDING)) {
                return 0;
            }
            // If a checkpoint is due and cannot be saved, all arrays in the cut fail. Any other problem fails only this
            // array.
            attempt(array.isCheckpointDue ? companions : List.of(array), () -> {
                if (schedule == null) {
                    release(array);
                } else {
                    waitNanos.accumulateAndGet(schedule.advance(array), Math::min);
                }
            });
            if (trigger != null) {
                trigger.answer();
            }
        }
        serveRequests();
        if (quiescence.isReplaying()) {
            attempt(groups.all(), () -> waitNanos.accumulateAndGet(quiescence.advance(), Math::min));
        }
        boolean hasNewProblem = groups.all().stream().anyMatch(StepDriver::mustEnd);
        return hasNewProblem ? 0 : waitNanos.get();
    }

    private void serveRequests() {
        if (trigger != null) {
            attempt(groups.all(), trigger::makeDue);
            trigger.answer();
        }
    }

    private static boolean mustEnd(SteppedArray array) {
        return (array.problem != null || array.isStopWanted)
                && !array.hasEnded()
                && array.state != SteppedArray.State.ENDING;
    }

    private void advanceState(SteppedArray array) {
        StepLoop.Report report = array.state == SteppedArray.State.RUNNING ? array.reports.value() : null;
        nodes.checkNoLoss();
        if (mustEnd(array) || (report != null && report.isOver())) {
            Id id = array.id();
            array.state = SteppedArray.State.ENDING;
            array.conclusion =
                    nodes.begin((participants, task) -> participants.of(id).conclude(task), Results.Conclusion::and);
            array.conclusion.subscribe(ignored -> coordinator.wake());
        } else if (array.state == SteppedArray.State.RUNNING && array.waitsToProceed && mayProceed(array)) {
            proceed(array);
        } else if (report != null) {
            attempt(List.of(array), () -> onPause(array, report));
        } else if (array.state == SteppedArray.State.ENDING && array.conclusion.hasFired()) {
            conclude(array);
        }
    }

    private void onPause(SteppedArray array, StepLoop.Report report) throws IOException {
        array.pausedAtNanos = node.scheduler().nowNanos();
        long tookNanos = array.pausedAtNanos - array.proceededAtNanos;
        long stepsTaken = report.step() - array.step;
        array.state = SteppedArray.State.PAUSED;
        array.step += stepsTaken;
        array.isAtLastStep = report.isLast();
        array.stepNanos = tookNanos / Math.max(1, stepsTaken);
        boolean isStale = changes.isStale(array);
        Optional<PlannedMove> move =
                isStale ? changes.replan(array, report) : array.planner.requestedMove(array.where.placement(), report);
        if (move.isEmpty() && !isStale && !array.isAtLastStep) {
            move = array.planner.balancedMove(nodes, array.where, report, tookNanos, stepsTaken);
        }
        array.move = move.orElse(null);
        if (schedule != null) {
            schedule.onPause(array);
        }
    }

    @Override
    public void release(SteppedArray array) throws IOException {
        PlannedMove move = array.move;
        array.move = null;
        if (move != null && !changes.isOutdated(move.placement())) {
            move(array, move);
        }
        if (changes.failIfIncomplete(array)) {
            return;
        }
        array.state = SteppedArray.State.RUNNING;
        array.reports = new Signal<>();
        array.proceededAtNanos = node.scheduler().nowNanos();
        array.waitsToProceed = !mayProceed(array);
        if (!array.waitsToProceed) {
            proceed(array);
        }
    }

    private boolean mayProceed(SteppedArray array) {
        return services.participants().logs().order.isRepeated(array.madeAt);
    }

    private void proceed(SteppedArray array) {
        long delayNanos = array.mode == ArrayBoundary.Mode.RESUMED
                ? 0
                : Math.min(
                        schedule == null ? Long.MAX_VALUE : schedule.nanosUntilDue(array),
                        array.planner.nanosUntilDue());
        // An array that is due for a checkpoint and has no companions pauses after its next step. One with companions
        // was released because they wait for it, so it runs until it has sent something.
        boolean isAlone = schedule == null || schedule.companionsOf(array).size() == 1;
        boolean pausesAtOnce = (array.isCheckpointDue && (isAlone || array.waitsToProceed)) || changes.isStale(array);
        array.waitsToProceed = false;
        array.proceededAtNanos = node.scheduler().nowNanos();
        array.reports = services.rpc()
                .askAll(
                        array.where.rankMap().nodes(),
                        new StepParticipants.Proceed(
                                array.id(),
                                pausesAtOnce ? 0 : delayNanos,
                                array.isCheckpointDue,
                                array.planner.measurement()));
        array.reports.subscribe(ignored -> coordinator.wake());
    }

    private void move(SteppedArray array, PlannedMove move) throws IOException {
        Placement before = array.where.placement();
        nodes.run(array.id(), StepParticipant::closeInputs);
        takeEvents();
        // Skip the move while messages wait on this array's nodes for an array that is not made yet. A member that
        // moved could overtake its own waiting messages.
        if (checkpoints == null || !checkpoints.hasMessagesForUnmade(groups.groupOf(array))) {
            for (SteppedArray receiver : groups.arraysOf(groups.groupOf(array))) {
                receiver.collectLateMessages(nodes);
            }
            long beganNanos = node.scheduler().nowNanos();
            CollectionRef target = CollectionRef.of(array.id(), move.placement());
            nodes.run(array.id(), (participant, task) -> participant.sendMovingMembers(target, task));
            if (changes.failIfIncomplete(array)) {
                return;
            }
            array.where = target;
            array.startMembers(nodes, beganNanos);
        }
        array.open(nodes);
        // A checkpoint in the same pause is no cost of the move.
        long startNanos = Math.max(array.pausedAtNanos, array.savedAtNanos);
        node.jobEvents()
                .membersMoved(
                        array.id(),
                        array.step,
                        before,
                        array.where.placement(),
                        move.reason(),
                        move.detail(),
                        startNanos);
    }

    private void conclude(SteppedArray array) {
        changes.failIfIncomplete(array);
        AtomicReference<Outcome> ofMembers = new AtomicReference<>(Outcome.CLEAN);
        attempt(List.of(array), () -> {
            ofMembers.set(services.participants()
                    .of(array.id())
                    .accept(requireNonNull(array.conclusion.value()).get()));
            if (array.problem == null
                    && !array.isStopWanted
                    && checkpoints != null
                    && requireNonNull(ofMembers.get()).failure() == null) {
                nodes.run(array.id(), (participant, task) -> participant.boundary.checkRepeats(Long.MAX_VALUE));
                array.collectLateMessages(nodes);
                array.hasLateMessages |= !array.lateMessages.isEmpty();
            }
        });
        takeEvents();
        Outcome outcome = requireNonNull(ofMembers.get());
        TempoException problem = array.problem;
        if (problem != null && outcome.failure() == null) {
            Failure failure = Failure.ofRuntime(node, array.initialRef.at(0), problem);
            if (array.readiness.hasFired()) {
                services.failures().report(failure);
            }
            outcome = Outcome.of(failure, true);
        }
        end(array, outcome);
    }

    private void end(SteppedArray array, Outcome outcome) {
        ArrayGroup group = groups.groupOf(array);
        array.state = SteppedArray.State.ENDED;
        if (outcome.failure() != null || array.isStopWanted || !array.isAtLastStep) {
            markAborted(array);
        } else if (array.mode == ArrayBoundary.Mode.ISOLATED || group.aborted != null) {
            retire(array);
        }
        if (group.numbers.stream().allMatch(groups::isMade)
                && groups.arraysOf(group).stream().allMatch(SteppedArray::hasEnded)) {
            retireEnded(group);
        }
        services.rpc().tellAll(nodes.living(), new StepParticipants.End(array.id(), outcome));
        array.readiness.fire(Optional.ofNullable(array.problem));
        coordinator.countEnded();
    }

    /**
     * Notes that an array was stopped or has failed. A rollback or a resume could not stop or fail it at the same point
     * again, so its group gets no more checkpoints or rollbacks.
     */
    private void markAborted(SteppedArray array) {
        ArrayGroup group = groups.groupOf(array);
        if (array.mode != ArrayBoundary.Mode.ISOLATED) {
            group.aborted = requireNonNullElse(group.aborted, array);
            retireEnded(group);
        } else if (array.hasEnded()) {
            retire(array);
        }
    }

    @Override
    public void retireEnded(ArrayGroup group) {
        groups.arraysOf(group).stream().filter(SteppedArray::hasEnded).forEach(this::retire);
    }

    private void retire(SteppedArray array) {
        groups.retire(array);
        array.lateMessages.clear();
        services.rpc().tellAll(nodes.living(), new StepParticipants.Retire(array.where));
        changes.onRetired(array.where);
        if (checkpoints != null) {
            checkpoints.retire(array);
        }
    }

    /** Notes a quiescence in the input logs. Returns false instead if earlier ones are still being repeated. */
    boolean noteQuiescence() {
        if (quiescence.isReplaying()) {
            return false;
        }
        attempt(groups.all(), quiescence::note);
        return true;
    }

    /** Ends the arrays of a job that has closed or failed. */
    void abandon() {
        for (SteppedArray array : groups.all()) {
            if (!array.hasEnded()) {
                array.problem = null;
                end(array, Outcome.CLEAN);
            }
        }
    }

    void close() {
        if (checkpoints != null) {
            checkpoints.close();
        }
    }
}
