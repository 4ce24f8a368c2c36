package io.tempo.internal.phases;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.codec.ClassSchema;
import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.element.ElementState;
import io.tempo.internal.element.LocalElement;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.job.Workload;
import io.tempo.internal.keyed.KeyedArray;
import io.tempo.internal.keyed.KeyedArrays;
import io.tempo.internal.keyed.KeyedDefinition;
import io.tempo.internal.keyed.KeyedServices;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.steal.OwnedForks;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Does one node's share of saving, rolling back and restoring the keyed arrays. Node 0 calls it through tasks. */
public final class PhaseParticipant {
    private final KeyedArrays arrays;
    private final OwnedForks forks;
    private final KeyedServices services;
    private final NodeContext node;

    /** The arrays that the program made before the phases. A rollback may need one that has ended since. */
    private final Map<Id, KeyedDefinition> madeBefore = new ConcurrentHashMap<>();

    /**
     * Whether some nodes can be saved now.
     *
     * @param isBusy whether a thread of the program has called an element since the quiescence
     * @param obstacle the clause that names something which no checkpoint can hold, or empty
     */
    record Readiness(boolean isBusy, String obstacle) {
        Readiness plus(Readiness other) {
            return new Readiness(isBusy || other.isBusy, obstacle.isEmpty() ? other.obstacle : obstacle);
        }
    }

    /** What some nodes have written. */
    record Saved(List<Part> parts, List<ClassSchema> schemas, List<Contents.Block> blocks, List<SharedRef> handles) {
        static Saved of(Part.Written written, List<Contents.Block> blocks, MemberCodec writer) {
            return new Saved(List.of(written.part()), written.schemas(), blocks, writer.sharedHandles());
        }

        Saved plus(Saved other) {
            return new Saved(
                    Stream.concat(parts.stream(), other.parts.stream()).toList(),
                    Stream.concat(schemas.stream(), other.schemas.stream())
                            .distinct()
                            .toList(),
                    Stream.concat(blocks.stream(), other.blocks.stream()).toList(),
                    Stream.concat(handles.stream(), other.handles.stream())
                            .distinct()
                            .toList());
        }
    }

    /** An array as a restore makes it. */
    record Placed(Id id, boolean isDefinedHere, KeyRanges ranges) {}

    public PhaseParticipant(KeyedArrays arrays, OwnedForks forks) {
        this.forks = forks;
        this.arrays = arrays;
        this.services = arrays.services;
        this.node = services.node();
    }

    MemberCodec codec() {
        return MemberCodec.forPhases(
                node.job(), node.classLoader(), node.settings().maxNestingDepth());
    }

    List<KeyedArray> liveArrays() {
        return arrays.all().stream().filter(array -> !array.isHalted()).toList();
    }

    /** Notes the arrays that exist as the phases begin. */
    void begin(BackgroundTask task) {
        madeBefore.clear();
        liveArrays().forEach(array -> madeBefore.put(array.id, array.definition));
        task.awaitDrain();
    }

    /** On node 0, tells a joining node which arrays were made before the phases. */
    public void copyTo(int joining, BackgroundTask task) throws IOException {
        byte[] encoded = node.codec().encode(new HashMap<>(madeBefore));
        services.tasks()
                .on(new int[] {joining}, PhaseParticipant.class, task, () -> "for node " + joining)
                .run((there, unused) -> there.adopt(encoded));
    }

    @SuppressWarnings("unchecked") // It was encoded from such a map.
    private void adopt(byte[] encoded) {
        madeBefore.putAll((Map<Id, KeyedDefinition>) requireNonNull(node.codec().decode(encoded)));
    }

    Map<Id, KeyedDefinition> madeBefore() {
        return madeBefore;
    }

    /** Tells whether this node has no element and no chare, so that it loses nothing if the phases start over. */
    boolean isEmpty() {
        // A queued fork would not be found among the chares.
        forks.setQueueingNone(true);
        forks.setQueueingNone(false);
        return liveChare().isEmpty() && arrays.all().stream().allMatch(array -> array.elements.isEmpty());
    }

    private List<ChareSet> sets() {
        return services.directory().sets().stream()
                .filter(set -> !set.id.kind().isHosted())
                .sorted(Comparator.comparingInt((ChareSet set) -> set.id.creator())
                        .thenComparingLong(set -> set.id.counter())
                        .thenComparing(set -> set.id.name()))
                .toList();
    }

