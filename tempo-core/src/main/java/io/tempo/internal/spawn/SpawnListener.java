package io.tempo.internal.spawn;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.job.Failure;
import org.jspecify.annotations.Nullable;

/** Is told when chares are created. No method may block. */
public interface SpawnListener {
    /**
     * Runs on the creator's thread. Returns a note to pass to {@link #beforeStart}: a value that can be sent, or null.
     */
    @Nullable
    Object beforeCreation(LocalChare creator);

    /** Runs on each node that gets some of the new chares, before those start. */
    void beforeStart(ChareSet set, @Nullable Object note);

    /** Runs on the creator's thread, once a creation has been sent to other nodes. */
    void afterRemoteCreation(LocalChare creator, Ref created);

    /** Tells whether a rollback would undo and repeat what this chare creates now. */
    boolean isRepeatedByRollback(LocalChare creator);

    /** Runs on the node that a fork was stolen from, if the thief is lost before the fork has ended. */
    void onLost(@Nullable Id owner, Failure failure);
}
