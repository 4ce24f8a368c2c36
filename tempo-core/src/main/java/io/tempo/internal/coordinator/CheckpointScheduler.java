package io.tempo.internal.coordinator;

import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.settings.StepSettings;
import io.tempo.internal.steps.StepParticipant;
import io.tempo.spi.Scheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Decides when paused arrays are saved, and when they go on. Only the {@link StepCoordinator}'s strand uses it. */
final class CheckpointScheduler {
    /** Arrays of different groups wait for each other for at most the checkpoint period divided by this. */
    private static final int PERIODS_PER_WAIT = 10;

    private final LiveNodes nodes;
    private final Scheduler scheduler;
    private final ArrayGroups groups;
    private final CheckpointCoordinator checkpoints;
    private final Host host;
    private final long periodNanos;

    /** The searches in progress, each under the first of the arrays that it is for. */
    private final Map<SteppedArray, CutSearch> searches = new HashMap<>();

    /**
     * The arrays that were running when a checkpoint period ended or a request came. Chares outside may pass messages between them, so
     * they are saved at the same moment if they all pause before {@link #togetherUntilNanos}.
     */
    private List<SteppedArray> together = List.of();

    private long togetherUntilNanos;

    /** What the scheduler needs from the {@link StepDriver}. */
    interface Host {
        /** Lets a paused array go on. */
        void release(SteppedArray array) throws IOException;

        /** Handles the events that the nodes have reported. */
        void takeEvents();

        void retireEnded(ArrayGroup group);
    }

    CheckpointScheduler(
            LiveNodes nodes, ArrayGroups groups, CheckpointCoordinator checkpoints, StepSettings settings, Host host) {
        this.nodes = nodes;
        this.scheduler = nodes.task.node.scheduler();
        this.groups = groups;
        this.checkpoints = checkpoints;
        this.host = host;
        this.periodNanos = TimeUnit.NANOSECONDS.convert(settings.checkpointPeriod());
    }

    long nanosUntilDue(SteppedArray array) {
        return periodNanos == 0 || array.isCheckpointDue || !takesCheckpoints(array)
                ? Long.MAX_VALUE
                : periodNanos - (scheduler.nowNanos() - array.savedAtNanos);
    }

    static boolean takesCheckpoints(SteppedArray array) {
        return !array.hasEnded() && array.checkpoints != null && array.mode != ArrayBoundary.Mode.ISOLATED;
    }

    /** Notes that an array has paused after some steps, and marks the arrays whose checkpoint is now due. */
    void onPause(SteppedArray array) {
        if (!takesCheckpoints(array) || array.step <= array.checkpoints().latestStep()) {
            return;
        }
        if (nanosUntilDue(array) <= 0) {
            long waitNanos = periodNanos / PERIODS_PER_WAIT;
            Set<ArrayGroup> inTime = groups.all().stream()
                    .filter(other -> takesCheckpoints(other) && (other.equals(array) || other.stepNanos < waitNanos))
                    .map(groups::groupOf)
                    .collect(Collectors.toSet());
            together = groups.all().stream()
                    .filter(other -> takesCheckpoints(other) && inTime.contains(groups.groupOf(other)))
                    .toList();
            together.forEach(other -> other.isCheckpointDue = true);
            togetherUntilNanos = scheduler.nowNanos() + waitNanos;
        }
        array.isCheckpointDue |= array.program.isCheckpointDue(array.step);
    }

    /** Makes a checkpoint due for every running array, and asks each to pause at the end of its current step. */
    void saveSoon() throws IOException {
        for (SteppedArray array : groups.all()) {
            if (takesCheckpoints(array) && !array.isCheckpointDue) {
                array.isCheckpointDue = true;
                CutSearch.askToPause(nodes, array);
            }
        }
    }

    /** Has the arrays wait for each other at their next checkpoint, for at most the given time from now. */
    void saveTogether(List<SteppedArray> arrays, long waitNanos) {
        together = arrays;
        togetherUntilNanos = scheduler.nowNanos() + waitNanos;
    }

    void reset() {
        searches.clear();
        together = List.of();
    }

    /** Returns the arrays that should pause together with this one, itself included. */
    List<SteppedArray> companionsOf(SteppedArray array) {
        if (!takesCheckpoints(array)) {
            return List.of(array);
        }
        boolean isTogether = scheduler.nowNanos() < togetherUntilNanos && together.contains(array);
        Set<ArrayGroup> theirGroups = (isTogether ? together : List.of(array))
                .stream().map(groups::groupOf).collect(Collectors.toSet());
        return groups.all().stream()
                .filter(other -> takesCheckpoints(other) && theirGroups.contains(groups.groupOf(other)))
                .toList();
    }

