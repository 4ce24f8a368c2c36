package io.tempo.internal.spawn;

import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.LocalChare;
import org.jspecify.annotations.Nullable;

/** Follows the creations of chares. No method may block. */
public interface SpawnListener {
    /** Runs on the creator's thread. It returns a note that the codec can copy, or null, for {@link #beforeStart}. */
    @Nullable
    Object beforeCreation(LocalChare creator);

    /** Runs on each node that gets some of the new chares, before those start. */
    void beforeStart(ChareSet set, @Nullable Object note);

    /** Runs on the creator's thread, once a creation has been sent to other nodes. */
    void afterRemoteCreation(LocalChare creator, Ref created);
}
