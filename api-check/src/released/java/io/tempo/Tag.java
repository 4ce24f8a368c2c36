package io.tempo;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

public final class Tag<T extends @Nullable Object> implements Match<T> {
    public static <T extends @Nullable Object> Tag<T> of(String name) {
        throw null;
    }

    public Tag<T> at(long key) {
        throw null;
    }

    public Match<T> anyKey() {
        throw null;
    }

    public Match<T> from(ChareProxy source) {
        throw null;
    }

    public String name() {
        throw null;
    }

    public OptionalLong key() {
        throw null;
    }

    public boolean equals(@Nullable Object other) {
        throw null;
    }

    public int hashCode() {
        throw null;
    }

    public String toString() {
        throw null;
    }

    private Tag() {}
}
