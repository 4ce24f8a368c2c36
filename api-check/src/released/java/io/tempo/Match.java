package io.tempo;

import org.jspecify.annotations.Nullable;

public interface Match<T extends @Nullable Object> {
    static Match<?> any() {
        throw null;
    }

    @SafeVarargs
    static <T extends @Nullable Object> Match<T> anyOf(Match<? extends T>... matches) {
        throw null;
    }

    Match<T> from(ChareProxy source);
}
