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
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The integer sort kernel: each member takes a range of key values, gets the keys in it, and counts them. */
@Command(name = "is", description = "NAS IS, a bucket sort of integers: uneven alltoall and exscan.")
public final class Is implements Sample {
    private static final int ITERATIONS = 10;
    private static final int BUCKETS = 1024;

    @Mixin
    private SizeOption size = new SizeOption();

    private record Outcome(int rightRanks, boolean sorted) {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        IsProblem problem = size.choose(IsProblem.S, IsProblem.W, IsProblem.A);
        Outcome outcome = tempo.compute(elements, self -> sort(self, problem)).getFirst();
        int checks = ITERATIONS * problem.probes().size();
        out.println("keys = " + problem.keys());
        out.println("ranks as published = " + outcome.rightRanks() + " of " + checks);
        out.println("sorted = " + outcome.sorted());
        return outcome.rightRanks() == checks && outcome.sorted();
    }

    private static Outcome sort(Member self, IsProblem problem) {
        Block positions = Block.of(problem.keys(), self.index(), self.size());
        int[] keys = problem.draw(positions);
        int rightRanks = 0;
        boolean sorted = false;
        try (Progress progress = new Progress(self.index(), "is", ITERATIONS)) {
            for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
                if (positions.contains(iteration)) {
                    keys[iteration - positions.from()] = iteration;
                }
                if (positions.contains(iteration + ITERATIONS)) {
                    keys[iteration + ITERATIONS - positions.from()] = problem.bound() - iteration;
                }
                KeyShare share = exchange(self, problem, keys);
                int keysBefore = self.exscan(share.size(), 0, Op.sum());
                for (IsProblem.Probe probe : problem.probes()) {
                    int at = probe.position();
                    int key = self.allreduce(positions.contains(at) ? keys[at - positions.from()] : 0, Op.sum());
                    if (share.values.contains(key)) {
                        int rank = keysBefore + share.countBelow(key);
                        rightRanks += rank == probe.rankIn(iteration) ? 1 : 0;
                    }
                }
                sorted = iteration == ITERATIONS && isSortedCopy(self, share.inOrder(), keys);
                progress.step();
            }
        }
        return new Outcome(self.allreduce(rightRanks, Op.sum()), self.allreduce(sorted, Op.and()));
    }

    /** Gives each member a range of buckets with about the same number of keys, and sends each key to its member. */
    private static KeyShare exchange(Member self, IsProblem problem, int[] keys) {
        int shift = Integer.numberOfTrailingZeros(problem.bound() / BUCKETS);
        int[] counts = new int[BUCKETS];
        for (int key : keys) counts[key >> shift]++;
        int[] totals = self.allreduce(counts, Op.sum());

        int[] owners = new int[BUCKETS];
        int[] unfilled = new int[self.size()];
        long keysSoFar = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            owners[bucket] = (int) (keysSoFar * self.size() / (problem.keys() + 1));
            unfilled[owners[bucket]] += counts[bucket];
            keysSoFar += totals[bucket];
        }
        int[][] pieces = Arrays.stream(unfilled).mapToObj(int[]::new).toArray(int[][]::new);
        for (int key : keys) {
            int owner = owners[key >> shift];
            pieces[owner][--unfilled[owner]] = key;
        }
        Block values =
                new Block(firstBucket(owners, self.index()) << shift, firstBucket(owners, self.index() + 1) << shift);
        return new KeyShare(values, self.alltoall(List.of(pieces)));
    }

    private static int firstBucket(int[] owners, int member) {
        return (int) Arrays.stream(owners).filter(owner -> owner < member).count();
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
