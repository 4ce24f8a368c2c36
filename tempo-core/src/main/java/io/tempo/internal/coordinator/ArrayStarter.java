package io.tempo.internal.coordinator;

import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Placement;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.messaging.EncodedMessage;
import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.recovery.CausalOrder;
import io.tempo.internal.recovery.InputLog;
import io.tempo.internal.recovery.ResentInputs;
import io.tempo.internal.settings.StepSettings;
import io.tempo.internal.steps.StepParticipant;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes stepped arrays through a first start, a resume or a rollback. For a rollback it first stops their members and
 * children. It then places each array on the live nodes, has its checkpoint loaded, refuses a rollback that could give
 * a wrong result, puts the logs back to that checkpoint, and starts the members in a pause.
 */
final class ArrayStarter {
    private final NodeContext node;
    private final CoordinatorServices services;
    private final LiveNodes nodes;
    private final ArrayGroups groups;
    private final @Nullable CheckpointCoordinator checkpoints;
    private final QuiescenceReplay quiescence;

    ArrayStarter(
            CoordinatorServices services,
            LiveNodes nodes,
            ArrayGroups groups,
            @Nullable CheckpointCoordinator checkpoints,
            QuiescenceReplay quiescence) {
        this.node = nodes.task.node;
        this.services = services;
        this.nodes = nodes;
        this.groups = groups;
        this.checkpoints = checkpoints;
        this.quiescence = quiescence;
    }

    /** Stops the arrays, and drops their held messages, failures and names. All must stop before any starts again. */
    void stopForRollback(List<SteppedArray> arrays) throws IOException {
        for (SteppedArray array : arrays) {
            nodes.run(array.id(), StepParticipant::stopForRollback);
        }
        CausalOrder.Rollback rollback = new CausalOrder.Rollback(nodes.losses(), nodes.living(), node.count());
        nodes.runOnNodes((participants, task) -> {
            participants.logs().beginRollback(rollback);
            return true;
        });
        for (SteppedArray array : arrays) {
            services.failures().forgetOwnedBy(array.id());
            services.names().forgetNamesWithin(array.id());
            groups.groupOf(array).isVerified = false;
        }
    }

    /** Places an array and loads its members. Throws if going on from the checkpoint could give a wrong result. */
    void load(SteppedArray array) throws IOException {
        place(array);
        array.step = 0;
        array.isAtLastStep = false;
        array.isCheckpointDue = false;
        array.hasLateMessages = false;
        array.lateMessages.clear();
        array.move = null;
        if (checkpoints == null) {
            return;
        }
        List<EncodedMessage> recorded = checkpoints.load(array);
        long step = array.step;
        List<ResentInputs.Unread> unread = array.checkpoints().takeUnreadFromOutside();
        if (array.readiness.hasFired()) {
            checkRollback(array);
        } else {
            array.guard.beganAt(step, !unread.isEmpty());
            if (step > 0) {
                services.participants().logs().unloggedCalls.noteResume(array.id(), step);
            }
            if (!unread.isEmpty()) {
                nodes.run(array.id(), (participant, task) -> participant.boundary.expectResent(unread));
            }
        }
        StepParticipant.RolledBack found = nodes.ask(
                array.id(), (participant, task) -> participant.rollBackTo(step), StepParticipant.RolledBack::plus);
        if (found.lost() != null) {
            throw array.guard.refusalFor(step, found.lost());
        }
        quiescence.expect(found.quiescences());
        ArrayBoundary boundary = services.participants().of(array.id()).boundary;
        recorded.forEach(message -> boundary.post(new InputLog.Input(message, InputLog.Source.SAME_ARRAY, false)));
    }

    private void checkRollback(SteppedArray array) {
        SteppedArray aborted = groups.groupOf(array).aborted;
        if (aborted != null) {
            throw array.guard.refusal(
                    array.step,
                    "it has exchanged messages with " + aborted
                            + ", which was stopped or has failed since, and cannot go back with it.");
        }
        if (array.step < array.checkpoints().oldestStep()) {
            throw array.guard.refusal(
                    array.step,
                    "the messages from before step " + array.checkpoints().oldestStep() + " are no longer kept.");
        }
        array.guard.check(array.step, nodes.living());
        services.participants()
                .logs()
                .unloggedCalls
                .calledSince(array.id(), array.step)
                .ifPresent(keyed -> {
                    String problem =
                            "the elements of " + keyed + " do not roll back, and would get its calls a second time.";
                    if (node.settings().steps().onChangedSend() != StepSettings.OnChangedSend.WARN) {
                        throw array.guard.refusal(
                                array.step,
                                problem + " If that does no harm, set tempo.checkpoint.on-changed-send = warn.");
                    }
                    node.log()
                            .warn(array + " goes back to step " + array.step + ", and the elements of " + keyed
                                    + " get its calls a second time");
                });
    }

    /** The cores of each live node from {@code fromNode} up to the next entry. Equal nodes need only one entry. */
    private record Cores(int fromNode, int count) {
        static List<Cores> join(List<Cores> first, List<Cores> second) {
            return Stream.concat(
                            first.stream(),
                            second.stream().skip(first.getLast().count == second.getFirst().count ? 1 : 0))
                    .toList();
        }
    }

    private void place(SteppedArray array) throws IOException {
        int[] up = takeUpNodes(array);
        Placement placement = array.evenOn(up);
        array.where = placement.equals(array.initialRef.placement())
                ? array.initialRef
                : CollectionRef.of(array.id(), placement);
    }

    /** Gives the nodes an array's program, and its planner the cores of those that are up. Returns those nodes. */
    int[] takeUpNodes(SteppedArray array) throws IOException {
        byte[] encoded = array.encodedProgram;
        List<Cores> runs = nodes.ask(
                array.id(),
                (participant, task) -> List.of(new Cores(task.node.index(), participant.take(encoded))),
                Cores::join);
        int[] up = nodes.up();
        int[] cores = new int[node.count()];
        int run = 0;
        for (int host : up) {
            while (run + 1 < runs.size() && runs.get(run + 1).fromNode <= host) {
                run++;
            }
            cores[host] = runs.get(run).count;
        }
        array.planner.setCores(cores);
        array.plannedNodes = up;
        array.highestPlannedNode = Arrays.stream(up).reduce(array.highestPlannedNode, Math::max);
        return up;
    }

    /** Ends a rollback, once every array has been loaded or has failed. */
    void beginRepeating() throws IOException {
        nodes.runOnNodes((participants, task) -> {
            participants.logs().order.beginRepeating();
            return true;
        });
    }

    /** Starts the loaded members in a pause. */
    void start(SteppedArray array, boolean isAfterLoss, long loadBeganNanos) throws IOException {
        array.startMembers(nodes, node.scheduler().nowNanos());
        array.open(nodes);
        array.savedAtNanos = node.scheduler().nowNanos();
        array.state = SteppedArray.State.PAUSED;
        node.jobEvents().started(array.id(), array.step, isAfterLoss, loadBeganNanos);
        if (isAfterLoss || array.step > 0) {
            node.log()
                    .info("resuming from step " + array.step
                            + (isAfterLoss ? " on " + nodes.living().length + " of " + node.count() + " nodes" : ""));
        }
        array.readiness.fire(Optional.empty());
    }
}
