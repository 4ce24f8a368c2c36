package io.tempo.internal.spawn;

import io.tempo.Chare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.team.Rendezvous;
import org.jspecify.annotations.Nullable;

/** Makes the object that a chare's code gets as {@code self}. */
public interface ContextFactory {
    /** {@code firstCall} is null for a lone chare. For a member it is where its first collective call takes place. */
    Chare create(LocalChare chare, @Nullable Rendezvous firstCall);
}
