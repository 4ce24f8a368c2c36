package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.Progress;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The integer sort kernel: each member takes a range of key values, gets the keys in it, and counts them. */
@Command(name = "is", description = "NAS IS, a bucket sort of integers: uneven alltoall and exscan.")
public final class Is implements Sample {
    private static final int ITERATIONS = 10;

    @Mixin
    private SizeOption size = new SizeOption();

    private record Outcome(int rightRanks, boolean sorted, double seconds) {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        IsProblem problem = size.choose(IsProblem.S, IsProblem.W, IsProblem.A);
        Outcome outcome = tempo.compute(elements, self -> sort(self, problem)).getFirst();
        int checks = ITERATIONS * problem.probes().size();
        TimedSection.report(out, outcome.seconds(), (double) ITERATIONS * problem.keys());
        out.println("keys = " + problem.keys());
        out.println("ranks as published = " + outcome.rightRanks() + " of " + checks);
        out.println("sorted = " + outcome.sorted());
        return outcome.rightRanks() == checks && outcome.sorted();
    }

    private static Outcome sort(Member self, IsProblem problem) {
        Block positions = Block.of(problem.keys(), self.index(), self.size());
        int[] keys = problem.draw(positions);
        KeyExchange exchange = new KeyExchange(self, problem, keys);
        try (Progress progress = new Progress(self.index(), "is", ITERATIONS)) {
            // NAS runs the first iteration once more before it starts the clock.
            changeKeys(problem, positions, keys, 1);
            KeyShare share = exchange.run();
            countRightRanks(self, problem, probedKeys(self, problem, positions, keys), share, 1);

            TimedSection section = TimedSection.begin(self);
            int rightRanks = 0;
            for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
                changeKeys(problem, positions, keys, iteration);
                int[] probed = probedKeys(self, problem, positions, keys);
                share = exchange.run();
                rightRanks += countRightRanks(self, problem, probed, share, iteration);
                progress.step();
            }
            double seconds = section.end();
            boolean sorted = isSortedCopy(self, share.inOrder(), keys);
            return new Outcome(self.allreduce(rightRanks, Op.sum()), self.allreduce(sorted, Op.and()), seconds);
        }
    }

    private static void changeKeys(IsProblem problem, Block positions, int[] keys, int iteration) {
        if (positions.contains(iteration)) {
            keys[iteration - positions.from()] = iteration;
        }
        if (positions.contains(iteration + ITERATIONS)) {
            keys[iteration + ITERATIONS - positions.from()] = problem.bound() - iteration;
        }
    }

    /** Returns the key at each probe's position, whichever member holds it. */
    private static int[] probedKeys(Member self, IsProblem problem, Block positions, int[] keys) {
        int[] probed = new int[problem.probes().size()];
        for (int i = 0; i < probed.length; i++) {
            int at = problem.probes().get(i).position();
            probed[i] = positions.contains(at) ? keys[at - positions.from()] : 0;
        }
        self.allreduceInPlace(probed, Op.sum());
        return probed;
    }

    /** Returns how many of the probed keys are in this member's share and have their published rank. */
    private static int countRightRanks(Member self, IsProblem problem, int[] probed, KeyShare share, int iteration) {
        int keysBefore = self.exscan(share.size(), 0, Op.sum());
        int right = 0;
        for (int i = 0; i < probed.length; i++) {
            if (share.values.contains(probed[i])) {
                int rank = keysBefore + share.countBelow(probed[i]);
                right += rank == problem.probes().get(i).rankIn(iteration) ? 1 : 0;
            }
        }
        return right;
    }

    private static boolean isSortedCopy(Member self, int[] placed, int[] keys) {
        int greatestBefore = self.exscan(placed.length == 0 ? 0 : placed[placed.length - 1], 0, Op.max());
        long[] lost = {keys.length - placed.length, sum(keys) - sum(placed)};
        self.allreduceInPlace(lost, Op.sum());
        return lost[0] == 0
                && lost[1] == 0
                && IntStream.range(0, placed.length)
                        .allMatch(i -> (i == 0 ? greatestBefore : placed[i - 1]) <= placed[i]);
    }

    private static long sum(int[] keys) {
        return Arrays.stream(keys).asLongStream().sum();
    }
}
