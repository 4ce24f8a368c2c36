package io.tempo.internal.steps;

import static java.util.Objects.requireNonNull;

import io.tempo.CheckpointException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.codec.ClassSchema;
import io.tempo.internal.codec.value.Fingerprint;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.job.Workload;
import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.recovery.ChildOrigins;
import io.tempo.internal.recovery.MessageFingerprint;
import io.tempo.internal.recovery.Origin;
import io.tempo.internal.recovery.ResentInputs;
import io.tempo.internal.resize.OldMembers;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.spi.Strand;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Does one node's work for one stepped array: it starts, saves, loads, moves and stops the members here when the
 * coordinator's tasks call it. A node has one even if it holds no members.
 */
public final class StepParticipant {
    private static final long WORKER_POLL_NANOS = 100_000;

    final Id id;
    public final ArrayBoundary boundary;
    final ChildOrigins origins = new ChildOrigins();
    final MigrationStream incoming = new MigrationStream();

    private final NodeContext node;
    private final StepServices services;

    /** The members that have been loaded or moved, by index, until the next step loop starts them. */
    private final Map<Integer, SavedMember> membersToStart = new ConcurrentHashMap<>();

    /** Takes the place of {@link #membersToStart} if the checkpoint has another member count. */
    private volatile @Nullable OldMembers oldMembers;

    private volatile @Nullable StepProgram program;
    private volatile @Nullable StepLoop loop;

    private volatile @Nullable CollectionRef placed;
    private volatile boolean isRollingBack;
    private volatile boolean hasReadClock;

    /**
     * What some nodes have written for a checkpoint.
     *
     * @param digest the sum of their parts' {@link Part#digest digests}
     * @param handles those of the shared values that their members hold
     * @param unsavedByNode for each node that has one, a child that is still running, and which the checkpoint lacks
     */
    public record Saved(
            long digest, List<ClassSchema> schemas, List<SharedRef> handles, Map<Integer, Id> unsavedByNode) {
        public Saved plus(Saved other) {
            Map<Integer, Id> unsaved = new TreeMap<>(unsavedByNode);
            unsaved.putAll(other.unsavedByNode);
            return new Saved(
                    digest + other.digest, union(schemas, other.schemas), union(handles, other.handles), unsaved);
        }
    }

    /**
     * What some nodes found when they rolled their logs back.
     *
     * @param lost a child that the rollback has stopped and that the repeated steps will not start again, if any
     */
    public record RolledBack(
            List<Long> quiescences, @Nullable Id lost) {
        public RolledBack plus(RolledBack other) {
            return new RolledBack(union(quiescences, other.quiescences), lost != null ? lost : other.lost);
        }
    }

