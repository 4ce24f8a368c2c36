package io.tempo.internal.phases;

import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.shared.SharedCheckpoints;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.NodeLostException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Decides which shared values a checkpoint of phases holds, and which ones outlast a rollback. */
final class PhaseSharedValues {
    private final SharedCheckpoints values;
    private final Membership membership;

    /** The values that this job shared before the phases, until it has saved a checkpoint. The phases' code may hold them. */
    private List<SharedRef> unsaved = List.of();

    PhaseSharedValues(SharedCheckpoints values, Membership membership) {
        this.values = values;
        this.membership = membership;
    }

    void begin() {
        unsaved = values.live();
    }

    /**
     * Saves the values that this job has shared, and those that the checkpoint has handles on. It leaves out the other
     * values of earlier jobs: nothing can reach them, and every resume would add more.
     */
    PhaseParticipant.Saved save(Path draft, List<SharedRef> handles, int[] nodes, BackgroundTask task)
            throws IOException {
        List<SharedRef> wanted = Stream.concat(
                        values.live().stream().filter(value -> value.firstJob == value.job), handles.stream())
                .toList();
        SharedCheckpoints.Saved saved = values.save(draft, true, wanted, task, () -> checkAlive(nodes));
        return new PhaseParticipant.Saved(saved.parts(), saved.schemas(), List.of(), List.of());
    }

    void onSaved() {
        unsaved = List.of();
    }

    void restore(Path checkpoint, List<Part> parts, int[] nodes, BackgroundTask task) throws IOException {
        keepOnly(values.restore(checkpoint, parts, task, () -> checkAlive(nodes)), task);
    }

    /** Releases what the undone phases have shared. */
    void keepOnly(Set<SharedRef> restored, BackgroundTask task) throws IOException {
        Set<SharedRef> live = new HashSet<>(values.live());
        for (SharedRef value : unsaved) {
            if (!live.contains(value)) {
                throw new IOException(value + " is released or lost, and no checkpoint holds it yet");
            }
        }
        Set<SharedRef> kept = new HashSet<>(restored);
        kept.addAll(unsaved);
        values.releaseAllBut(kept, task);
    }

    private void checkAlive(int[] nodes) {
        if (Arrays.stream(nodes).anyMatch(membership::isLost)) {
            throw new NodeLostException();
        }
    }
}