    /**
     * Saves a paused array, lets it go on, or leaves it paused while its companions catch up. Returns the nanoseconds
     * until the next call is due.
     */
    long advance(SteppedArray array) throws IOException {
        List<SteppedArray> companions = companionsOf(array);
        ArrayGroup group = groups.groupOf(array);
        boolean isDue = takesCheckpoints(array) && companions.stream().anyMatch(other -> other.isCheckpointDue);
        if (isDue && group.aborted != null) {
            group.warn(
                    nodes.task.node.log(),
                    "no more checkpoints are saved of " + array + ", which has exchanged messages with " + group.aborted
                            + ". That array was stopped or has failed, and a resume could not repeat that.");
            skip(groups.arraysOf(group));
            isDue = false;
        }
        if (!isDue || array.step <= array.checkpoints().latestStep()) {
            release(array);
            return 0;
        }
        List<SteppedArray> paused = companions.stream()
                .filter(other -> other.state == SteppedArray.State.PAUSED)
                .toList();
        List<SteppedArray> running =
                companions.stream().filter(other -> !paused.contains(other)).toList();
        if (paused.stream().anyMatch(other -> other.step <= other.checkpoints().latestStep())) {
            // A companion has taken no step since its last checkpoint. It must go on before they can be saved.
            return 0;
        }
        companions.forEach(other -> other.isCheckpointDue = true);
        if (running.isEmpty()) {
            save(paused);
            return 0;
        }
        return search(paused, running, companions);
    }

    private long search(List<SteppedArray> paused, List<SteppedArray> running, List<SteppedArray> companions)
            throws IOException {
        boolean isOneGroup = companions.stream().map(groups::groupOf).distinct().count() == 1;
        CutSearch.Advice advice = searches.computeIfAbsent(companions.getFirst(), first -> new CutSearch(nodes, groups))
                .advise(paused, running);
        switch (advice) {
            case CutSearch.Hold hold -> {
                return isOneGroup
                        ? hold.nanos()
                        : Math.clamp(togetherUntilNanos - scheduler.nowNanos(), 0, hold.nanos());
            }
            case CutSearch.Release next -> release(next.array());
            case CutSearch.GiveUp unused -> {
                searches.remove(companions.getFirst());
                if (isOneGroup) {
                    groups.groupOf(companions.getFirst())
                            .warn(
                                    nodes.task.node.log(),
                                    "a checkpoint was left out: " + companions
                                            + " send to each other, and were never all between two steps at once.");
                    skip(companions);
                } else {
                    together = List.of();
                }
            }
        }
        return 0;
    }

    private void skip(List<SteppedArray> arrays) {
        for (SteppedArray array : arrays) {
            array.isCheckpointDue = false;
            array.savedAtNanos = scheduler.nowNanos();
            searches.remove(array);
        }
    }

    private void save(List<SteppedArray> paused) throws IOException {
        for (SteppedArray array : paused) {
            nodes.run(array.id(), StepParticipant::closeInputs);
        }
        // Draining the links may have revealed a message that adds a running array to the group.
        host.takeEvents();
        List<SteppedArray> saved = new ArrayList<>();
        for (ArrayGroup group : paused.stream().map(groups::groupOf).distinct().toList()) {
            List<SteppedArray> arrays = groups.arraysOf(group).stream()
                    .filter(CheckpointScheduler::takesCheckpoints)
                    .toList();
            if (paused.containsAll(arrays) && group.aborted == null) {
                if (checkpoints.save(group, arrays)) {
                    saved.addAll(arrays);
                    host.retireEnded(group);
                }
                skip(arrays);
            }
        }
        together = together.stream().anyMatch(paused::contains) ? List.of() : together;
        for (SteppedArray array : paused) {
            if (saved.contains(array)) {
                array.checkpoints().trimLogs();
                array.mode = array.isAtLastStep ? ArrayBoundary.Mode.FINISHING : ArrayBoundary.Mode.STEPPING;
            }
            array.open(nodes);
        }
    }

    /** Lets a paused array go on. If it has taken its last step, this first prepares it for its finish function. */
    private void release(SteppedArray array) throws IOException {
        if (takesCheckpoints(array) && array.isAtLastStep && array.mode != ArrayBoundary.Mode.FINISHING) {
            nodes.run(array.id(), StepParticipant::closeInputs);
            host.takeEvents();
            ArrayGroup group = groups.groupOf(array);
            if (group.numbers.size() > 1
                    && group.aborted == null
                    && array.step > array.checkpoints().latestStep()) {
                checkpoints.writeLast(array);
            }
            array.mode = ArrayBoundary.Mode.FINISHING;
            array.open(nodes);
        } else if (array.mode == ArrayBoundary.Mode.RESUMED
                && array.step > array.checkpoints().latestStep()) {
            array.lateMessages.clear();
            array.setMode(nodes, ArrayBoundary.Mode.STEPPING);
        }
        host.release(array);
    }
}
