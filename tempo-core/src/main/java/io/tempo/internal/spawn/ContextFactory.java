package io.tempo.internal.spawn;

import io.tempo.Chare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.team.Rendezvous;
import org.jspecify.annotations.Nullable;

/** Makes the object that a chare's code gets as {@code self}. */
public interface ContextFactory {
    /** {@code firstCall} is the rendezvous of a member's first collective call, or null for a single chare. */
    Chare create(LocalChare chare, @Nullable Rendezvous firstCall);
}
