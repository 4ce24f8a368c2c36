package io.tempo.internal.coordinator;

import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.stop.CheckpointRequests;
import io.tempo.internal.stop.CheckpointRequests.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Serves {@link CheckpointRequests} with checkpoints of the stepped arrays. Only the coordinator's strand uses it. */
final class CheckpointTrigger {
    /** How long arrays that send each other nothing wait for each other, in order to be saved at the same moment. */
    private static final long TOGETHER_NANOS = 1_000_000_000;

    private final CheckpointRequests requests;
    private final LiveNodes nodes;
    private final ArrayGroups groups;
    private final CheckpointScheduler schedule;
    private final Map<Request, List<Wanted>> taken = new LinkedHashMap<>();

    /** An array that a request needs, and the step of its newest checkpoint when the request was taken. */
    private record Wanted(SteppedArray array, long stepBefore) {
        boolean isSaved() {
            long latest = array.checkpoints().latestStep();
            return latest > stepBefore || (array.isAtLastStep && latest == array.step);
        }

        /** An array cannot be saved once it runs its finish function. */
        boolean isAwaited() {
            return !isSaved()
                    && CheckpointScheduler.takesCheckpoints(array)
                    && array.mode != ArrayBoundary.Mode.FINISHING;
        }
    }

    CheckpointTrigger(CheckpointRequests requests, LiveNodes nodes, ArrayGroups groups, CheckpointScheduler schedule) {
        this.requests = requests;
        this.nodes = nodes;
        this.groups = groups;
        this.schedule = schedule;
    }

    /**
     * Takes the new requests, and makes a checkpoint due for each running array that a request waits for. It does so
     * again if a rollback or a failed search for a cut has dropped that checkpoint.
     */
    void makeDue() throws IOException {
        for (Request request : requests.unanswered()) {
            for (Wanted wanted : taken.computeIfAbsent(request, unused -> wantedNow())) {
                SteppedArray array = wanted.array;
                if (wanted.isAwaited() && array.state == SteppedArray.State.RUNNING && !array.isCheckpointDue) {
                    array.isCheckpointDue = true;
                    CutSearch.askToPause(nodes, array);
                }
            }
        }
    }

    private List<Wanted> wantedNow() {
        List<Wanted> wanted = groups.all().stream()
                .filter(CheckpointScheduler::takesCheckpoints)
                .map(array -> new Wanted(array, array.checkpoints().latestStep()))
                .toList();
        List<SteppedArray> awaited =
                wanted.stream().filter(Wanted::isAwaited).map(Wanted::array).toList();
        if (awaited.size() > 1) {
            schedule.saveTogether(awaited, TOGETHER_NANOS);
        }
        return wanted;
    }

    /** Answers the requests that wait for no array any more. Call it before an array that was saved goes on. */
    void answer() {
        List<Request> served = new ArrayList<>();
        for (Request request : List.copyOf(taken.keySet())) {
            List<Wanted> arrays = taken.getOrDefault(request, List.of());
            List<Wanted> awaited = arrays.stream().filter(Wanted::isAwaited).toList();
            List<String> obstacles = awaited.stream()
                    .flatMap(wanted -> obstacleFor(wanted.array).stream())
                    .toList();
            if (obstacles.size() < awaited.size()) {
                continue;
            }
            // A request whose arrays have all ended unsaved stays open, and is taken again for any that come later.
            taken.remove(request);
            if (!obstacles.isEmpty()) {
                request.refuse(obstacles.getFirst());
            } else if (arrays.stream().anyMatch(Wanted::isSaved)) {
                served.add(request);
            }
        }
        CheckpointRequests.confirm(served, nodes.task);
    }

    private Optional<String> obstacleFor(SteppedArray array) {
        SteppedArray aborted = groups.groupOf(array).aborted;
        if (aborted != null) {
            return Optional.of("No checkpoint is saved of " + array + ", because it has exchanged messages with "
                    + aborted + ", which was stopped or has failed.");
        }
        return Optional.ofNullable(array.problem).map(Throwable::getMessage);
    }
}
