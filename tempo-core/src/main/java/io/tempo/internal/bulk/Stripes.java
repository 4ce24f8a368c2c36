package io.tempo.internal.bulk;

/** Divides what all threads of a node would share into stripes, so that few cores meet in each. */
public final class Stripes {
    /** A power of two. A set of stripes fits into the bits of a long. */
    public static final int COUNT =
            Math.min(Long.SIZE, Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors() - 1));

    private Stripes() {}

    public static int ofCurrentThread() {
        return (int) Thread.currentThread().threadId() & (COUNT - 1);
    }
}
