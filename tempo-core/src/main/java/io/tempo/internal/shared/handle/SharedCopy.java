package io.tempo.internal.shared.handle;

import org.jspecify.annotations.Nullable;

/** Holds one node's copy of a shared value. Handles keep this and not the value, so that a release frees the value. */
public final class SharedCopy {
    private volatile @Nullable Contents contents;

    /** A value, which may be null. */
    public record Contents(@Nullable Object value) {}

    /** Returns null until the value is here, and once it has been dropped. */
    public @Nullable Contents contents() {
        return contents;
    }

    public void set(@Nullable Contents next) {
        contents = next;
    }
}
