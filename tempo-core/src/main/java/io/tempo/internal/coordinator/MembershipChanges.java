package io.tempo.internal.coordinator;

import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.balance.Moves;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.recovery.CausalOrder;
import io.tempo.internal.steps.StepLoop;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.LeaveObstacle;
import io.tempo.internal.task.NodeLostException;
import io.tempo.internal.trace.job.MoveReason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Fits the stepped arrays to the nodes that join, leave, or are lost with no checkpoint to go back to. Members move only in a
 * pause. Only the {@link StepCoordinator}'s strand uses it.
 */
final class MembershipChanges {
    private final CoordinatorServices services;
    private final LiveNodes nodes;
    private final ArrayGroups groups;
    private final ArrayStarter starter;
    private final UserLog log;

    /** The retired arrays, which a chare on a new node may still join or send to. */
    private final List<CollectionRef> retired = new ArrayList<>();

    MembershipChanges(CoordinatorServices services, LiveNodes nodes, ArrayGroups groups, ArrayStarter starter) {
        this.services = services;
        this.nodes = nodes;
        this.groups = groups;
        this.starter = starter;
        this.log = services.node().log();
    }

    void onRetired(CollectionRef where) {
        retired.add(where);
    }

    private List<SteppedArray> started() {
        return groups.all().stream()
                .filter(array -> array.state != SteppedArray.State.NEW)
                .toList();
    }

    /** As {@link SteppedArrays#enrol}. */
    Optional<String> enrol(int joining, Runnable markUp) {
        try {
            copyArraysTo(joining);
        } catch (IOException | NodeLostException e) {
            return Optional.of(ErrorText.describe(e));
        }
        markUp.run();
        nodes.acceptResize();
        return Optional.empty();
    }

    private void copyArraysTo(int joining) throws IOException {
        CausalOrder.Snapshot order = services.participants().logs().order.snapshot();
        nodes.askOne(joining, (participants, task) -> {
            participants.logs().order.adopt(order);
            return true;
        });
        for (CollectionRef where : retired) {
            services.rpc().tell(joining, new StepParticipants.Retire(where));
            tellEnd(joining, where.id());
        }
        for (SteppedArray array : started()) {
            byte[] program = array.encodedProgram;
            CollectionRef where = array.where;
            ArrayBoundary.Snapshot boundary =
                    services.participants().of(array.id()).boundary.snapshot();
            nodes.askOne(joining, (participants, task) -> {
                participants.of(where.id()).adopt(program, where, boundary);
                return true;
            });
            tellEnd(joining, array.id());
        }
    }

    private void tellEnd(int joining, Id array) {
        Outcome outcome = services.participants().of(array).outcome();
        if (outcome != null) {
            services.rpc().tell(joining, new StepParticipants.End(array, outcome));
        }
    }

    /** Tells whether other nodes are up than the array was placed for, so that it should pause soon. */
    boolean isStale(SteppedArray array) {
        return !Arrays.equals(array.plannedNodes, nodes.up());
    }

    /** Makes the stale arrays pause at the end of their current step. */
    void pauseStale() throws IOException {
        for (SteppedArray array : groups.inState(SteppedArray.State.RUNNING)) {
            if (isStale(array)) {
                CutSearch.askToPause(nodes, array);
            }
        }
    }

