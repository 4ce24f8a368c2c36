package io.tempo.internal.coordinator;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.steps.StepParticipant;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.NodeLostException;
import io.tempo.internal.task.NodeTask;
import io.tempo.internal.task.NodeTasks;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;

/** Has every live node run one {@link NodeTask}, and waits for all of them. Only the coordinator's strand uses it. */
final class LiveNodes {
    final BackgroundTask task;
    private final NodeTasks tasks;
    private final Membership membership;

    /** Without checkpoints no rollback follows a loss, so a task must be carried through on the other nodes. */
    private final boolean ignoresLosses;

    /** The active nodes, and the count of lost ones, at the latest recovery. Nodes may have joined and left since. */
    private int[] living;

    private int losses;

    /** A task that concerns one array. It is sent to other nodes, so it must capture only values. */
    interface ArrayTask<A> extends Serializable {
        A run(StepParticipant participant, BackgroundTask task) throws IOException;
    }

    /** An {@link ArrayTask} with no answer. */
    interface ArrayAction extends Serializable {
        void run(StepParticipant participant, BackgroundTask task) throws IOException;
    }

    LiveNodes(BackgroundTask task, NodeTasks tasks, Membership membership) {
        this.task = task;
        this.tasks = tasks;
        this.membership = membership;
        this.ignoresLosses = !task.node.settings().steps().savesCheckpoints();
        this.losses = membership.losses();
        this.living = membership.active();
    }

    int[] living() {
        return living;
    }

    /** Makes later tasks run only on the nodes that are alive now. */
    void acceptLosses() {
        // In this order, a loss in between is still found by hasLoss.
        losses = membership.losses();
        living = membership.active();
    }

    /** Takes note of a node that has joined or left. A loss is still found by {@link #hasLoss}. */
    void acceptResize() {
        living = membership.active();
    }

    /** Returns the nodes that may be given members. */
    int[] up() {
        return Arrays.stream(living).filter(membership::isUp).toArray();
    }

    int losses() {
        return losses;
    }

    boolean hasLoss() {
        return membership.losses() > losses;
    }

    void checkNoLoss() {
        task.checkPeers();
        if (!ignoresLosses && hasLoss()) {
            throw new NodeLostException();
        }
    }

    /** Runs a task on every live node. Returns the combined answer, or throws the problem of the first node that had one. */
    <A> A askNodes(NodeTask<StepParticipants, A> work, NodeTask.Combiner<A> combiner) throws IOException {
        return task.await(begin(work, combiner), () -> "for the nodes").get();
    }

    /** As {@link #askNodes}, for a task whose answer is of no interest. */
    void runOnNodes(NodeTask<StepParticipants, Boolean> work) throws IOException {
        askNodes(work, Boolean::logicalAnd);
    }

    /** As {@link #askNodes}, for one array. */
    <A> A ask(Id array, ArrayTask<A> work, NodeTask.Combiner<A> combiner) throws IOException {
        return askNodes((participants, remoteTask) -> work.run(participants.of(array), remoteTask), combiner);
    }

    void run(Id array, ArrayAction action) throws IOException {
        runOnNodes((participants, remoteTask) -> {
            action.run(participants.of(array), remoteTask);
            return true;
        });
    }

    /** Runs a task on one node, which need not be among the living ones. Its loss is thrown as {@link NodeLostException}. */
    <A> A askOne(int node, NodeTask<StepParticipants, A> work) throws IOException {
        return tasks.on(new int[] {node}, StepParticipants.class, task, () -> "for node " + node)
                .ask(work, (only, none) -> only);
    }

    /** As {@link #askNodes}, without waiting. */
    <A> Signal<Answer<A>> begin(NodeTask<StepParticipants, A> work, NodeTask.Combiner<A> combiner) {
        return tasks.begin(living, StepParticipants.class, work, combiner, ignoresLosses)
                .map(result -> new Answer<A>(result));
    }

    /** The result of one task on all nodes. */
    final class Answer<A> {
        private final NodeTasks.Result<A> result;

        private Answer(NodeTasks.Result<A> result) {
            this.result = result;
        }

        A get() throws IOException {
            checkNoLoss();
            return result.get();
        }
    }
}
