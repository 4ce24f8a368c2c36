package io.tempo.internal.coordinator;

import io.tempo.CheckpointException;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.Recipe;
import io.tempo.internal.checkpoint.CheckpointStore;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.checkpoint.Manifest;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.codec.ClassSchema;
import io.tempo.internal.recovery.ResentInputs;
import io.tempo.internal.shared.SharedCheckpoints;
import io.tempo.internal.steps.StepParticipant;
import io.tempo.internal.task.CheckpointErrors;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeTask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes and loads the checkpoints of one stepped array, from node 0. */
final class ArrayCheckpointer {
    private final LiveNodes nodes;
    private final SteppedArray array;
    private final CheckpointStore store;
    private final SharedCheckpoints shared;
    private final Manifest.Subject subject;

    /** The step of the checkpoint that the array last saved or loaded, or 0. */
    private long latestStep;

    /** The earliest step to which the array may still have to go back. */
    private long oldestStep;

    /**
     * The step of the newest checkpoint on disk. It is ahead of {@link #latestStep} until {@link #confirm} is called,
     * which for a group is when a cut includes the checkpoint.
     */
    private long writtenStep;

    private List<ResentInputs.Unread> unreadFromOutside = List.of();

    ArrayCheckpointer(LiveNodes nodes, SteppedArray array, CheckpointStore store, SharedCheckpoints shared) {
        Recipe<?, ?> recipe = array.program.recipe();
        this.nodes = nodes;
        this.array = array;
        this.store = store;
        this.shared = shared;
        this.subject =
                new Manifest.Subject(recipe.program(), array.id().name(), recipe.inputs(), array.initialRef.size());
    }

    long latestStep() {
        return latestStep;
    }

    long oldestStep() {
        return oldestStep;
    }

    long writtenStep() {
        return writtenStep;
    }

    /** Returns the loaded members' unread messages from outside the array, and forgets them. */
    List<ResentInputs.Unread> takeUnreadFromOutside() {
        List<ResentInputs.Unread> unread = unreadFromOutside;
        unreadFromOutside = List.of();
        return unread;
    }

    /** Has the nodes load the newest undamaged checkpoint. If none was ever saved, the array starts at step 0. */
    void loadNewest() throws IOException {
        List<Path> checkpoints = store.newestFirst();
        for (Path checkpoint : checkpoints) {
            try {
                load(checkpoint, false);
                return;
            } catch (DamageException e) {
                CheckpointErrors.warnOfDamage(nodes.task.node.log(), checkpoint, e);
            }
        }
        if (!checkpoints.isEmpty()) {
            throw CheckpointErrors.allDamaged(store.folder);
        }
        load(0);
    }

    /** Has the nodes load the checkpoint that a cut names. */
    void load(long step) {
        latestStep = 0;
        writtenStep = 0;
        Path checkpoint = CheckpointStore.checkpointAt(store.folder, step);
        try {
            if (step > 0) {
                // A rollback can find another member count in a cut only if the array joined that cut after its resize.
                load(checkpoint, !array.readiness.hasFired());
            }
        } catch (DamageException e) {
            throw CheckpointErrors.refusal(checkpoint, "it is damaged: " + e.getMessage());
        }
    }

    private void load(Path checkpoint, boolean resumesFromCut) throws DamageException {
        try {
            Manifest manifest = Manifest.read(checkpoint);
            Optional<String> incompatibility =
                    manifest.incompatibility(subject, array.program.recipe().count(), nodes.task.node.classLoader());
            if (incompatibility.isPresent()) {
                throw new TempoException(incompatibility.get());
            }
            String path = checkpoint.toString();
            List<Part> parts = manifest.parts().stream()
                    .filter(part -> part.writerOfSharedValues().isEmpty())
                    .toList();
            CollectionRef where = array.where;
            int savedMembers = manifest.subject().members();
            boolean resizes = savedMembers != subject.members();
            if (resizes) {
                checkResizable(path, parts, savedMembers, resumesFromCut);
            }
            shared.restore(checkpoint, manifest.parts(), nodes.task, nodes::checkNoLoss);
            if (resizes) {
                nodes.run(array.id(), (participant, task) -> participant.loadResized(path, parts, where));
                nodes.task
                        .node
                        .log()
                        .info("resizing " + array + " from " + savedMembers + " to " + subject.members() + " members");
            } else {
                unreadFromOutside = nodes.ask(
                        array.id(),
                        (participant, task) -> participant.load(path, parts, where, task),
                        NodeTask.Combiner.concatenation());
            }
            latestStep = manifest.step();
            writtenStep = latestStep;
        } catch (DamageException | PeerFailedException passedOn) {
            throw passedOn;
        } catch (IOException | TempoException e) {
            throw CheckpointErrors.refusal(checkpoint, ErrorText.describe(e));
        }
    }

