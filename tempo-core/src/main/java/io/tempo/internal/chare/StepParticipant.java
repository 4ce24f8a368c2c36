package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.SavedMember;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What one node keeps of a stepped array, whether or not it holds members. {@link PhaseRunner} runs the phases here. */
final class StepParticipant {
    private static final long DEPUTY_POLL_NANOS = 100_000;

    final Id id;
    final ArrayBoundary boundary;
    final Origins origins = new Origins();
    final MigrationStream incoming = new MigrationStream();

    /** Counts the one-off timers that the array's chares on this node have set, and that have not fired. */
    final AtomicInteger timers = new AtomicInteger();

    private final Node node;

    /** The members of the next step loop, by index. */
    private final Map<Integer, SavedMember> waiting = new ConcurrentHashMap<>();

    private volatile Signal<Outcome> ending = new Signal<>();
    private volatile @Nullable StepProgram program;
    private volatile @Nullable StepLoop loop;
    private volatile @Nullable ResentInputs resentInputs;
    private volatile boolean isRollingBack;
    private volatile boolean hasReadClock;

    /** @param everySteps zero for no checkpoints by the count of steps */
    record StepProgram(Recipe<@Nullable Object, @Nullable Object> recipe, boolean hasResult, long everySteps) {
        boolean isCheckpointDue(long step) {
            return everySteps > 0 && step % everySteps == 0;
        }
    }

    /** @param unsaved the chares that the members have started and that still run */
    record Saved(List<Part.Written> parts, List<Id> unsaved) {}

    /** @param lost a chare that the rollback has stopped, and that the steps will not start again */
    record RolledBack(List<Long> quiescences, @Nullable Id lost) {}

    StepParticipant(Node node, Id id, LogBudget budget) {
        this.node = node;
        this.id = id;
        this.boundary = new ArrayBoundary(node, id, budget);
    }

    /** Returns the end of the array, which is also that of each member. All that they sent has arrived by then. */
    Signal<Outcome> ending() {
        return ending;
    }

    @Nullable
    StepLoop loop() {
        return loop;
    }

    boolean isRollingBack() {
        return isRollingBack;
    }

    boolean hasReadClock() {
        return hasReadClock;
    }

    void noteClockRead() {
        if (!hasReadClock) {
            hasReadClock = true;
        }
    }

    boolean isRetired() {
        return boundary.mode() == ArrayBoundary.Mode.RETIRED;
    }

    @Nullable
    ResentInputs resentInputs() {
        return resentInputs;
    }

    void expectResent(ResentInputs inputs) {
        resentInputs = inputs;
    }

    /** Returns null for a chare that is being stopped. */
    @Nullable
    Origin originOf(ChareRef chare) {
        if (!chare.id().equals(id)) {
            return origins.of(chare);
        }
        StepLoop running = loop;
        return running == null ? null : running.originOf(chare.index());
    }

    /** Returns the origin of a chare's next creation, or null for a chare that is being stopped. */
    @Nullable
    Origin originOfNextChild(ChareRef chare) {
        if (!chare.id().equals(id)) {
            return origins.ofNextChild(chare);
        }
        noteSendOutwards();
        StepLoop running = loop;
        return running == null ? null : running.originOfNextChild(chare.index());
    }

    void noteSendOutwards() {
        StepLoop running = loop;
        if (running != null) {
            running.noteSendOutwards();
        }
    }

    void take(StepProgram given) {
        program = given;
    }

    /** Takes the program unless it has it, as node 0 does, and returns this node's cores. */
    int take(byte[] encodedProgram) {
        if (program == null) {
            program = (StepProgram) requireNonNull(node.codec.decode(encodedProgram));
        }
        return node.scheduler.parallelism();
    }

    private int[] membersHere(CollectionRef where) {
        int rank = where.rankMap().rankOfNode(node.index);
        return rank < 0 ? new int[0] : where.rankMap().members(rank);
    }

    MemberCodec codec() {
        return node.stepping.memberCodec();
    }

    void shut(BackgroundTask task) {
        boundary.log.close();
        task.awaitDrain();
    }

    /** Returns the members here and all that they have started, in the order of their creation. */
    List<ChareSet> sets() {
        return node.directory.sets().stream()
                .filter(set -> id.equals(set.owner))
                .sorted(Comparator.comparingInt((ChareSet set) -> set.id.creator())
                        .thenComparingLong(set -> set.id.counter()))
                .toList();
    }

    private List<Id> runningChildren() {
        Set<Id> running = new LinkedHashSet<>();
        for (ChareSet set : sets()) {
            if (!set.id.equals(id) && set.failure() == null) {
                set.forEachLive(chare -> {
                    if (!chare.hasEnded() && !chare.isStopped()) {
                        running.add(set.id);
                    }
                });
            }
        }
        return List.copyOf(running);
    }

    /** Notes a checkpoint before it is written, since a rollback can go to it as soon as it is whole. */
    void noteCheckpoint(long step, long oldestStep) {
        boundary.checkpoint(step, oldestStep);
        boundary.unsaved.checkpoint(step, oldestStep, runningChildren());
    }

    /** Writes one part, or none if no member is here. */
    Saved save(String draft, BackgroundTask task) throws IOException {
        StepLoop paused = loop;
        if (paused == null) {
            return new Saved(List.of(), runningChildren());
        }
        checkShared(draft);
        Part.Written part = Part.write(
                Path.of(draft), membersHere(requireNonNull(paused.set.collection)), paused::capture, codec(), task);
        return new Saved(List.of(part), runningChildren());
    }

