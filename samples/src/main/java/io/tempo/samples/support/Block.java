package io.tempo.samples.support;

/** One part's share of the indices 0 to some length: {@code from} inclusive, {@code to} exclusive, perhaps empty. */
public record Block(int from, int to) {
    /** Returns the share of part {@code index}. Shares are in order, and their lengths differ by at most one. */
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
