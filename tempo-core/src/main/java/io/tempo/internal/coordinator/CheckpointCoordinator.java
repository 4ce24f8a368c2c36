package io.tempo.internal.coordinator;

import static java.util.Objects.requireNonNull;

import io.tempo.CheckpointException;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.checkpoint.CheckpointStore;
import io.tempo.internal.checkpoint.Cut;
import io.tempo.internal.checkpoint.CutFile;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.checkpoint.Manifest;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.messaging.EncodedMessage;
import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.shared.SharedCheckpoints;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.task.CheckpointErrors;
import io.tempo.internal.task.ErrorText;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Saves and loads stepped arrays from node 0. An array is saved alone, or in one {@link Cut} with its group. */
final class CheckpointCoordinator {
    /*
     * An array that is listed in the cut file resumes only from the checkpoint listed there. So saving has three
     * stages: list the arrays with their old checkpoints, write the new checkpoints, and then list the new cut. A crash
     * in between leaves the old cut in force.
     */

    private final NodeContext node;
    private final LiveNodes nodes;
    private final ArrayGroups groups;
    private final StepParticipants participants;
    private final SharedCheckpoints shared;
    private final Path directory;

    /** By the array's number. Store 1 is the job's own folder, which stays locked until the job closes. */
    private final Map<Long, CheckpointStore> stores = new ConcurrentHashMap<>();

    private @Nullable CheckpointStore jobStore;
    private List<List<Cut>> cutsOnDisk = List.of();
    private volatile boolean isClosed;

    CheckpointCoordinator(
            LiveNodes nodes,
            ArrayGroups groups,
            StepParticipants participants,
            SharedCheckpoints shared,
            Path directory) {
        this.shared = shared;
        this.participants = participants;
        this.node = nodes.task.node;
        this.nodes = nodes;
        this.groups = groups;
        this.directory = directory.toAbsolutePath().normalize();
    }

    /** The job's first stepped array uses the checkpoint folder itself, and each later array a folder inside it. */
    private Path folderOf(long number) {
        return number == 1 ? directory : directory.resolve("array-" + number);
    }

    private CheckpointStore lock(long number) {
        CheckpointStore store = CheckpointErrors.open(folderOf(number), nodes.task, node.log());
        stores.put(number, store);
        if (isClosed) {
            unlock(number);
        }
        return store;
    }

    private void open(SteppedArray array) {
        if (!stores.containsKey(1L)) {
            jobStore = lock(1);
            try {
                cutsOnDisk = CutFile.read(directory);
            } catch (IOException e) {
                unlock(1);
                throw CheckpointErrors.refusal(directory, ErrorText.describe(e));
            }
            groups.restore(cutsOnDisk);
        }
        array.checkpoints = new ArrayCheckpointer(
                nodes, array, array.number() == 1 ? requireNonNull(jobStore) : lock(array.number()), shared);
    }

    void retire(SteppedArray array) {
        shared.onRetired(array.id());
        if (array.number() > 1) {
            unlock(array.number());
        }
    }

    /** Lets another job use the folders. Any thread may call it. */
    void close() {
        isClosed = true;
        stores.keySet().forEach(this::unlock);
    }

