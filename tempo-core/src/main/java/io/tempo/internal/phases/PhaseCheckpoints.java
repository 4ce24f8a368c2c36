package io.tempo.internal.phases;

import static java.util.Objects.requireNonNull;

import io.tempo.CheckpointException;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.balance.RangeBalancer;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.checkpoint.CheckpointStore;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.checkpoint.Disk;
import io.tempo.internal.checkpoint.Manifest;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.keyed.KeyedArray;
import io.tempo.internal.keyed.KeyedArrays;
import io.tempo.internal.keyed.KeyedDefinition;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.CheckpointErrors;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeTasks;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes and loads the checkpoints of one run of phases. Only the main chare's thread uses it, inside a background task. */
final class PhaseCheckpoints implements Closeable {
    /** Stands in a manifest where a stepped array has its name. */
    private static final String SUBJECT = "(phases)";

    private final KeyedArrays arrays;
    private final PhaseParticipant here;
    private final PhaseSharedValues shared;
    private final NodeContext node;
    private final Path folder;
    private final Manifest.Subject subject;
    private final long count;
    private final Map<String, Integer> madeByNameBefore;
    private @Nullable CheckpointStore store;

    /** The checkpoint that was last saved or loaded. */
    private @Nullable Path latest;

    /** The main chare as a checkpoint has it, after {@code phase} phases. */
    record Restored(long phase, SavedMember main) {}

    PhaseCheckpoints(PhaseServices services, Path folder, PhaseProgram<?> program) {
        this.arrays = services.arrays();
        this.here = services.participant();
        this.shared = new PhaseSharedValues(services.shared(), arrays.services.membership());
        this.node = arrays.services.node();
        this.folder = folder.toAbsolutePath().normalize();
        this.subject = new Manifest.Subject(program.name(), SUBJECT, program.inputs(), 1);
        this.count = program.count();
        this.madeByNameBefore = arrays.madeByName();
    }

    void open(Disk disk) {
        shared.begin();
        store = CheckpointErrors.open(folder, disk, node.log());
    }

    @Override
    public void close() throws IOException {
        if (store != null) {
            store.close();
        }
    }

    /** Returns the exception for a checkpoint that cannot be saved. */
    CheckpointException cannotSave(long phase, String reason) {
        return new CheckpointException("The checkpoint at phase " + phase + " cannot be saved in " + folder + ": "
                + reason + "." + (latest == null ? "" : " The one before it is intact."));
    }

    /** Writes a checkpoint. The arrays are held and idle on all nodes. */
    void save(long phase, SavedMember main, NodeTasks.On<PhaseParticipant> nodes, BackgroundTask task) {
        CheckpointStore open = requireNonNull(store);
        long beganNanos = node.scheduler().nowNanos();
        try {
            Path draft = open.newDraft();
            String path = draft.toString();
            int recordsPerNode = Integer.MAX_VALUE / (node.count() + 1);
            PhaseParticipant.Saved elements = nodes.ask(
                    (participant, there) -> participant.save(path, (there.node.index() + 1) * recordsPerNode, there),
                    PhaseParticipant.Saved::plus);
            PhaseParticipant.Saved all =
                    writeMain(draft, main, elements.blocks(), task).plus(elements);
            all = all.plus(shared.save(draft, all.handles(), nodes.nodes, task));
            Path saved = open.commit(draft, new Manifest(subject, phase, all.parts(), all.schemas()));
            node.jobEvents()
                    .checkpointSaved(
                            null,
                            phase,
                            all.parts().stream().mapToLong(Part::bytes).sum(),
                            beganNanos);
            shared.onSaved();
            node.log().info("checkpoint saved at phase " + phase);
            Path before = latest;
            latest = saved;
            CheckpointErrors.cleanUp(node.log(), folder, () -> open.keepOnly(saved, before));
        } catch (PeerFailedException jobFailed) {
            throw jobFailed;
        } catch (IOException | TempoException e) {
            CheckpointErrors.cleanUp(node.log(), folder, open::discardDrafts);
            throw cannotSave(phase, ErrorText.describe(e));
        }
    }

    private PhaseParticipant.Saved writeMain(Path draft, SavedMember main, List<Contents.Block> blocks, Disk disk)
            throws IOException {
        List<Contents.SavedArray> saved = new ArrayList<>();
        Map<Long, KeyedDefinition> definitions = new TreeMap<>();
        for (KeyedArray array : here.liveArrays()) {
            boolean isDefinedHere = !here.madeBefore().containsKey(array.id);
            saved.add(describe(array.id, array.definition, isDefinedHere));
            if (isDefinedHere) {
                definitions.put(array.id.counter(), array.definition);
            }
        }
        List<SavedMember> records = List.of(
                main,
                new SavedMember(new Contents(saved, blocks, arrays.madeByName()), 0, List.of()),
                new SavedMember(definitions, 0, List.of()));
        int[] numbers = {Contents.STATE, Contents.CONTENTS, Contents.DEFINITIONS};
        MemberCodec codec = here.codec();
        return PhaseParticipant.Saved.of(Part.write(draft, numbers, records::get, codec, disk), List.of(), codec);
    }

    private static Contents.SavedArray describe(Id id, KeyedDefinition definition, boolean isDefinedHere) {
        return new Contents.SavedArray(
                id.counter(), id.name(), definition.type().getName(), definition.locator() == null, isDefinedHere);
    }

