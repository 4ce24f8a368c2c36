package io.tempo.internal.task;

import io.tempo.CheckpointException;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.checkpoint.CheckpointStore;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.checkpoint.Disk;
import java.io.IOException;
import java.nio.file.Path;

/** Tells the user what is wrong with a checkpoint or its folder. */
public final class CheckpointErrors {
    private CheckpointErrors() {}

    /** A deletion of files. */
    public interface Cleanup {
        void run() throws IOException;
    }

    /** Locks a folder of checkpoints, or throws. */
    public static CheckpointStore open(Path folder, Disk disk, UserLog log) {
        try {
            return new CheckpointStore(folder, disk, log::warnOnce);
        } catch (IOException e) {
            throw new CheckpointException("Checkpoints cannot be kept in " + folder + " (tempo.checkpoint.directory): "
                    + ErrorText.describe(e) + ".");
        }
    }

    public static void warnOfDamage(UserLog log, Path checkpoint, DamageException damage) {
        log.warn("the checkpoint " + checkpoint + " is damaged: " + damage.getMessage());
    }

    public static CheckpointException allDamaged(Path folder) {
        return refusal(folder, "every checkpoint there is damaged");
    }

    public static CheckpointException refusal(Path source, String reason) {
        return new CheckpointException("Cannot resume from " + source + ": " + reason
                + ". Nothing was changed. To start over, set another tempo.checkpoint.directory, or empty this one.");
    }

    /** Runs a deletion, and only warns if it fails. Leftover files take room, but are no reason to stop the job. */
    public static void cleanUp(UserLog log, Path folder, Cleanup cleanup) {
        try {
            cleanup.run();
        } catch (IOException e) {
            log.warn("old files in " + folder + " cannot be deleted: " + ErrorText.describe(e));
        }
    }
}