    private void unlock(long number) {
        try (CheckpointStore store = stores.remove(number)) {
            // The try statement closes the store, which releases its lock.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Has the nodes load an array's members, and sets its step and mode. Returns the late messages that were saved for
     * the array, which must be delivered again.
     */
    List<EncodedMessage> load(SteppedArray array) throws IOException {
        if (array.checkpoints == null) {
            open(array);
        }
        ArrayGroup group = groups.groupOf(array);
        verify(group, array);
        Cut.Entry entry = group.newestEntryOf(array.number());
        Cut.End end = entry == null ? null : entry.end();
        if (end != null && end.count() != array.program.recipe().count()) {
            throw CheckpointErrors.refusal(
                    directory,
                    array + " had ended there with a count of " + end.count()
                            + " steps, and other stepped arrays have gone on from its end, so its count cannot change");
        }
        if (entry == null) {
            array.checkpoints().loadNewest();
        } else {
            array.checkpoints().load(entry.step());
        }
        array.step = array.checkpoints().latestStep();
        shared.onLoaded(array.id(), array.step);
        array.mode = end != null
                ? ArrayBoundary.Mode.ISOLATED
                : array.step > 0 ? ArrayBoundary.Mode.RESUMED : ArrayBoundary.Mode.STEPPING;
        return end == null ? List.of() : decode(array, end.messages());
    }

    /**
     * Checks every checkpoint of the group's newest cut, and falls back to the cut before if one is damaged. This must
     * come before any array is loaded, because the first array may run before the last is even made.
     */
    private void verify(ArrayGroup group, SteppedArray loading) {
        while (!group.isVerified && !group.cuts.isEmpty()) {
            group.isVerified = isUndamaged(group.cuts.getFirst(), loading);
            if (!group.isVerified) {
                // A retired array cannot go back to the cut before.
                if (group.cuts.size() == 1 || group.numbers.stream().anyMatch(groups::isRetired)) {
                    throw CheckpointErrors.allDamaged(directory);
                }
                group.cuts.removeFirst();
            }
        }
    }

    private boolean isUndamaged(Cut cut, SteppedArray loading) {
        for (Map.Entry<Long, Cut.Entry> array : cut.arrays().entrySet()) {
            Path checkpoint = CheckpointStore.checkpointAt(
                    folderOf(array.getKey()), array.getValue().step());
            try {
                if (array.getValue().step() > 0 && !groups.isRetired(array.getKey())) {
                    verifyParts(checkpoint, loading);
                }
            } catch (DamageException e) {
                CheckpointErrors.warnOfDamage(node.log(), checkpoint, e);
                return false;
            } catch (PeerFailedException jobFailed) {
                throw jobFailed;
            } catch (IOException | TempoException e) {
                throw CheckpointErrors.refusal(checkpoint, ErrorText.describe(e));
            }
        }
        return true;
    }

    /** Checks the parts of a checkpoint for damage. Each live node reads a share of them. */
    private void verifyParts(Path checkpoint, SteppedArray loading) throws IOException {
        List<Part> parts = Manifest.read(checkpoint).parts();
        String path = checkpoint.toString();
        int[] liveNodes = nodes.living();
        nodes.run(loading.id(), (participant, task) -> {
            for (int at = Arrays.binarySearch(liveNodes, task.node.index());
                    at < parts.size();
                    at += liveNodes.length) {
                parts.get(at).verify(Path.of(path), task);
            }
        });
    }

    /**
     * Saves a group whose running arrays are all paused, with their input logs closed. Returns false, and saves
     * nothing, if messages are waiting for an array that is not made yet, since the checkpoint would miss them.
     */
    boolean save(ArrayGroup group, List<SteppedArray> paused) throws IOException {
        if (group.numbers.size() == 1) {
            ArrayCheckpointer checkpoints = paused.getFirst().checkpoints();
            checkpoints.write();
            node.log().info("checkpoint saved at step " + checkpoints.writtenStep());
            checkpoints.confirm();
            return true;
        }
        if (hasMessagesForUnmade(group)) {
            return false;
        }
        addToCutFile(group);
        paused.forEach(array -> array.checkpoints().write());
        Cut before = group.cuts.getFirst();
        SortedMap<Long, Cut.Entry> entries = new TreeMap<>(before.arrays());
        for (SteppedArray array : groups.arraysOf(group)) {
            if (array.mode != ArrayBoundary.Mode.ISOLATED) {
                Cut.End end = array.hasEnded() && array.hasLateMessages
                        ? new Cut.End(array.program.recipe().count(), encode(array, array.lateMessages))
                        : null;
                entries.put(array.number(), new Cut.Entry(array.checkpoints().writtenStep(), end));
            }
        }
        List<Cut> old = List.copyOf(group.cuts);
        group.cuts.clear();
        group.cuts.addAll(before.hasCheckpoints() ? List.of(new Cut(entries), before) : List.of(new Cut(entries)));
        try {
            writeCuts();
        } catch (CheckpointException e) {
            group.cuts.clear();
            group.cuts.addAll(old);
            throw e;
        }
        node.log()
                .info(paused.stream()
                        .map(array -> "step " + array.step + " of " + array)
                        .collect(Collectors.joining(" and ", "checkpoint saved at ", "")));
        groups.arraysOf(group).forEach(array -> array.checkpoints().confirm());
        return true;
    }

    /** Writes the checkpoint of an array that has taken its last step, for the cuts that the others will save later. */
    void writeLast(SteppedArray array) {
        addToCutFile(groups.groupOf(array));
        array.checkpoints().write();
    }

    /** Tells whether a group's arrays have sent to one that the main chare has not made yet in this job. */
    boolean hasMessagesForUnmade(ArrayGroup group) throws IOException {
        for (long number : group.numbers) {
            Cut.Entry entry = group.newestEntryOf(number);
            if (!groups.isMade(number)
                    && (entry == null || entry.end() == null)
                    && nodes.ask(
                            SteppedArray.idOf(node.job(), number, ""),
                            (participant, task) -> participant.boundary.log.holdsMessagesOfOtherArrays(),
                            Boolean::logicalOr)) {
                return true;
            }
        }
        return false;
    }

    /** Lists each of the group's arrays in the cut file, with the checkpoint that it would go back to now. */
    private void addToCutFile(ArrayGroup group) {
        List<SteppedArray> joining = groups.arraysOf(group).stream()
                .filter(array -> array.checkpoints != null && group.newestEntryOf(array.number()) == null)
                .toList();
        if (!joining.isEmpty()) {
            SortedMap<Long, Cut.Entry> entries = new TreeMap<>();
            group.cuts.stream().limit(1).forEach(cut -> entries.putAll(cut.arrays()));
            joining.forEach(array -> entries.put(
                    array.number(), new Cut.Entry(array.checkpoints().latestStep(), null)));
            group.isVerified |= group.cuts.isEmpty();
            group.cuts.clear();
            group.cuts.add(new Cut(entries));
        }
        writeCuts();
    }

    private void writeCuts() {
        List<List<Cut>> cuts = groups.cuts();
        try {
            if (!cuts.equals(cutsOnDisk)) {
                requireNonNull(jobStore).writeCuts(cuts);
                cutsOnDisk = cuts;
            }
        } catch (IOException e) {
            throw new CheckpointException("The list of checkpoints cannot be saved in " + directory + ": "
                    + ErrorText.describe(e) + ". Earlier checkpoints are intact.");
        }
    }

    private List<byte[]> encode(SteppedArray array, List<EncodedMessage> messages) throws IOException {
        MemberCodec codec = participants.of(array.id()).codec();
        List<byte[]> records = new ArrayList<>();
        for (EncodedMessage message : messages) {
            ByteArrayOutputStream record = new ByteArrayOutputStream();
            SavedMember.SavedMessage savedMessage = new SavedMember.SavedMessage(
                    message.context(),
                    message.source(),
                    message.tag(),
                    node.codec().decode(message.value()));
            codec.write(new SavedMember(message.target(), 0, List.of(savedMessage)), record);
            records.add(record.toByteArray());
        }
        return records;
    }

    private List<EncodedMessage> decode(SteppedArray array, List<byte[]> records) throws IOException {
        MemberCodec codec = participants.of(array.id()).codec();
        List<EncodedMessage> messages = new ArrayList<>();
        for (byte[] record : records) {
            SavedMember saved = codec.read(new ByteArrayInputStream(record));
            SavedMember.SavedMessage savedMessage = saved.unread().getFirst();
            messages.add(new EncodedMessage(
                    (ChareRef) savedMessage.source(),
                    (Ref) requireNonNull(saved.state()),
                    savedMessage.context(),
                    savedMessage.tag(),
                    node.codec().encode(savedMessage.value())));
        }
        return messages;
    }
}