    private static void checkShared(String folder) throws IOException {
        if (!Files.isDirectory(Path.of(folder))) {
            throw new IOException("there is no " + folder + ". All nodes must share that folder");
        }
    }

    /** Reads this node's members, and returns what they have unread from the main chare. */
    List<ResentInputs.Unread> load(String checkpoint, List<Part> parts, CollectionRef where, BackgroundTask task)
            throws IOException {
        int[] members = membersHere(where);
        if (members.length > 0) {
            checkShared(checkpoint);
        }
        waiting.clear();
        MemberCodec codec = codec();
        for (Part part : parts) {
            part.read(Path.of(checkpoint), members, codec, task, waiting);
        }
        List<ResentInputs.Unread> unread = new ArrayList<>();
        waiting.forEach((member, saved) -> {
            for (SavedMember.SavedMessage message : saved.mail()) {
                if (message.source() instanceof ChareRef source && source.id().kind() == Id.Kind.MAIN) {
                    unread.add(new ResentInputs.Unread(
                            member,
                            message.context(),
                            message.tag().name(),
                            StepRouter.fingerprint(source, message.tag(), message.value())));
                }
            }
        });
        return unread;
    }

    private interface Departure {
        OutputStream streamTo(int target, int member);
    }

    /** Throws if a member that would leave cannot be copied. */
    void rehearse(CollectionRef where) throws IOException {
        StepLoop paused = loop;
        if (paused != null) {
            writeLeaving(paused, where, (target, member) -> OutputStream.nullOutputStream());
        }
    }

    /** Ends the step loop, and sends each member that leaves to its new node. */
    void ship(CollectionRef where, BackgroundTask task) throws IOException {
        StepLoop paused = loop;
        if (paused == null) {
            return;
        }
        writeLeaving(paused, where, (target, member) -> MigrationStream.to(target, id, member, task));
        int[] members = membersHere(requireNonNull(paused.set.collection));
        for (int slot = 0; slot < members.length; slot++) {
            if (where.placement().nodeOf(members[slot]) == node.index) {
                waiting.put(members[slot], paused.capture(slot));
            }
        }
        stopAndDrain(List.of(paused.set), task);
    }

    private void writeLeaving(StepLoop paused, CollectionRef where, Departure departure) throws IOException {
        int[] members = membersHere(requireNonNull(paused.set.collection));
        MemberCodec codec = codec();
        for (int slot = 0; slot < members.length; slot++) {
            int target = where.placement().nodeOf(members[slot]);
            if (target != node.index) {
                codec.write(paused.capture(slot), departure.streamTo(target, members[slot]));
            }
        }
    }

    /** Begins a step loop, in a pause. */
    void settle(CollectionRef where, long step) throws IOException {
        Map<Integer, InputStream> arrived = incoming.takeAll();
        if (!arrived.isEmpty()) {
            MemberCodec codec = codec();
            for (Map.Entry<Integer, InputStream> member : arrived.entrySet()) {
                waiting.put(member.getKey(), codec.read(member.getValue()));
            }
        }
        isRollingBack = false;
        if (where.rankMap().rankOfNode(node.index) >= 0) {
            loop = StepLoop.begin(node.spawner.register(where, id, null), requireNonNull(program), step, waiting);
        }
    }

    /** Stops the members and all that they have created, since those steps will be taken again. */
    void stopForRollback(BackgroundTask task) {
        boundary.log.close();
        // This comes first: whoever registers a chare set looks at it afterwards.
        isRollingBack = true;
        if (ending.hasFired()) {
            ending = new Signal<>();
        }
        waiting.clear();
        incoming.clear();
        runningChildren().forEach(boundary.unsaved::noteActive);
        stopAndDrain(sets(), task);
    }

    /** Puts the logs where they were at a checkpoint. A job's first start is a rollback with nothing to undo. */
    RolledBack rollBackTo(long step) {
        return new RolledBack(
                boundary.rollBackTo(step), boundary.unsaved.rollBackTo(step).orElse(null));
    }

    /** Returns once nothing that these chare sets sent or could still send is under way. */
    private void stopAndDrain(List<ChareSet> sets, BackgroundTask task) {
        loop = null;
        sets.forEach(ChareSet::stop);
        for (ChareSet set : sets) {
            set.forEachLive(chare -> task.await(chare.ending, () -> "for the end of " + chare.ref));
            CollectiveState collectives = set.collectivesIfAny();
            while (collectives != null && !collectives.busyWorkers().isEmpty()) {
                task.pause(() -> "for the collectives of " + set.id, node.scheduler.nowNanos() + DEPUTY_POLL_NANOS);
            }
            node.directory.forget(set);
        }
        task.awaitDrain();
    }

    /** Stops the members unless they have ended, and returns how they did. */
    Outcome conclude(BackgroundTask task) {
        StepLoop last = loop;
        Outcome outcome = Outcome.CLEAN;
        if (last != null) {
            if (!last.set.ending.hasFired()) {
                last.set.stop();
            }
            outcome = task.await(last.set.ending, () -> "for the end of " + id);
        }
        task.awaitDrain();
        return outcome;
    }

    void end(Outcome outcome) {
        loop = null;
        waiting.clear();
        incoming.clear();
        isRollingBack = false;
        if (!isRetired() && boundary.mode() != ArrayBoundary.Mode.ISOLATED) {
            boundary.setMode(ArrayBoundary.Mode.ENDED);
        }
        ending.fire(outcome);
    }

    /** Lets go of all that only a rollback needs. */
    void retire(CollectionRef where) {
        program = null;
        resentInputs = null;
        boundary.retire(where);
    }
}
