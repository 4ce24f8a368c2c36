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

/** Has every live node run one {@link NodeTask}, and waits for all of them. Only the coordinator's strand uses it. */
final class LiveNodes {
    final BackgroundTask task;
    private final NodeTasks tasks;
    private final Membership membership;

    /** The nodes that were alive at the latest recovery. */
    private int[] living;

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
        this.living = membership.live();
    }

    int[] living() {
        return living;
    }

    /** Makes later tasks run only on the nodes that are alive now. */
    void acceptLosses() {
        living = membership.live();
    }

    boolean hasLoss() {
        return membership.liveCount() < living.length;
    }

    void checkNoLoss() {
        task.checkPeers();
        if (hasLoss()) {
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

    /** As {@link #askNodes}, without waiting. */
    <A> Signal<Answer<A>> begin(NodeTask<StepParticipants, A> work, NodeTask.Combiner<A> combiner) {
        return tasks.begin(living, StepParticipants.class, work, combiner).map(result -> new Answer<A>(result));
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
