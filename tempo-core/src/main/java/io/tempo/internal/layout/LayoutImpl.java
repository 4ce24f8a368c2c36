package io.tempo.internal.layout;

import static java.util.Objects.requireNonNull;

import io.tempo.Layout;

/** The methods that Tempo needs of a {@link Layout}, beyond the public ones. */
public sealed interface LayoutImpl extends Layout permits Ranges, Cyclic {
    /** Returns the end, exclusive, of the run of consecutive elements that have the same owner as this one. */
    long runEnd(long globalOffset);

    /** Returns a number that is equal for equal layouts on every node, and hardly ever for others. */
    long fingerprint();

    static LayoutImpl of(Layout layout) {
        if (requireNonNull(layout, "layout") instanceof LayoutImpl impl) {
            return impl;
        }
        throw new IllegalArgumentException("A layout comes from Layout's own methods, and cannot be a "
                + layout.getClass().getName() + ".");
    }

    static void checkSize(long length, int owners) {
        if (length < 0 || owners < 1) {
            throw new IllegalArgumentException(
                    "A layout needs a length of 0 or more and at least one owner, but got length " + length + " and "
                            + owners + " owners.");
        }
    }

    static long mix(long fingerprint, long value) {
        return Long.rotateLeft((fingerprint ^ value) * 0x9E3779B97F4A7C15L, 29) + 1;
    }

    default void check(long value, long end, String role) {
        if (value < 0 || value >= end) {
            throw new IllegalArgumentException("There is no " + role + " " + value + " in " + this + ".");
        }
    }
}