    List<Path> newestFirst() {
        try {
            return requireNonNull(store).newestFirst();
        } catch (IOException e) {
            throw CheckpointErrors.refusal(folder, ErrorText.describe(e));
        }
    }

    /**
     * Has the nodes load the newest undamaged checkpoint, and leaves their arrays held. Returns null, and changes nothing,
     * if none was ever saved.
     */
    @Nullable
    Restored loadNewest(NodeTasks.On<PhaseParticipant> nodes, BackgroundTask task) {
        List<Path> checkpoints = newestFirst();
        for (Path checkpoint : checkpoints) {
            try {
                Restored restored = load(checkpoint, nodes, task);
                latest = checkpoint;
                return restored;
            } catch (DamageException e) {
                CheckpointErrors.warnOfDamage(node.log(), checkpoint, e);
            } catch (PeerFailedException jobFailed) {
                throw jobFailed;
            } catch (IOException | TempoException e) {
                throw CheckpointErrors.refusal(checkpoint, ErrorText.describe(e));
            }
        }
        if (!checkpoints.isEmpty()) {
            throw CheckpointErrors.allDamaged(folder);
        }
        return null;
    }

    private Restored load(Path checkpoint, NodeTasks.On<PhaseParticipant> nodes, BackgroundTask task)
            throws IOException {
        Manifest manifest = Manifest.read(checkpoint);
        Optional<String> incompatibility = manifest.incompatibility(subject, Long.MAX_VALUE, node.classLoader());
        if (incompatibility.isPresent() || manifest.step() > count) {
            throw new TempoException(incompatibility.orElse(
                    "it is at phase " + manifest.step() + ", and this run ends at phase " + count));
        }
        String path = checkpoint.toString();
        List<Part> parts = manifest.parts().stream()
                .filter(part -> part.writerOfSharedValues().isEmpty())
                .toList();
        Contents contents = here.contentsOf(path, parts, task);
        checkMadeBefore(contents);
        shared.restore(checkpoint, manifest.parts(), nodes.nodes, task);
        SavedMember main = here.recordOf(path, parts, Contents.STATE, task);
        reset(contents, path, parts, nodes);
        nodes.run((participant, there) -> participant.load(path, parts, there));
        return new Restored(manifest.step(), main);
    }

    /** Throws unless the program has made the same arrays before its phases as the one that saved the checkpoint. */
    private void checkMadeBefore(Contents contents) {
        for (Contents.SavedArray saved : contents.arrays()) {
            KeyedDefinition now = here.madeBefore().get(saved.idIn(node.job()));
            if (saved.isDefinedHere() != (now == null)) {
                throw new TempoException("its keyed array " + saved.name() + " was made "
                        + (saved.isDefinedHere()
                                ? "inside the phases, and this program makes one"
                                : "before the phases, and this program makes none")
                        + " of that name before them");
            }
            if (now != null && !saved.equals(describe(saved.idIn(node.job()), now, false))) {
                throw new TempoException("its keyed array " + saved.name() + " has the interface " + saved.type()
                        + " and " + (saved.isHashed() ? "no" : "a") + " locator, and this program's differs");
            }
        }
        madeByNameBefore.forEach((name, made) -> {
            if (made > contents.madeByName().getOrDefault(name, 0)) {
                throw new TempoException("this program has made a keyed array " + name + " that the checkpoint lacks");
            }
        });
    }

    /** Goes back to when the phases began, given that the arrays were empty then. They stay held. */
    void resetToStart(NodeTasks.On<PhaseParticipant> nodes, BackgroundTask task) throws IOException {
        shared.keepOnly(Set.of(), task);
        List<Contents.SavedArray> empty = here.madeBefore().entrySet().stream()
                .map(array -> describe(array.getKey(), array.getValue(), false))
                .sorted(Comparator.comparingLong(Contents.SavedArray::counter))
                .toList();
        reset(new Contents(empty, List.of(), madeByNameBefore), "", List.of(), nodes);
    }

    private void reset(Contents contents, String checkpoint, List<Part> parts, NodeTasks.On<PhaseParticipant> nodes)
            throws IOException {
        List<PhaseParticipant.Placed> placed = contents.arrays().stream()
                .map(array -> new PhaseParticipant.Placed(
                        array.idIn(node.job()), array.isDefinedHere(), place(array, contents, nodes.nodes)))
                .toList();
        nodes.run((participant, there) -> participant.reset(placed, checkpoint, parts, there));
        arrays.setMadeByName(contents.madeByName());
    }

    /** Gives each node about as many elements, until the balancer has measured their loads again. */
    private KeyRanges place(Contents.SavedArray array, Contents contents, int[] liveNodes) {
        List<RangeBalancer.Stretch> blocks = contents.blocks().stream()
                .filter(block -> block.array() == array.counter())
                .map(block -> new RangeBalancer.Stretch(block.last(), block.elements()))
                .toList();
        if (array.isHashed() || blocks.isEmpty()) {
            return KeyRanges.even(liveNodes, array.isHashed());
        }
        int[] shares = new int[node.count()];
        Arrays.stream(liveNodes).forEach(live -> shares[live] = 1);
        return RangeBalancer.split(blocks, shares);
    }
}
