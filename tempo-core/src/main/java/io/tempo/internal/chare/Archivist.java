package io.tempo.internal.chare;

import io.tempo.CheckpointException;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.checkpoint.Manifest;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.Shelf;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Leads the saving and loading of one stepped array's checkpoints, from node 0. */
final class Archivist {
    private final Rounds rounds;
    private final Shelf shelf;
    private final Manifest.Subject subject;
    private final long steps;

    /** The checkpoint that the array last saved or loaded. */
    private @Nullable Path latest;

    private long latestStep;
    private long oldestStep;

    Archivist(Rounds rounds, Path folder, Manifest.Subject subject, long steps) {
        this.rounds = rounds;
        this.subject = subject;
        this.steps = steps;
        try {
            shelf = new Shelf(folder, rounds.porter);
        } catch (IOException e) {
            throw new CheckpointException("Checkpoints cannot be kept in " + folder + " (tempo.checkpoint.directory): "
                    + Rounds.inWords(e) + ".");
        }
    }

    Shelf shelf() {
        return shelf;
    }

    long latestStep() {
        return latestStep;
    }

    /** Returns the earliest step to which the array may still have to go back. */
    long oldestStep() {
        return oldestStep;
    }

    /** Has the nodes load the newest whole checkpoint, and returns its step, or 0 if none was ever saved. */
    long load(CollectionRef where) throws IOException {
        List<Path> checkpoints = shelf.newestFirst();
        for (Path checkpoint : checkpoints) {
            try {
                latestStep = load(checkpoint, where);
                latest = checkpoint;
                return latestStep;
            } catch (DamageException e) {
                System.err.println("warning: the checkpoint " + checkpoint + " is damaged: " + e.getMessage());
            } catch (PeerFailedException jobFailed) {
                throw jobFailed;
            } catch (IOException | TempoException e) {
                throw refusal("Cannot resume from " + checkpoint + ": " + Rounds.inWords(e));
            }
        }
        if (!checkpoints.isEmpty()) {
            throw refusal("Cannot resume from " + shelf.folder + ": every checkpoint there is damaged");
        }
        latest = null;
        latestStep = 0;
        return 0;
    }

    private long load(Path checkpoint, CollectionRef where) throws IOException {
        Manifest manifest = Manifest.read(checkpoint);
        Optional<String> misfit = manifest.misfit(subject, steps, rounds.porter.node.classLoader);
        if (misfit.isPresent()) {
            throw new TempoException(misfit.get());
        }
        String path = checkpoint.toString();
        List<Part> parts = manifest.parts();
        rounds.order((station, porter) -> station.load(path, parts, where, porter));
        return manifest.step();
    }

    private static CheckpointException refusal(String reason) {
        return new CheckpointException(reason
                + ". Nothing was changed. To start over, set another tempo.checkpoint.directory, or empty this one.");
    }

    /** The members are paused, and the gates are shut. */
    void save(long step) {
        Path saved;
        try {
            Path draft = shelf.newDraft();
            String path = draft.toString();
            List<Part.Written> parts = rounds.ask((station, porter) -> station.save(path, porter)).stream()
                    .flatMap(List::stream)
                    .toList();
            saved = shelf.commit(draft, Manifest.of(subject, step, parts));
        } catch (IOException e) {
            tidy(shelf::discardDrafts);
            throw new CheckpointException(
                    "The checkpoint at step " + step + " cannot be saved in " + shelf.folder + ": " + Rounds.inWords(e)
                            + "." + (latest == null ? "" : " The one at step " + latestStep + " is intact."));
        }
        System.err.println("checkpoint saved at step " + step);
        Path before = latest;
        tidy(() -> shelf.keepOnly(saved, before));
        oldestStep = latestStep;
        latest = saved;
        latestStep = step;
    }

    private interface Chore {
        void run() throws IOException;
    }

    /** Files that stay behind only take room, and are no reason to stop the job. */
    private void tidy(Chore chore) {
        try {
            chore.run();
        } catch (IOException e) {
            System.err.println("warning: old files in " + shelf.folder + " cannot be deleted: " + Rounds.inWords(e));
        }
    }
}
