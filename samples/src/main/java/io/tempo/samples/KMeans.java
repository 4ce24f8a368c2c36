package io.tempo.samples;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Tempo;
import io.tempo.samples.support.Block;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/**
 * Lloyd's algorithm on points scattered around six sites. The allreduce for the first half of a member's points runs
 * while the member works on the second half. Coordinates are integers, so the answer is exactly that of one thread.
 */
@Command(name = "kmeans", description = "Clusters points with k-means: an allreduce overlapped with computing.")
public final class KMeans implements Sample {
    private static final int POINTS = 600_000;
    private static final int CLUSTERS = 6;
    private static final int SITE_SPACING = 1000;
    private static final int SPREAD = 200;
    private static final int MAX_ROUNDS = 100;

    private record Point(long x, long y) {
        long squaredDistanceTo(Point other) {
            return (x - other.x) * (x - other.x) + (y - other.y) * (y - other.y);
        }
    }

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        List<Point> centres = tempo.compute(elements, KMeans::cluster).getFirst();
        centres.forEach(centre -> out.println("centre = (" + centre.x() + ", " + centre.y() + ")"));
        List<Point> all = points(new Block(0, POINTS));
        return centres.equals(lloyd(guess -> sums(all, guess)));
    }

    private static List<Point> cluster(Member self) {
        List<Point> mine = points(Block.of(POINTS, self.index(), self.size()));
        int half = mine.size() / 2;
        return lloyd(centres -> {
            Pending<long[]> early = self.allreduceAsync(sums(mine.subList(0, half), centres), Op.sum());
            long[] total = self.allreduce(sums(mine.subList(half, mine.size()), centres), Op.sum());
            long[] earlyTotal = early.await();
            Arrays.setAll(total, i -> total[i] + earlyTotal[i]);
            return total;
        });
    }

    /** Moves each centre to the mean of its points, until none moves. */
    private static List<Point> lloyd(Function<List<Point>, long[]> sumsOverAllPoints) {
        List<Point> centres = points(new Block(0, CLUSTERS));
        List<Point> previous = List.of();
        for (int round = 0; round < MAX_ROUNDS && !centres.equals(previous); round++) {
            previous = centres;
            long[] sums = sumsOverAllPoints.apply(centres);
            centres = IntStream.range(0, CLUSTERS)
                    .mapToObj(c -> new Point(sums[3 * c] / sums[3 * c + 2], sums[3 * c + 1] / sums[3 * c + 2]))
                    .toList();
        }
        return centres;
    }

    /** Returns three numbers for each centre: the sum of x, the sum of y and the count of the points nearest to it. */
    private static long[] sums(List<Point> points, List<Point> centres) {
        long[] sums = new long[3 * CLUSTERS];
        for (Point point : points) {
            int nearest = 0;
            for (int c = 1; c < CLUSTERS; c++) {
                if (point.squaredDistanceTo(centres.get(c)) < point.squaredDistanceTo(centres.get(nearest))) {
                    nearest = c;
                }
            }
            sums[3 * nearest] += point.x();
            sums[3 * nearest + 1] += point.y();
            sums[3 * nearest + 2]++;
        }
        return sums;
    }

    /**
     * Each point is computed from its number alone, so any member can make any block. The sites form a grid of 3 by 2.
     */
    private static List<Point> points(Block numbers) {
        return IntStream.range(numbers.from(), numbers.to())
                .mapToObj(number -> {
                    SplittableRandom random = new SplittableRandom(number);
                    int site = number % CLUSTERS;
                    return new Point(
                            Math.round(random.nextGaussian((site % 3 + 1) * SITE_SPACING, SPREAD)),
                            Math.round(random.nextGaussian((site < 3 ? 1 : 2) * SITE_SPACING, SPREAD)));
                })
                .toList();
    }
}
