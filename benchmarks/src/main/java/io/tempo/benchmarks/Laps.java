package io.tempo.benchmarks;

import io.tempo.Member;
import java.util.function.IntConsumer;
import java.util.function.LongUnaryOperator;

/** Times a piece of work as {@code peer.c} does: warm-up, then batches, of which it gives the median. */
final class Laps {
    /** Shrinks every time and size, so that the tests can run each benchmark in a moment. */
    static final boolean IS_TINY = Boolean.getBoolean("benchmarks.tiny");

    private static final long BATCH_NANOS = IS_TINY ? 1 : 50_000_000;
    private static final long WARM_UP_NANOS = IS_TINY ? 1 : Long.getLong("benchmarks.warm-up-ms", 2000) * 1_000_000;
    private static final long FULL_WARM_UP_NANOS = IS_TINY ? 1 : 8_000_000_000L;
    private static final int BATCHES = IS_TINY ? 1 : 7;

    private Laps() {}

    interface Batch {
        void run(int repeats) throws Exception;
    }

    static int scaled(int size) {
        return IS_TINY ? Math.min(size, 100) : size;
    }

    /** Returns the microseconds of one repeat. */
    static double micros(Batch batch) throws Exception {
        return micros(batch, WARM_UP_NANOS, nanos -> nanos);
    }

    /** As above, for members that must all run the same batches, and so go by the first one's clock. */
    static double micros(Member self, Batch batch) throws Exception {
        return micros(batch, WARM_UP_NANOS, nanos -> self.bcast(0, nanos));
    }

    /** As above, and then once more after a further, long warm-up. */
    static double[] earlyAndWarmMicros(Member self, Batch batch) throws Exception {
        return new double[] {micros(self, batch), micros(batch, FULL_WARM_UP_NANOS, nanos -> self.bcast(0, nanos))};
    }

    /** As above, for work that one thread drives. */
    static double[] earlyAndWarmMicros(Batch batch) throws Exception {
        return new double[] {micros(batch), micros(batch, FULL_WARM_UP_NANOS, nanos -> nanos)};
    }

    /** Returns a batch of numbered rounds, which ends when all members have done them. */
    static Batch rounds(Member self, IntConsumer operation) {
        return repeats -> {
            for (int round = 1; round <= repeats; round++) {
                operation.accept(round);
            }
            self.barrier();
        };
    }

    /**
     * Returns the processor time of one repeat, in microseconds, on all threads of this process. That clock ticks too
     * slowly to time a batch, so this is the mean over a stretch as long as the warm-up.
     */
    static double processorMicros(Batch batch) throws Exception {
        for (long spent = 0; spent < WARM_UP_NANOS; ) {
            spent += time(batch, 1);
        }
        long start = processorNanos();
        int repeats = 0;
        for (long spent = 0; spent < WARM_UP_NANOS || processorNanos() == start; repeats++) {
            spent += time(batch, 1);
        }
        return (processorNanos() - start) / 1e3 / repeats;
    }

    private static long processorNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }

    static void check(boolean isRight) {
        if (!isRight) {
            throw new IllegalStateException("The benchmark got a wrong answer.");
        }
    }

    private static double micros(Batch batch, long ownWarmUpNanos, LongUnaryOperator agree) throws Exception {
        int repeats = 1;
        long warmUpNanos = agree.applyAsLong(ownWarmUpNanos);
        for (long spent = 0; spent < warmUpNanos; ) {
            long nanos = agree.applyAsLong(time(batch, repeats));
            spent += nanos;
            repeats *= nanos < BATCH_NANOS ? 2 : 1;
        }
        double[] micros = new double[BATCHES];
        for (int lap = 0; lap < BATCHES; lap++) {
            micros[lap] = agree.applyAsLong(time(batch, repeats)) / 1e3 / repeats;
        }
        return new Figures(micros).median();
    }

    private static long time(Batch batch, int repeats) throws Exception {
        long start = System.nanoTime();
        batch.run(repeats);
        return System.nanoTime() - start;
    }
}