    private Optional<LocalChare> liveChare() {
        List<LocalChare> live = new ArrayList<>();
        sets().forEach(set -> set.forEachLive(live::add));
        return live.stream().filter(chare -> !chare.hasEnded()).findFirst();
    }

    /** Holds back all calls to the arrays, and waits until the earlier ones have arrived. */
    void hold(BackgroundTask task) {
        liveArrays().forEach(KeyedArray::hold);
        task.awaitDrain();
    }

    void release() {
        arrays.all().forEach(KeyedArray::release);
    }

    Readiness readiness() {
        boolean isRunning = arrays.stampIfStill() == Workload.ACTIVE;
        Optional<String> obstacle = liveChare()
                .map(this::describe)
                .or(() -> liveArrays().stream()
                        .flatMap(array -> array.elements.bound().stream()
                                .map(element -> element.key().addressIn(array.id)))
                        .findFirst()
                        .map(element -> element + " has a timer or a watch, which a checkpoint cannot hold"));
        boolean hasCalls = liveArrays().stream().anyMatch(array -> array.elements.hasOpenCalls());
        return new Readiness(isRunning || (hasCalls && obstacle.isEmpty()), obstacle.orElse(""));
    }

    private String describe(LocalChare chare) {
        Wait wait = chare.strand().waiting();
        String state = " on node " + node.index() + (wait == null ? "" : ", and waits " + wait.describe());
        return chare.ref.id().kind() == Id.Kind.ELEMENT
                ? chare.ref + " is in the middle of a call" + state
                        + ". A checkpoint holds an element only between calls"
                : chare.ref.describe() + " is still alive" + state
                        + ". A checkpoint of phases holds no chare but the main one, so end it within its phase, or make it"
                        + " an element of a keyed array";
    }

    /** Writes this node's elements as one part, whose records are numbered from {@code firstRecord}. */
    Saved save(String draft, int firstRecord, BackgroundTask task) throws IOException {
        List<Contents.Block> blocks = new ArrayList<>();
        List<Supplier<List<ElementState>>> states = new ArrayList<>();
        for (KeyedArray array : liveArrays()) {
            for (List<LocalElement> block : ElementBlocks.cut(array.elements.select(element -> true))) {
                blocks.add(new Contents.Block(
                        array.id.counter(),
                        firstRecord + blocks.size(),
                        block.getFirst().position(),
                        block.getLast().position(),
                        block.size()));
                states.add(() -> block.stream().map(array.elements::stateOf).toList());
            }
        }
        if (blocks.isEmpty()) {
            return new Saved(List.of(), List.of(), blocks, List.of());
        }
        Part.checkShared(Path.of(draft));
        AtomicInteger current = new AtomicInteger();
        MemberCodec codec = codec();
        try {
            return Saved.of(
                    Part.write(
                            Path.of(draft),
                            blocks.stream().mapToInt(Contents.Block::record).toArray(),
                            slot -> {
                                current.set(slot);
                                return ElementBlocks.toRecord(states.get(slot).get(), node.codec());
                            },
                            codec,
                            task),
                    blocks,
                    codec);
        } catch (TempoException cannotCopy) {
            nameUncopyable(
                    blocks.get(current.get()).array(), states.get(current.get()).get());
            throw cannotCopy;
        }
    }

    /** Throws for the first of the elements that cannot be saved on its own. */
    private void nameUncopyable(long array, List<ElementState> block) throws IOException {
        MemberCodec codec = codec();
        Id id = arrays.all().stream()
                .map(each -> each.id)
                .filter(each -> each.counter() == array)
                .findFirst()
                .orElseThrow();
        for (ElementState state : block) {
            try {
                codec.write(new SavedMember(state.object(), 0, List.of()), OutputStream.nullOutputStream());
            } catch (TempoException e) {
                throw new TempoException(state.key().addressIn(id) + " cannot be saved: " + e.getMessage(), e);
            }
        }
    }

    /** Stops every element and every chare but the hosted ones, and any that come later, and waits for their ends. */
    void stopAll(BackgroundTask task) {
        services.directory().setStoppingNewChares(true);
        forks.onJobRollback();
        forks.setQueueingNone(true);
        List<KeyedArray> all = arrays.all();
        all.forEach(array -> array.halt(null));
        List<ChareSet> sets =
                sets().stream().filter(set -> set.id.kind() != Id.Kind.ELEMENT).toList();
        sets.forEach(ChareSet::stop);
        all.forEach(array -> task.await(array.elements.ending(), () -> "for the calls of " + array.id + " to end"));
        sets.forEach(set -> set.forEachLive(chare -> task.await(chare.ending, () -> "for the end of " + chare.ref)));
        task.awaitDrain();
    }

