package io.tempo.samples.nas;

import io.tempo.samples.support.Block;
import java.util.Arrays;
import java.util.List;

/** A size of the IS kernel, with its published ranks. Keys lie below {@code bound}, a power of two. */
record IsProblem(int keys, int bound, List<Probe> probes) {
    private static final long SEED = 314_159_265;

    static final IsProblem S = new IsProblem(
            1 << 16,
            1 << 11,
            List.of(
                    new Probe(48427, 0, +1, 0),
                    new Probe(17148, 18, +1, 0),
                    new Probe(23627, 346, +1, 0),
                    new Probe(62548, 64917, -1, 0),
                    new Probe(4431, 65463, -1, 0)));
    static final IsProblem W = new IsProblem(
            1 << 20,
            1 << 16,
            List.of(
                    new Probe(357773, 1249, +1, 2),
                    new Probe(934767, 11698, +1, 2),
                    new Probe(875723, 1039987, -1, 0),
                    new Probe(898999, 1043896, -1, 0),
                    new Probe(404505, 1048018, -1, 0)));
    static final IsProblem A = new IsProblem(
            1 << 23,
            1 << 19,
            List.of(
                    new Probe(2112377, 104, +1, 1),
                    new Probe(662041, 17523, +1, 1),
                    new Probe(5336171, 123928, +1, 1),
                    new Probe(3642833, 8288932, -1, 1),
                    new Probe(4250760, 8388264, -1, 1)));

    /**
     * A published check: in {@code iteration}, the key at {@code position} has {@code rank} smaller keys. That number
     * changes by {@code drift} with each further iteration.
     */
    record Probe(int position, int rank, int drift, int iteration) {
        int rankIn(int otherIteration) {
            return rank + drift * (otherIteration - iteration);
        }
    }

    int[] draw(Block positions) {
        NasRandom random = new NasRandom(SEED, 4L * positions.from());
        int[] drawn = new int[positions.length()];
        Arrays.setAll(
                drawn, i -> (int) (bound / 4.0 * (random.next() + random.next() + random.next() + random.next())));
        return drawn;
    }
}
