package io.tempo.samples;

import io.tempo.Computation;
import io.tempo.Member;
import io.tempo.Steps;
import io.tempo.Tempo;
import io.tempo.samples.support.Positive;
import java.io.PrintWriter;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Each member advances a random number generator many times in each step. The members on node 0 start with 90% of this
 * work, until Tempo measures that and moves some of them. For comparison, the same work then runs spread evenly.
 */
@Command(name = "imbalanced", description = "Starts with nine tenths of the work on node 0: load balancing.")
public final class Imbalanced implements Sample {
    private static final int TURNS_PER_STEP = 10_000_000;
    private static final long NANOS_PER_TURN = 4;

    // Lehmer's generator. The modulus is not a power of two, or the JIT compiler would merge many turns of the loop
    // into one.
    private static final long MULTIPLIER = 48_271;
    private static final long MODULUS = Integer.MAX_VALUE;

    @Option(
            names = "--steps",
            paramLabel = "K",
            description = "The number of steps (default: 300).",
            converter = Positive.class)
    private int steps = 300;

    /** A member's generator, with the start time and the node of each step so far. */
    private record Work(long turnsPerStep, long value, List<Duration> starts, List<Integer> nodes) {}

    @Override
    public int defaultElements(Tempo tempo) {
        return 40 * tempo.nodes();
    }

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        int heavy = Math.ceilDiv(elements, Math.max(2, tempo.nodes()));
        List<Work> uneven = tempo.compute(
                elements, work(steps, self -> self.index() < heavy ? 0.9 / heavy : 0.1 / (elements - heavy)));
        List<Work> even = tempo.compute(elements, work(Math.ceilDiv(steps, 4), self -> 1.0 / elements));

        int[] moves = IntStream.range(1, steps)
                .filter(step ->
                        uneven.stream().anyMatch(work -> !work.nodes.get(step).equals(work.nodes.get(step - 1))))
                .toArray();
        List<Duration> starts = uneven.getFirst().starts;
        if (moves.length == 0) {
            out.printf(Locale.ROOT, "unmoved = %.1f ms a step%n", medianMillis(starts));
            out.println("To see members move, try: --nodes 2 --jvm -XX:ActiveProcessorCount=1");
        } else {
            out.printf(Locale.ROOT, "before balancing = %.1f ms a step%n", medianMillis(starts.subList(0, moves[0])));
            out.printf(
                    Locale.ROOT,
                    "after balancing = %.1f ms a step%n",
                    medianMillis(starts.subList(Math.min(moves[moves.length - 1], Math.max(0, steps - 10)), steps)));
        }
        out.printf(Locale.ROOT, "spread evenly = %.1f ms a step%n", medianMillis(even.getFirst().starts));
        return uneven.stream()
                .allMatch(work -> work.value
                        == BigInteger.valueOf(MULTIPLIER)
                                .modPow(BigInteger.valueOf(work.turnsPerStep * steps), BigInteger.valueOf(MODULUS))
                                .longValue());
    }

    private static Steps<Work, Work> work(int steps, Computation<Member, Double> share) {
        return Steps.<Work>of(
                steps,
                self -> new Work(Math.round(TURNS_PER_STEP * share.run(self)), 1, new ArrayList<>(), new ArrayList<>()),
                (self, work, step) -> {
                    work.starts.add(self.now());
                    work.nodes.add(self.node());
                    self.declareWork(Duration.ofNanos(NANOS_PER_TURN * work.turnsPerStep));
                    return new Work(
                            work.turnsPerStep, turn(work.value, (int) work.turnsPerStep), work.starts, work.nodes);
                });
    }

    private static long turn(long from, int turns) {

        long value = from;
        for (int turn = 0; turn < turns; turn++) {
            value = value * MULTIPLIER % MODULUS;
        }
        return value;
    }

    private static double medianMillis(List<Duration> starts) {
        double[] sorted = IntStream.range(1, starts.size())
                .mapToDouble(
                        step -> starts.get(step).minus(starts.get(step - 1)).toNanos() / 1e6)
                .sorted()
                .toArray();
        return sorted.length == 0 ? Double.NaN : sorted[sorted.length / 2];
    }
}
