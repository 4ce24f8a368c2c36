package io.tempo.samples.support;

/** A range of indices, with {@code from} inclusive and {@code to} exclusive. It may be empty. */
public record Block(int from, int to) {
    /**
     * Divides {@code length} indices into {@code parts} consecutive blocks, and returns block {@code index}. The
     * blocks' lengths differ by at most one.
     */
    public static Block of(int length, int index, int parts) {
        return new Block((int) ((long) length * index / parts), (int) (length * (index + 1L) / parts));
    }

    public int length() {
        return to - from;
    }

    public boolean contains(int index) {
        return from <= index && index < to;
    }
}
