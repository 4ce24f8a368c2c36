package io.tempo.benchmarks;

import io.tempo.ChareProxy;
import io.tempo.Tag;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.operator.BuiltInOp;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The mailbox, the codec and the reduction loop, each alone, under JMH. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgsPrepend = {"-Xms1g", "-XX:+AlwaysPreTouch"})
public class PartsBenchmark {
    private static final Tag<Object> TAG = Tag.of("tag");
    private static final ChareProxy SOURCE = new ChareProxy() {};
    private static final int BLOCK = 2048;

    @SuppressWarnings("ArrayRecordComponent")
    private record Halo(int step, double[] cells) {}

    private record Point(double x, double y) {}

    private final Codec codec = new Codec(getClass().getClassLoader(), 1 << 30, 500);
    private final Mailbox empty = new Mailbox();
    private final Mailbox crowded = new Mailbox();
    private final Point point = new Point(1, 2);
    private final Halo halo = new Halo(1, new double[128]);
    private final double[] left = new double[BLOCK];
    private final double[] right = new double[BLOCK];

    public PartsBenchmark() {
        for (int key = 0; key < 100_000; key++) {
            crowded.deliver(new Envelope(0, SOURCE, TAG.at(key), null));
        }
    }

    private static @Nullable Object passThrough(Mailbox mailbox) {
        mailbox.deliver(new Envelope(0, SOURCE, TAG, null));
        return mailbox.take(0, Patterns.of(TAG));
    }

    @Benchmark
    public @Nullable Object mailboxEmpty() {
        return passThrough(empty);
    }

    @Benchmark
    public @Nullable Object mailboxBehind100000Others() {
        return passThrough(crowded);
    }

    @Benchmark
    public @Nullable Object copyImmutableRecord() {
        return codec.copy(point);
    }

    @Benchmark
    public @Nullable Object copyArrayOf1KiB() {
        return codec.copy(halo.cells);
    }

    @Benchmark
    public @Nullable Object copyRecordWithArrayOf1KiB() {
        return codec.copy(halo);
    }

    @Benchmark
    public void sum2048Doubles() {
        BuiltInOp.SUM.combine(left, right, left, 0, BLOCK);
    }

    /** Being slower than {@link #sum2048Doubles} shows that the JIT vectorises that. */
    @Benchmark
    @Fork(value = 1, jvmArgsAppend = "-XX:-UseSuperWord")
    public void sum2048DoublesWithoutVectors() {
        sum2048Doubles();
    }
}
