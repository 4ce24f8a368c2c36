package io.tempo.internal.coordinator;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.Id;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.steps.BackgroundTask;
import io.tempo.internal.steps.Phase;
import io.tempo.internal.steps.PhaseExecutor;
import io.tempo.internal.steps.StepParticipant;
import io.tempo.internal.sync.Signal;
import java.io.IOException;
import java.io.Serializable;

/** Has every live node run one {@link Phase}, and waits for all of them. Only the coordinator's strand uses it. */
final class PhaseRunner {
    final BackgroundTask task;
    private final Rpc rpc;
    private final Membership membership;

    /** The nodes that were alive at the latest recovery. */
    private int[] living;

    /** A phase that concerns one array. It is sent to other nodes, so it must capture only values. */
    interface ArrayPhase<A> extends Serializable {
        A run(StepParticipant participant, BackgroundTask task) throws IOException;
    }

    /** An {@link ArrayPhase} with no answer. */
    interface ArrayAction extends Serializable {
        void run(StepParticipant participant, BackgroundTask task) throws IOException;
    }

    /** Unwinds whatever the coordinator was doing when a node was lost. */
    static final class NodeLostException extends RuntimeException {
        NodeLostException() {
            super(null, null, false, false);
        }
    }

    PhaseRunner(BackgroundTask task, Rpc rpc, Membership membership) {
        this.task = task;
        this.rpc = rpc;
        this.membership = membership;
        this.living = membership.live();
    }

    int[] living() {
        return living;
    }

    /** Makes later phases run only on the nodes that are alive now. */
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

    /** Runs a phase on every live node. Returns the combined answer, or throws the problem of the first node that had one. */
    <A> A askNodes(Phase<A> phase, Phase.Combiner<A> combiner) throws IOException {
        return task.await(begin(phase, combiner), () -> "for the nodes").get();
    }

    /** As {@link #askNodes}, for a phase whose answer is of no interest. */
    void runOnNodes(Phase<Boolean> phase) throws IOException {
        askNodes(phase, Boolean::logicalAnd);
    }

    /** As {@link #askNodes}, for one array. */
    <A> A ask(Id array, ArrayPhase<A> phase, Phase.Combiner<A> combiner) throws IOException {
        return askNodes((participants, remoteTask) -> phase.run(participants.of(array), remoteTask), combiner);
    }

    void run(Id array, ArrayAction action) throws IOException {
        runOnNodes((participants, remoteTask) -> {
            action.run(participants.of(array), remoteTask);
            return true;
        });
    }

    /** As {@link #askNodes}, without waiting. */
    <A> Signal<Answer<A>> begin(Phase<A> phase, Phase.Combiner<A> combiner) {
        return rpc.askAll(living, new PhaseExecutor.Run(phase, combiner)).map(result -> new Answer<A>(result));
    }

    /** The result of one phase on all nodes. */
    final class Answer<A> {
        private final PhaseExecutor.Result result;

        private Answer(PhaseExecutor.Result result) {
            this.result = result;
        }

        @SuppressWarnings("unchecked") // The phase's combiner made it.
        A get() throws IOException {
            checkNoLoss();
            if (result.problem() != null) {
                throw result.isDamage() ? new DamageException(result.problem()) : new IOException(result.problem());
            }
            return (A) requireNonNull(result.answer());
        }
    }
}