    /**
     * Replaces all arrays by the given ones, which are empty and held.
     *
     * @param parts those of the checkpoint, which has the definitions of the arrays that were made inside the phases
     */
    @SuppressWarnings("unchecked") // The record was written from such a map.
    void reset(List<Placed> wanted, String checkpoint, List<Part> parts, BackgroundTask task) throws IOException {
        Map<Integer, SavedMember> records = new HashMap<>();
        if (wanted.stream().anyMatch(Placed::isDefinedHere)) {
            read(checkpoint, parts, new int[] {Contents.DEFINITIONS}, task, records::put);
        }
        Set<Id> ids = wanted.stream().map(Placed::id).collect(Collectors.toSet());
        for (KeyedArray array : arrays.all()) {
            if (!ids.contains(array.id)) {
                array.halt(null);
                arrays.onEnded(array, Outcome.CLEAN);
            }
        }
        for (Placed array : wanted) {
            KeyedDefinition definition = array.isDefinedHere
                    ? ((Map<Long, KeyedDefinition>) requireNonNull(requireNonNull(records.get(Contents.DEFINITIONS))
                                    .state()))
                            .get(array.id.counter())
                    : madeBefore.get(array.id);
            arrays.add(array.id, requireNonNull(definition), null, array.ranges, true);
        }
        forks.setQueueingNone(false);
        services.directory().setStoppingNewChares(false);
    }

    private void read(
            String checkpoint,
            List<Part> parts,
            int[] records,
            BackgroundTask task,
            BiConsumer<Integer, SavedMember> into)
            throws IOException {
        Part.checkShared(Path.of(checkpoint));
        MemberCodec codec = codec();
        for (Part part : parts) {
            part.read(Path.of(checkpoint), records, codec, task, into);
        }
    }

    /** Reads the elements whose home is this node, after a {@link #reset} to the checkpoint's arrays. */
    void load(String checkpoint, List<Part> parts, BackgroundTask task) throws IOException {
        Map<Long, KeyedArray> byCounter = new HashMap<>();
        liveArrays().forEach(array -> byCounter.put(array.id.counter(), array));
        Map<Integer, KeyedArray> wanted = new TreeMap<>();
        for (Contents.Block block : contentsOf(checkpoint, parts, task).blocks()) {
            KeyedArray array = byCounter.get(block.array());
            if (array != null && array.home().overlaps(block.first(), block.last())) {
                wanted.put(block.record(), array);
            }
        }
        int[] records = wanted.keySet().stream().mapToInt(Integer::intValue).toArray();
        read(checkpoint, parts, records, task, (record, block) -> restore(requireNonNull(wanted.get(record)), block));
    }

    Contents contentsOf(String checkpoint, List<Part> parts, BackgroundTask task) throws IOException {
        return (Contents) requireNonNull(
                recordOf(checkpoint, parts, Contents.CONTENTS, task).state());
    }

    SavedMember recordOf(String checkpoint, List<Part> parts, int record, BackgroundTask task) throws IOException {
        Map<Integer, SavedMember> found = new HashMap<>();
        read(checkpoint, parts, new int[] {record}, task, found::put);
        if (found.isEmpty()) {
            throw new DamageException("its manifest lists no part for the main chare");
        }
        return requireNonNull(found.get(record));
    }

    private void restore(KeyedArray array, SavedMember block) {
        for (ElementState state : ElementBlocks.fromRecord(block)) {
            Key saved = state.key();
            if (state.object() != null && array.definition.isStored()) {
                throw new TempoException("it holds the elements of " + array.id + ", which this program stores");
            }
            if (array.home().contains(saved.position())) {
                Object key = KeyCodec.decode(saved.bytes(), node.classLoader());
                Key now = array.locate(key, KeyCodec.encode(key));
                if (now.compareTo(saved) != 0) {
                    throw new TempoException(
                            "the key of " + saved.addressIn(array.id) + " had the position " + saved.position()
                                    + (now.equals(saved)
                                            ? ", and now has " + now.position()
                                            : ", and its class has changed since"));
                }
                array.elements.put(state);
            }
        }
    }
}