    /** Returns where the members of a stale array, which has just paused, should move. It follows their own requests too. */
    Optional<PlannedMove> replan(SteppedArray array, StepLoop.Report report) throws IOException {
        int[] before = array.plannedNodes;
        int highestBefore = array.highestPlannedNode;
        int[] up = starter.takeUpNodes(array);
        Placement now = array.where.placement();
        array.planner.onPlaced(now, 0);
        Optional<PlannedMove> requested = array.planner.requestedMove(now, report);
        Placement wanted = requested.map(PlannedMove::placement).orElse(now);

        boolean mustMove = !containsAll(up, array.where.rankMap().nodes());
        List<Placement> candidates = new ArrayList<>();
        if (!array.planner.isPlacedByProgram() && (mustMove || (!containsAll(before, up) && !report.isLast()))) {
            candidates.add(array.evenOn(up));
        }
        if (mustMove) {
            // This one moves only the members that must, so it may work even if some other cannot be copied.
            candidates.add(
                    Placement.Runs.of(now.size(), Integer.MAX_VALUE, wanted).avoidingAllBut(up));
        }
        String problem = null;
        for (Placement candidate : candidates) {
            String moves = Moves.between(now, candidate);
            if (moves.isEmpty()) {
                return requested;
            }
            CollectionRef target = CollectionRef.of(array.id(), candidate);
            try {
                nodes.run(array.id(), (participant, task) -> participant.checkMovable(target));
                log.info("moving " + moves + " at step " + report.step() + ", since a node "
                        + (mustMove ? "is leaving" : "has joined"));
                array.planner.onEvacuation(wanted, candidate);
                MoveReason spreading = array.highestPlannedNode > highestBefore ? MoveReason.JOIN : MoveReason.STAY;
                return Optional.of(new PlannedMove(candidate, mustMove ? MoveReason.LEAVE : spreading));
            } catch (IOException e) {
                problem = e.getMessage();
            }
        }
        if (mustMove) {
            array.immobility = problem;
        } else if (problem != null) {
            log.warn(array + " cannot spread onto the new nodes: " + problem);
        }
        return requested;
    }

    private static boolean containsAll(int[] sorted, int[] others) {
        return Arrays.stream(others).allMatch(node -> Arrays.binarySearch(sorted, node) >= 0);
    }

    /** Tells whether a move that was planned earlier would now put members on a node that is not up. */
    boolean isOutdated(Placement move) {
        return !containsAll(nodes.up(), new RankMap(move).nodes());
    }

    /** As {@link SteppedArrays#evacuate}. */
    Optional<LeaveObstacle> evacuate(int leaving) throws IOException {
        Optional<LeaveObstacle> first = Optional.empty();
        for (SteppedArray array : started()) {
            RankMap ranks = array.where.rankMap();
            int rank = ranks.rankOfNode(leaving);
            LeaveObstacle found = null;
            if (array.state == SteppedArray.State.ENDING || array.state == SteppedArray.State.STARTING) {
                found = LeaveObstacle.passing(array + " is still ending");
            } else if (rank >= 0 && !array.hasEnded()) {
                String member = array.where.at(ranks.head(rank)).describe();
                found = array.immobility == null
                        ? LeaveObstacle.passing(member + " has not reached the end of its step")
                        : LeaveObstacle.lasting((ranks.count(rank) == 1 ? member : "a member of " + array)
                                + " cannot move: " + array.immobility);
                array.immobility = null;
                array.plannedNodes = new int[0];
            }
            first = LeaveObstacle.worse(first, Optional.ofNullable(found));
        }
        pauseStale();
        return first;
    }

    /** As {@link SteppedArrays#release}. */
    Optional<LeaveObstacle> release(int leaving, Runnable markExiting) throws IOException {
        if (services.membership().isLost(leaving)) {
            return Optional.of(LeaveObstacle.lasting("it is lost"));
        }
        Optional<LeaveObstacle> obstacle = evacuate(leaving);
        if (obstacle.isPresent()) {
            return obstacle;
        }
        if (nodes.askOne(
                leaving,
                (participants, task) -> participants.logs().isHoldingAny()
                        || participants.logs().order.isAwaitingRepeats())) {
            return Optional.of(
                    LeaveObstacle.passing("it keeps messages for a stepped array that is not ready for them"));
        }
        for (SteppedArray array : started()) {
            array.collectLateMessages(nodes);
            // The node takes its input log with it, and only a newer checkpoint makes up for that.
            if (array.checkpoints != null
                    && !array.hasEnded()
                    && array.guard.hasInputsSince(array.checkpoints().latestStep(), leaving)) {
                array.isCheckpointDue = true;
                CutSearch.askToPause(nodes, array);
            }
        }
        markExiting.run();
        nodes.acceptResize();
        return Optional.empty();
    }

    /** In a job without checkpoints, fails an array that has lost members with their node. Tells whether it has. */
    boolean failIfIncomplete(SteppedArray array) {
        if (services.node().settings().steps().savesCheckpoints() || array.state == SteppedArray.State.NEW) {
            return false;
        }
        Optional<Failure> loss = services.lostNodes().failureIn(array.where);
        loss.ifPresent(failure -> array.fail(new TempoException(failure.summary)));
        return loss.isPresent();
    }
}
