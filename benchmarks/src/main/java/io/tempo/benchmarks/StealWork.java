package io.tempo.benchmarks;

import io.tempo.Chare;
import io.tempo.Pending;
import io.tempo.Tempo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Both sides of the {@link StealRows}. It prints microseconds, for a tree or a loop those of one task. */
public final class StealWork {
    /** A task of this many rounds takes about 50 µs. */
    private static final int ROUNDS = Laps.scaled(25_000);

    private static final int TASKS = Laps.scaled(10_000);
    private static final int WIDE_LEVELS = Laps.IS_TINY ? 2 : 6;
    private static final int WIDE_CHILDREN = 10;

    private StealWork() {}

    public static void main(String[] arguments) throws Exception {
        try (Tempo tempo = Tempo.start()) {
            Arrays.stream(measure(tempo, arguments[0])).forEach(System.out::println);
        }
    }

    static double[] measure(Tempo tempo, String work) throws Exception {
        Subtree root = new Subtree(1, TASKS);
        long leaves = (long) Math.pow(WIDE_CHILDREN, WIDE_LEVELS);
        return switch (work) {
            case "tree" -> perTask(Laps.earlyAndWarmMicros(checked(() -> searchByForks(tempo, root), search(root))));
            case "tree-serial" -> perTask(Laps.micros(checked(() -> search(root), search(root))));
            case "loop" -> perTask(Laps.earlyAndWarmMicros(checked(() -> loopByForks(tempo), loop())));
            case "loop-serial" -> perTask(Laps.micros(checked(StealWork::loop, loop())));
            case "wide" -> new double[] {Laps.micros(checked(() -> countLeaves(tempo, WIDE_LEVELS), leaves))};
            default -> throw new IllegalArgumentException("There is no work named " + work + ".");
        };
    }

    private static double[] perTask(double... micros) {
        return Arrays.stream(micros).map(ofAll -> ofAll / TASKS).toArray();
    }

    private static Laps.Batch checked(LongSupplier work, long expected) {
        return repeats -> {
            for (int repeat = 0; repeat < repeats; repeat++) {
                Laps.check(work.getAsLong() == expected);
            }
        };
    }

    /** Each round needs the one before, so no compiler can shorten it. */
    private static long task(long seed) {
        long state = seed | 1;
        for (int round = 0; round < ROUNDS; round++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        return state;
    }

    /** A subtree of {@code size} tasks. Its shape is known only once its own task has run. */
    private record Subtree(long seed, int size) {
        /** Each child gets a random part of what the children before it have left. */
        List<Subtree> children(long value) {
            List<Subtree> children = new ArrayList<>();
            long random = value;
            for (int left = size - 1; left > 0; left -= children.getLast().size) {
                random = random * 6364136223846793005L + 1442695040888963407L;
                children.add(new Subtree(random, 1 + (int) ((random >>> 33) % left)));
            }
            return children;
        }
    }

    private static long search(Subtree tree) {
        long value = task(tree.seed);
        return value
                + tree.children(value).stream().mapToLong(StealWork::search).sum();
    }

    private static long searchByForks(Chare self, Subtree tree) {
        long value = task(tree.seed);
        List<Pending<Long>> forks = new ArrayList<>();
        for (Subtree subtree : tree.children(value)) {
            forks.add(self.forkAnywhere(child -> searchByForks(child, subtree)));
        }
        return value + sumOf(forks);
    }

    private static long loop() {
        return LongStream.range(0, TASKS).map(StealWork::task).sum();
    }

    private static long loopByForks(Chare self) {
        return sumOf(LongStream.range(0, TASKS)
                .mapToObj(seed -> self.<Long>forkAnywhere(child -> task(seed)))
                .toList());
    }

    private static long countLeaves(Chare self, int levels) {
        List<Pending<Long>> forks = new ArrayList<>();
        while (levels > 0 && forks.size() < WIDE_CHILDREN) {
            forks.add(self.forkAnywhere(child -> countLeaves(child, levels - 1)));
        }
        return levels == 0 ? 1 : sumOf(forks);
    }

    private static long sumOf(List<Pending<Long>> forks) {
        long sum = 0;
        for (Pending<Long> fork : forks) {
            sum += fork.await();
        }
        return sum;
    }
}
