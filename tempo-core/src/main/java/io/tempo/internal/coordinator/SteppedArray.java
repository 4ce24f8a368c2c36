package io.tempo.internal.coordinator;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.messaging.EncodedMessage;
import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.steps.StepLoop;
import io.tempo.internal.steps.StepProgram;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.NodeTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What node 0 knows of one stepped array. Only the {@link StepCoordinator}'s strand changes it. */
final class SteppedArray {
    /** Fires once the members are ready to run, or with the reason why they never will be. */
    final Signal<Optional<TempoException>> readiness = new Signal<>();

    /** The array's address with the placement that it was made with. */
    final CollectionRef initialRef;

    final StepProgram program;
    final byte[] encodedProgram;
    final MigrationPlanner planner;
    final RollbackGuard guard;

    /**
     * The {@link CausalOrder#now clock} when the array was made. After a rollback, its members proceed only once the
     * events that this clock covers have happened again.
     */
    final long[] madeAt;

    State state = State.NEW;
    /** The array's address with its current placement. */
    CollectionRef where;

    /** The nodes that were up when the members were last placed. */
    int[] plannedNodes = {};

    /** The highest node that has ever been among {@link #plannedNodes}. Any higher one has joined since. */
    int highestPlannedNode;

    /** Why the members could not be moved off a leaving node at the latest pause, or null. */
    @Nullable
    String immobility;

    /** The count of steps taken at the latest pause. */
    long step;

    boolean isAtLastStep;
    ArrayBoundary.Mode mode = ArrayBoundary.Mode.STEPPING;
    boolean isStopWanted;

    /** The reason why the array must fail, or null. */
    @Nullable
    TempoException problem;

    /** While the array runs: fires with the nodes' reports, combined, when it next pauses. */
    Signal<StepLoop.Report> reports = new Signal<>();

    /** While the array is ending: fires with the outcome of its members. */
    Signal<LiveNodes.Answer<Results.Conclusion>> conclusion = new Signal<>();

    /** The move that the members make before their next step, or null if they stay. */
    @Nullable
    PlannedMove move;

    /** Whether the state is {@code RUNNING} but the members are still paused, waiting for {@link #madeAt}. */
    boolean waitsToProceed;

    long proceededAtNanos;
    long pausedAtNanos;

    /** The mean time of a step between the array's last two pauses. */
    long stepNanos;

    /** Null in a job without checkpoints. */
    @Nullable
    ArrayCheckpointer checkpoints;

    boolean isCheckpointDue;
    long savedAtNanos;

    /** The messages that other arrays have sent to this array since its last step. */
    final List<EncodedMessage> lateMessages = new ArrayList<>();

    /** Whether the array has sent or received a late message, so that a cut must record its end. */
    boolean hasLateMessages;

    enum State {
        NEW,
        /** The members are being put on the nodes, for the first time or after a rollback. */
        STARTING,
        PAUSED,
        RUNNING,
        ENDING,
        /** The members have ended, but a rollback of another array would start them again. */
        ENDED,
        RETIRED
    }

    SteppedArray(
            CollectionRef initialRef, StepProgram program, byte[] encodedProgram, NodeContext node, long[] madeAt) {
        this.madeAt = madeAt;
        this.initialRef = initialRef;
        this.where = initialRef;
        this.program = program;
        this.encodedProgram = encodedProgram;
        this.planner = new MigrationPlanner(node.settings().steps(), node.log(), initialRef.placement());
        this.guard = new RollbackGuard(initialRef.id(), node.log());
    }

    Id id() {
        return initialRef.id();
    }

    /** Counts the job's stepped arrays from 1, in the order made. */
    long number() {
        return numberOf(id());
    }

    static Id idOf(int job, long number, String name) {
        return new Id(job, Membership.COORDINATOR, -number, Id.Kind.ARRAY, name);
    }

    static long numberOf(Id array) {
        return -array.counter();
    }

    boolean hasEnded() {
        return state == State.ENDED || state == State.RETIRED;
    }

    /** Returns the placement that the array would have if it were made for these nodes, which are in ascending order. */
    Placement evenOn(int[] hosts) {
        Placement initial = initialRef.placement();
        int madeFor = switch (initial) {
            case Placement.Blocks blocks -> blocks.nodes();
            case Placement.RoundRobin dealt -> dealt.nodes();
            case Placement.Runs runs -> Arrays.stream(runs.nodes()).max().orElseThrow() + 1;
        };
        return hosts.length == madeFor && hosts[madeFor - 1] < madeFor ? initial : initial.avoidingAllBut(hosts);
    }

    ArrayCheckpointer checkpoints() {
        return requireNonNull(checkpoints);
    }

    /** Keeps the first problem, which is the cause of any others. */
    void fail(TempoException cause) {
        problem = problem != null ? problem : cause;
    }

    /** Opens the array's input logs on all nodes. */
    void open(LiveNodes nodes) throws IOException {
        long atStep = step;
        ArrayBoundary.Mode next = mode;
        nodes.run(id(), (participant, task) -> participant.openInputs(atStep, next));
    }

    void setMode(LiveNodes nodes, ArrayBoundary.Mode next) throws IOException {
        mode = next;
        nodes.run(id(), (participant, task) -> participant.boundary.setMode(next));
    }

    /** Starts the members on the nodes that {@link #where} names. They wait in a pause. */
    void startMembers(LiveNodes nodes, long moveBeganNanos) throws IOException {
        CollectionRef members = where;
        long atStep = step;
        nodes.run(id(), (participant, task) -> participant.startMembers(members, atStep));
        planner.onPlaced(where.placement(), nodes.task.node.scheduler().nowNanos() - moveBeganNanos);
    }

    /**
     * Fetches the messages from other arrays that the nodes have recorded. Call it before a sender moves, so that the
     * sender's messages stay in order.
     */
    void collectLateMessages(LiveNodes nodes) throws IOException {
        if (mode.records()) {
            lateMessages.addAll(nodes.ask(
                    id(),
                    (participant, task) -> participant.boundary.takeRecorded(),
                    NodeTask.Combiner.concatenation()));
        }
    }

    @Override
    public String toString() {
        return initialRef.toString();
    }
}