    private static <E> List<E> union(List<E> first, List<E> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    StepParticipant(Id id, StepServices services) {
        this.node = services.node();
        this.services = services;
        this.id = id;
        this.boundary = services.logs().boundaryOf(id);
    }

    @Nullable
    public StepLoop loop() {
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
        return boundary.isRetired();
    }

    /** Returns the origin of a member or child, or null if it is being stopped. */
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

    /** Notes that one of the array's chares has sent to, or created, a chare of another creation. */
    void noteSendOutwards() {
        StepLoop running = loop;
        if (running != null) {
            running.noteSendOutwards();
        }
    }

    public void take(StepProgram given) {
        program = given;
    }

    /** Decodes the program, unless this node already has it, as node 0 does. Returns this node's number of cores. */
    public int take(byte[] encodedProgram) {
        if (program == null) {
            program = (StepProgram) requireNonNull(node.codec().decode(encodedProgram));
        }
        return node.scheduler().parallelism();
    }

    private int[] membersHere(CollectionRef where) {
        int rank = where.rankMap().rankOfNode(node.index());
        return rank < 0 ? new int[0] : where.rankMap().members(rank);
    }

    public MemberCodec codec() {
        return new MemberCodec(node.job(), node.classLoader(), node.settings().maxNestingDepth());
    }

    /** Holds back all messages into the array from this node, and waits until the earlier ones have arrived. */
    public void closeInputs(BackgroundTask task) {
        boundary.log.close();
        if (services.logs().areKept()) {
            // A checkpoint must know of each child that it lacks, and a queued fork is not yet one.
            services.forks().stopQueueing(id);
        }
        task.awaitDrain();
    }

    /** Lets messages into the array again, to where {@link #startMembers} has last put the members. */
    public void openInputs(long step, ArrayBoundary.Mode next) {
        services.forks().resumeQueueing(id);
        boundary.open(requireNonNull(placed), step, next);
    }

    /** Returns the sets of the array's members and children on this node, ordered by creator and then by creation. */
    List<ChareSet> sets() {
        return services.directory().sets().stream()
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

    /**
     * Notes a checkpoint. Call it before writing, since a rollback can use the checkpoint as soon as it is complete.
     */
    public void noteCheckpoint(long step, long oldestStep) {
        boundary.checkpoint(step, oldestStep);
        boundary.unsaved.checkpoint(step, oldestStep, runningChildren());
    }

    /** Writes this node's members as one part of a checkpoint. A node without members writes nothing. */
    public Saved save(String draft, BackgroundTask task) throws IOException {
        StepLoop paused = loop;
        if (paused == null) {
            return new Saved(0, List.of(), List.of(), unsavedChild());
        }
        Part.checkShared(Path.of(draft));
        MemberCodec codec = codec();
        Part.Written part = Part.write(
                Path.of(draft), membersHere(requireNonNull(paused.set.collection)), paused::capture, codec, task);
        return new Saved(part.part().digest(), part.schemas(), codec.sharedHandles(), unsavedChild());
    }

    private Map<Integer, Id> unsavedChild() {
        List<Id> running = runningChildren();
        return running.isEmpty() ? Map.of() : Map.of(node.index(), running.getFirst());
    }

    /**
     * Reads this node's members from a checkpoint. Returns their unread messages from chares that are not members of a
     * stepped array.
     */
    public List<ResentInputs.Unread> load(String checkpoint, List<Part> parts, CollectionRef where, BackgroundTask task)
            throws IOException {
        int[] members = membersHere(where);
        if (members.length > 0) {
            Part.checkShared(Path.of(checkpoint));
        }
        forgetLoaded();
        MemberCodec codec = codec();
        for (Part part : parts) {
            part.read(Path.of(checkpoint), members, codec, task, membersToStart::put);
        }
        List<ResentInputs.Unread> unread = new ArrayList<>();
        membersToStart.forEach((member, saved) -> {
            for (SavedMember.SavedMessage message : saved.unread()) {
                if (message.source() instanceof ChareRef source && !source.id().isStepped()) {
                    unread.add(new ResentInputs.Unread(
                            member,
                            message.context(),
                            message.tag().name(),
                            MessageFingerprint.of(source, message.tag(), message.value())));
                }
            }
        });
        return unread;
    }

    /** Checks these parts for damage, and describes the first unread message in them, if there is any. */
    public Optional<String> describeUnread(String checkpoint, List<Part> parts, BackgroundTask task)
            throws IOException {
        MemberCodec codec = codec();
        List<String> found = new ArrayList<>();
        for (Part part : parts) {
            Part.checkShared(Path.of(checkpoint));
            part.readUnread(Path.of(checkpoint), codec, task, (member, unread) -> {
                for (SavedMember.SavedMessage message : unread) {
                    if (found.isEmpty() && !MemberNames.isName(message)) {
                        found.add("member " + member + " has not received " + message.tag() + " from "
                                + message.source());
                    }
                }
            });
        }
        return found.stream().findFirst();
    }

    /** As {@link #load}, for a checkpoint of another member count. The members read it when they make their states. */
    public void loadResized(String checkpoint, List<Part> parts, CollectionRef where) throws IOException {
        int members = membersHere(where).length;
        forgetLoaded();
        if (members > 0) {
            Part.checkShared(Path.of(checkpoint));
            oldMembers = new OldMembers(Path.of(checkpoint), parts, this::codec, members);
        }
    }

    private void forgetLoaded() {
        membersToStart.clear();
        oldMembers = null;
    }

    private interface Departure {
        OutputStream streamTo(int target, int member);
    }

    /** Throws if a member that would leave cannot be copied. */
    public void checkMovable(CollectionRef where) throws IOException {
        StepLoop paused = loop;
        if (paused != null) {
            writeLeaving(paused, where, (target, member) -> OutputStream.nullOutputStream());
        }
    }

    /** Ends the step loop, and sends each member that leaves to its new node. */
    public void sendMovingMembers(CollectionRef where, BackgroundTask task) throws IOException {
        StepLoop paused = loop;
        if (paused == null) {
            return;
        }
        writeLeaving(paused, where, (target, member) -> MigrationStream.to(target, id, member, services, task));
        int[] members = membersHere(requireNonNull(paused.set.collection));
        for (int slot = 0; slot < members.length; slot++) {
            if (where.placement().nodeOf(members[slot]) == node.index()) {
                membersToStart.put(members[slot], paused.capture(slot));
            }
        }
        stopAndDrain(List.of(paused.set), task);
    }

    private void writeLeaving(StepLoop paused, CollectionRef where, Departure departure) throws IOException {
        int[] members = membersHere(requireNonNull(paused.set.collection));
        MemberCodec codec = codec();
        for (int slot = 0; slot < members.length; slot++) {
            int target = where.placement().nodeOf(members[slot]);
            if (target != node.index()) {
                codec.write(paused.capture(slot), departure.streamTo(target, members[slot]));
            }
        }
    }

    /** Starts the members that {@code where} puts on this node, in a pause. */
    public void startMembers(CollectionRef where, long step) throws IOException {
        Map<Integer, InputStream> arrived = incoming.takeAll();
        if (!arrived.isEmpty()) {
            MemberCodec codec = codec();
            for (Map.Entry<Integer, InputStream> member : arrived.entrySet()) {
                membersToStart.put(member.getKey(), codec.read(member.getValue()));
            }
        }
        isRollingBack = false;
        placed = where;
        if (where.rankMap().rankOfNode(node.index()) >= 0) {
            loop = StepLoop.begin(
                    services,
                    codec(),
                    services.launcher().register(where, id),
                    requireNonNull(program),
                    step,
                    membersToStart,
                    oldMembers);
        }
        oldMembers = null;
    }

    /** Stops the members and all that they have created, since those steps will be taken again. */
    public void stopForRollback(BackgroundTask task) {
        boundary.log.close();
        // Set the flag before listing the sets. A set that is registered too late for the list then sees the flag.
        isRollingBack = true;
        services.forks().stopQueueing(id);
        services.endings().reopen(id);
        forgetLoaded();
        incoming.clear();
        runningChildren().forEach(boundary.unsaved::noteActive);
        List<ChareSet> sets = sets();
        sets.stream()
                .filter(set -> !set.id.equals(id) && !set.ending.hasFired())
                .forEach(this::markUndone);
        stopAndDrain(sets, task);
        services.job().onRollback(id);
        services.results().discardKept(id);
    }

    /**
     * Ends a child with a failure that names the rollback. A chare outside may be waiting for the child, and must not
     * mistake the stop for a normal end.
     */
    private void markUndone(ChareSet set) {
        ChareRef first = set.collection != null
                ? set.collection.at(0)
                : new ChareRef(set.id, 0, ChareRef.OWN_CONTEXT, node.index());
        set.abandon(
                Failure.ofRuntime(
                        node,
                        first,
                        new CheckpointException(
                                set.id + " was stopped by a rollback of " + id
                                        + ", whose repeated step starts another chare in its place. Only the members may wait for a chare that they have started.")));
    }

    /**
     * Puts the logs back to where they were at a checkpoint. An array's first start calls this too, with nothing to
     * undo.
     */
    public RolledBack rollBackTo(long step) {
        return new RolledBack(
                boundary.rollBackTo(step), boundary.unsaved.rollBackTo(step).orElse(null));
    }

    /** Stops the sets, and returns once their chares have ended and all that they sent has arrived. */
    private void stopAndDrain(List<ChareSet> sets, BackgroundTask task) {
        loop = null;
        sets.forEach(ChareSet::stop);
        for (ChareSet set : sets) {
            set.forEachLive(chare -> task.await(chare.ending, () -> "for the end of " + chare.ref));
            while (!set.busyStrands().isEmpty()) {
                task.pause(
                        () -> "for the collectives of " + set.id,
                        node.scheduler().nowNanos() + WORKER_POLL_NANOS);
            }
            if (!set.isAbandoned()) {
                services.directory().forget(set);
            }
        }
        task.awaitDrain();
    }

    /** Stops the members unless they have ended, waits for them, and returns their outcome and results. */
    public Results.Conclusion conclude(BackgroundTask task) {
        StepLoop last = loop;
        Outcome outcome = Outcome.CLEAN;
        if (last != null) {
            if (!last.set.ending.hasFired()) {
                last.set.stop();
            }
            outcome = task.await(last.set.ending, () -> "for the end of " + id);
        }
        task.awaitDrain();
        return services.results().conclude(id, outcome);
    }

    /** On node 0, takes in the results of all nodes' conclusions, and returns the members' outcome. */
    public Outcome accept(Results.Conclusion conclusion) {
        return services.results().accept(id, conclusion);
    }

    void end(Outcome outcome) {
        loop = null;
        forgetLoaded();
        incoming.clear();
        isRollingBack = false;
        services.forks().resumeQueueing(id);
        boundary.end();
        services.endings().ending(id).fire(outcome);
    }

    /** Returns how the array has ended, or null if it has not. */
    public @Nullable Outcome outcome() {
        return services.endings().ending(id).value();
    }

    /** On a node that joins, takes over node 0's state of an array that is not retired. */
    public void adopt(byte[] encodedProgram, CollectionRef where, ArrayBoundary.Snapshot snapshot) {
        take(encodedProgram);
        placed = where;
        boundary.adopt(snapshot, where);
    }

    /** Frees all that was kept only for a rollback. */
    void retire(CollectionRef where) {
        program = null;
        placed = null;

        boundary.retire(where);
    }

    /**
     * Returns a number that changes whenever one of the array's chares on this node has run. Returns nothing if one of
     * them can run now, has a one-off timer pending, or has made a keyed array that is at work.
     */
    public OptionalLong readParks() {
        OptionalLong forks = services.forks().readActivity(id);
        long elements = services.job().workloadStamp(id);
        if (forks.isEmpty()
                || elements == Workload.ACTIVE
                || services.timers().hasOneOffFrom(sender -> id.equals(sender.set.owner))) {
            return OptionalLong.empty();
        }
        long reading = forks.getAsLong() + elements;
        for (ChareSet set : sets()) {
            for (Strand strand : set.strands()) {
                int parks = strand.parksIfStuck();
                if (parks < 0) {
                    return OptionalLong.empty();
                }
                reading += Fingerprint.mix(set.id.hashCode(), parks);
            }
        }
        return OptionalLong.of(reading);
    }
}
