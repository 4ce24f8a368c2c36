package io.tempo.internal.context;

import io.tempo.Shared;
import io.tempo.internal.chare.LocalChare;
import org.jspecify.annotations.Nullable;

/** Carries out {@code Chare.share}. */
public interface Sharing {
    Shared<?> share(LocalChare sharer, @Nullable Object value);
}
