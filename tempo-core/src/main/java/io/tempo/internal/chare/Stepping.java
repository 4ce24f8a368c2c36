package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.ArraySpec;
import io.tempo.Steps;
import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.Ref;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.settings.Settings;
import io.tempo.internal.settings.StepSettings;
import io.tempo.spi.Wait;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The job's stepped arrays, as one node knows them. */
final class Stepping {
    final LogBudget logBudget;
    final ReplyLog replyLog;
    final ChildAddresses children = new ChildAddresses();

    private final Node node;
    private final StepSettings settings;
    private final int maxNestingDepth;

    /** An ended array's participant stays, to say how it ended. */
    private final Map<Id, StepParticipant> participants = new ConcurrentHashMap<>();

    // On node 0.
    private final StepCoordinator coordinator;
    private final AtomicLong made = new AtomicLong();

    Stepping(Node node, Settings settings) {
        this.node = node;
        this.settings = settings.steps();
        this.maxNestingDepth = settings.maxNestingDepth();
        this.logBudget = new LogBudget(node.index, settings.maxUnreadBytes());
        this.replyLog = new ReplyLog(logBudget);
        this.coordinator = new StepCoordinator(node, settings.steps());
    }

    StepParticipant participant(Id id) {
        StepParticipant known = participants.get(id);
        return known != null
                ? known
                : participants.computeIfAbsent(id, unused -> new StepParticipant(node, id, logBudget));
    }

    Collection<StepParticipant> participants() {
        return participants.values();
    }

    StepCoordinator coordinator() {
        return coordinator;
    }

    MemberCodec memberCodec() {
        return new MemberCodec(node.job, node.classLoader, maxNestingDepth);
    }

    Id idOf(long number, String name) {
        return new Id(node.job, 0, -number, Id.Kind.ARRAY, name);
    }

    /** Blocks the main chare until the members are ready. {@code beforeStart} sees the address before any runs. */
    @SuppressWarnings("unchecked") // Each function of a recipe gets only the states that the others made.
    CollectionRef create(
            LocalChare main, ArraySpec spec, Steps<?, ?> steps, boolean hasResult, Consumer<Ref> beforeStart) {
        if (!(requireNonNull(steps, "steps") instanceof Recipe<?, ?> recipe)) {
            throw new IllegalArgumentException("Steps come from Steps.of, and cannot be a "
                    + steps.getClass().getName() + ".");
        }
        Placement placement = node.spawner.placementOf(spec);
        StepParticipant.StepProgram program = new StepParticipant.StepProgram(
                (Recipe<@Nullable Object, @Nullable Object>) recipe, hasResult, settings.everySteps());
        byte[] encodedProgram = node.count == 1 ? new byte[0] : node.codec.encode(program);
        CollectionRef ref = CollectionRef.of(idOf(made.incrementAndGet(), spec.name()), placement);
        SteppedArray array = new SteppedArray(ref, program, encodedProgram, settings);
        beforeStart.accept(ref);
        participant(ref.id()).take(program);
        coordinator.start(array);
        Optional<TempoException> problem =
                main.await(array.readiness, Wait.in("array", () -> "for the start of " + ref));
        if (problem.isPresent()) {
            problem.get().fillInStackTrace();
            throw problem.get();
        }
        main.checkPeers();
        return ref;
    }

    long firstStep(Id array) {
        return coordinator.guardOf(array).firstStep(participant(array));
    }

    /** Blocks the main chare until the job is quiet, and no rollback has steps left to repeat. */
    void awaitQuiescence(LocalChare main) {
        boolean isNoted = false;
        while (!isNoted) {
            int nodes = node.peers.allNodes().length;
            node.sentry.awaitQuiescence(main);
            isNoted = !savesCheckpoints()
                    || made.get() == 0
                    || main.await(
                            coordinator.noteQuiescence(nodes),
                            Wait.in("awaitQuiescence", () -> "for the job to fall quiet"));
        }
    }

    /** Tells every node, this one last, that an array has ended. */
    void end(Id array, Outcome outcome) {
        tellAll(new End(array, outcome));
    }

    /** Tells every node that no rollback will start an array again. */
    void retire(CollectionRef where) {
        tellAll(new Retire(where));
    }

    private void tellAll(ControlMessage message) {
        node.peers.tellOthers(node.peers.allNodes(), message);
        message.applyOn(node);
    }

    private record End(Id array, Outcome outcome) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.stepping.participant(array).end(outcome);
        }
    }

    private record Retire(CollectionRef where) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.stepping.participant(where.id()).retire(where);
        }
    }

    void stop(Id id) {
        node.peers.tell(0, new ArrayEvent.StopWanted(id));
    }

    boolean savesCheckpoints() {
        return settings.directory() != null;
    }

    StepSettings.OnChangedSend onChangedSend() {
        return settings.onChangedSend();
    }

    void noteClockRead(LocalChare reader) {
        Id owner = reader.set.owner;
        if (owner != null && savesCheckpoints()) {
            participant(owner).noteClockRead();
        }
    }

    /** Tells node 0 whether an array runs that can go on without a worker, or all have ended and the job is closing. */
    boolean canRecover() {
        return savesCheckpoints() && (coordinator.hasRunningArrays() || (made.get() > 0 && node.shutdown.hasBegun()));
    }

    void onLoss() {
        coordinator.alert();
    }

    void release() {
        coordinator.close();
    }
}
