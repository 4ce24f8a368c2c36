package io.tempo.samples.nas;

/** The benchmarks' generator: x becomes 5^13 x mod 2^46. */
final class NasRandom {
    private static final long MULTIPLIER = 1_220_703_125;
    private static final long LOW_46_BITS = (1L << 46) - 1;

    private long state;

    /** Starts as if {@code skipped} numbers had been drawn, so that a member can begin in mid-sequence. */
    NasRandom(long seed, long skipped) {
        state = seed;
        long power = MULTIPLIER;
        for (long bits = skipped; bits > 0; bits >>= 1) {
            if ((bits & 1) == 1) {
                state = (state * power) & LOW_46_BITS;
            }
            power = (power * power) & LOW_46_BITS;
        }
    }

    /** Returns a number between 0 and 1. */
    double next() {
        state = (state * MULTIPLIER) & LOW_46_BITS;
        return state * 0x1p-46;
    }
}