    /**
     * Throws unless the array can resume from a checkpoint of another member count. Damage must show now, while an older
     * checkpoint can still be tried, and not when a member asks for a state. So each live node checks a share of the parts.
     */
    private void checkResizable(String checkpoint, List<Part> parts, int savedMembers, boolean resumesFromCut)
            throws IOException {
        String counts = "it has " + savedMembers + " members, and this array has " + subject.members() + ". ";
        String sameCount = "Resume with " + savedMembers + " members";
        if (resumesFromCut) {
            throw new TempoException(counts + "Even Steps.resizedBy cannot change the count of an array that was saved"
                    + " together with others, since their states and messages refer to its old members. " + sameCount);
        }
        if (array.program.resize() == null) {
            throw new TempoException(counts + sameCount + ", or tell Steps.resizedBy how to divide the saved states");
        }
        int[] liveNodes = nodes.living();
        Optional<String> unread = nodes.ask(
                array.id(),
                (participant, task) -> {
                    int rank = Arrays.binarySearch(liveNodes, task.node.index());
                    List<Part> share = IntStream.iterate(rank, at -> at < parts.size(), at -> at + liveNodes.length)
                            .mapToObj(parts::get)
                            .toList();
                    return participant.describeUnread(checkpoint, share, task);
                },
                (first, second) -> first.or(() -> second));
        if (unread.isPresent()) {
            throw new TempoException(counts + "The count cannot change while a message is unread, and " + unread.get()
                    + ". " + sameCount);
        }
    }

    /** Writes a checkpoint at the array's step. The members are paused, and the input logs are closed. */
    void write() {
        long step = array.step;
        long oldest = oldestStep;
        NodeContext node = nodes.task.node;
        long beganNanos = node.scheduler().nowNanos();
        try {
            Path draft = store.newDraft();
            String path = draft.toString();
            StepParticipant.Saved saved = nodes.ask(
                    array.id(),
                    (participant, task) -> {
                        participant.noteCheckpoint(step, oldest);
                        return participant.save(path, task);
                    },
                    StepParticipant.Saved::plus);
            saved.unsavedByNode().forEach((host, chare) -> array.guard.noteUnsaved(step, host, chare));
            SharedCheckpoints.Saved values = shared.save(draft, false, saved.handles(), nodes.task, nodes::checkNoLoss);
            List<Part> parts = partsIn(draft, saved.digest());
            parts.addAll(values.parts());
            List<ClassSchema> schemas = Stream.concat(saved.schemas().stream(), values.schemas().stream())
                    .distinct()
                    .toList();
            store.commit(draft, new Manifest(subject, step, parts, schemas));
            node.jobEvents()
                    .checkpointSaved(
                            array.id(),
                            step,
                            parts.stream().mapToLong(Part::bytes).sum(),
                            beganNanos);
            shared.onSaved(array.id(), step);
            writtenStep = step;
            array.lateMessages.clear();
        } catch (IOException e) {
            cleanUp(store::discardDrafts);
            throw new CheckpointException("The checkpoint at step " + step + " cannot be saved in " + store.folder
                    + ": " + ErrorText.describe(e) + "."
                    + (latestStep == 0 ? "" : " The one at step " + latestStep + " is intact."));
        }
    }

    /**
     * Lists the parts that the nodes have written. This reads the folder, so that no worker need pass on a list that
     * grows with the job. The digest shows that node 0 finds there what the others wrote.
     */
    private List<Part> partsIn(Path draft, long digest) throws IOException {
        RankMap ranks = array.where.rankMap();
        List<Part> parts = new ArrayList<>();
        for (int rank = 0; rank < ranks.ranks(); rank++) {
            parts.add(Part.find(draft, ranks.head(rank), ranks.count(rank), nodes.task));
        }
        if (parts.stream().mapToLong(Part::digest).sum() != digest) {
            throw new IOException("node 0 does not find in " + draft
                    + " what the nodes have written. All nodes must share that folder");
        }
        return parts;
    }

    /** Makes the written checkpoint the latest, and deletes all others except the one before it. */
    void confirm() {
        if (writtenStep > latestStep) {
            Path before = latestStep == 0 ? null : CheckpointStore.checkpointAt(store.folder, latestStep);
            cleanUp(() -> store.keepOnly(CheckpointStore.checkpointAt(store.folder, writtenStep), before));
            oldestStep = latestStep;
            latestStep = writtenStep;
            array.guard.forgetBefore(oldestStep);
            shared.forgetBefore(array.id(), oldestStep);
        }
    }

    /** Has the nodes forget what only the deleted checkpoints needed. The input logs are still closed. */
    void trimLogs() throws IOException {
        long step = latestStep;
        long oldest = oldestStep;
        nodes.run(array.id(), (participant, task) -> participant.noteCheckpoint(step, oldest));
    }

    private void cleanUp(CheckpointErrors.Cleanup cleanup) {
        CheckpointErrors.cleanUp(nodes.task.node.log(), store.folder, cleanup);
    }
}
