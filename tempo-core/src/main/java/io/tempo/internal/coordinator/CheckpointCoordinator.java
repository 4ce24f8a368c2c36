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
import io.tempo.internal.steps.Causes;
import io.tempo.internal.steps.StepParticipants;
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

/** Saves and loads stepped arrays from node 0: each alone, or as one {@link Cut} with those that it sends to. */
final class CheckpointCoordinator {
    /*
     * An array that the cut file names goes on only from the checkpoint named there. So the file names the arrays before
     * their checkpoints are written, and the new cut only afterwards: a crash in between leaves the old cut in force.
     */

    private final NodeContext node;
    private final PhaseRunner phases;
    private final ArrayGroups groups;
    private final StepParticipants participants;
    private final Path directory;

    /** By the array's number. The first is the job's own folder, which stays locked until the job closes. */
    private final Map<Long, CheckpointStore> stores = new ConcurrentHashMap<>();

    private List<List<Cut>> cutsOnDisk = List.of();
    private volatile boolean isClosed;

    CheckpointCoordinator(PhaseRunner phases, ArrayGroups groups, StepParticipants participants, Path directory) {
        this.participants = participants;
        this.node = phases.task.node;
        this.phases = phases;
        this.groups = groups;
        this.directory = directory.toAbsolutePath().normalize();
    }

    /** The job's first stepped array has the folder itself, and each later one a folder inside it. */
    private Path folderOf(long number) {
        return number == 1 ? directory : directory.resolve("array-" + number);
    }

    private CheckpointStore lock(long number) {
        try {
            CheckpointStore store = new CheckpointStore(folderOf(number), phases.task);
            stores.put(number, store);
            if (isClosed) {
                store.close();
            }
            return store;
        } catch (IOException e) {
            throw new CheckpointException("Checkpoints cannot be kept in " + folderOf(number)
                    + " (tempo.checkpoint.directory): " + Causes.describe(e) + ".");
        }
    }

    private void open(SteppedArray array) {
        if (!stores.containsKey(1L)) {
            lock(1);
            try {
                cutsOnDisk = CutFile.read(directory);
            } catch (IOException e) {
                unlock(1);
                throw CheckpointHistory.refusal(directory, Causes.describe(e));
            }
            groups.restore(cutsOnDisk);
        }
        array.checkpoints = new CheckpointHistory(
                phases, array, array.number() == 1 ? requireNonNull(stores.get(1L)) : lock(array.number()));
    }

    void retire(SteppedArray array) {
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
            // Closing it is all.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Has the nodes load an array's members, sets its step and mode, and returns what it must be sent again. */
    List<EncodedMessage> load(SteppedArray array) throws IOException {
        if (array.checkpoints == null) {
            open(array);
        }
        ArrayGroup group = groups.groupOf(array);
        verify(group, array);
        Cut.Entry entry = group.newestEntryOf(array.number());
        Cut.End end = entry == null ? null : entry.end();
        if (end != null && end.count() != array.program.recipe().count()) {
            throw CheckpointHistory.refusal(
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
        array.mode = end != null
                ? ArrayBoundary.Mode.ISOLATED
                : array.step > 0 ? ArrayBoundary.Mode.RESUMED : ArrayBoundary.Mode.STEPPING;
        return end == null ? List.of() : decode(array, end.messages());
    }

    /** The arrays of a cut are loaded one by one, and the first may run before the last is made. So check all first. */
    private void verify(ArrayGroup group, SteppedArray loading) {
        while (!group.isVerified && !group.cuts.isEmpty()) {
            group.isVerified = isWhole(group.cuts.getFirst(), loading);
            if (!group.isVerified) {
                // An array that has ended for good cannot go back to the cut before.
                if (group.cuts.size() == 1 || group.numbers.stream().anyMatch(groups::isRetired)) {
                    throw CheckpointHistory.allDamaged(directory);
                }
                group.cuts.removeFirst();
            }
        }
    }

    private boolean isWhole(Cut cut, SteppedArray loading) {
        for (Map.Entry<Long, Cut.Entry> array : cut.arrays().entrySet()) {
            Path checkpoint = CheckpointStore.checkpointAt(
                    folderOf(array.getKey()), array.getValue().step());
            try {
                if (array.getValue().step() > 0 && !groups.isRetired(array.getKey())) {
                    verifyParts(checkpoint, loading);
                }
            } catch (DamageException e) {
                CheckpointHistory.warnOfDamage(node.log(), checkpoint, e);
                return false;
            } catch (PeerFailedException jobFailed) {
                throw jobFailed;
            } catch (IOException | TempoException e) {
                throw CheckpointHistory.refusal(checkpoint, Causes.describe(e));
            }
        }
        return true;
    }

    /** The nodes share the reading. */
    private void verifyParts(Path checkpoint, SteppedArray loading) throws IOException {
        List<Part> parts = Manifest.read(checkpoint).parts();
        String path = checkpoint.toString();
        int[] living = phases.living();
        phases.run(loading.id(), (participant, task) -> {
            for (int at = Arrays.binarySearch(living, task.node.index()); at < parts.size(); at += living.length) {
                parts.get(at).verify(Path.of(path), task);
            }
        });
    }

    /**
     * Saves a group whose running arrays are all paused, and whose input logs are closed. Returns false instead if an
     * array that is not made yet has messages waiting for it, which no checkpoint would hold.
     */
    boolean save(ArrayGroup group, List<SteppedArray> paused) throws IOException {
        if (group.numbers.size() == 1) {
            CheckpointHistory checkpoints = paused.getFirst().checkpoints();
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
                    && phases.ask(
                                    SteppedArray.idOf(node.job(), number, ""),
                                    (participant, task) -> participant.boundary.log.holdsMessagesOfOtherArrays())
                            .contains(true)) {
                return true;
            }
        }
        return false;
    }

    /** Names each of the group's arrays in the cut file, with the checkpoint that it would go back to now. */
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
                CutFile.write(directory, cuts, phases.task);
                cutsOnDisk = cuts;
            }
        } catch (IOException e) {
            throw new CheckpointException("The list of checkpoints cannot be saved in " + directory + ": "
                    + Causes.describe(e) + ". Earlier checkpoints are intact.");
        }
    }

    private List<byte[]> encode(SteppedArray array, List<EncodedMessage> messages) throws IOException {
        MemberCodec codec = participants.of(array.id()).codec();
        List<byte[]> records = new ArrayList<>();
        for (EncodedMessage message : messages) {
            ByteArrayOutputStream record = new ByteArrayOutputStream();
            SavedMember.SavedMessage unread = new SavedMember.SavedMessage(
                    message.context(),
                    message.source(),
                    message.tag(),
                    node.codec().decode(message.value()));
            codec.write(new SavedMember(message.target(), 0, List.of(unread)), record);
            records.add(record.toByteArray());
        }
        return records;
    }

    private List<EncodedMessage> decode(SteppedArray array, List<byte[]> records) throws IOException {
        MemberCodec codec = participants.of(array.id()).codec();
        List<EncodedMessage> messages = new ArrayList<>();
        for (byte[] record : records) {
            SavedMember saved = codec.read(new ByteArrayInputStream(record));
            SavedMember.SavedMessage unread = saved.unread().getFirst();
            messages.add(new EncodedMessage(
                    (ChareRef) unread.source(),
                    (Ref) requireNonNull(saved.state()),
                    unread.context(),
                    unread.tag(),
                    node.codec().encode(unread.value())));
        }
        return messages;
    }
}
