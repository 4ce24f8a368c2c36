package io.tempo.benchmarks;

import com.typesafe.config.ConfigFactory;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The benchmarks of stepped arrays, and their peers. Each gives microseconds. */
final class StepsWork {
    private static final int MEMBERS = 16;
    private static final int REPEATS = 3;
    private static final int DOUBLES_PER_MEBIBYTE = (1 << 20) / Double.BYTES;

    private StepsWork() {}

    /** Runs {@code work} with a new folder on the disk of the working directory, since the temporary one may be memory. */
    private static double inFolder(InFolder work) throws IOException {
        Path folder = Files.createTempDirectory(Path.of("."), "checkpoints");
        try {
            return work.run(folder);
        } finally {
            try (Stream<Path> all = Files.walk(folder)) {
                for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    private interface InFolder {
        double run(Path folder) throws IOException;
    }

    /** The time from the end of one step to the start of the next, with all that a checkpoint does in between. */
    static double checkpoint(int mebibytes) throws IOException {
        return inFolder(folder -> {
            try (Tempo tempo = Tempo.start(ConfigFactory.parseMap(
                    Map.of("tempo.checkpoint.directory", folder.toString(), "tempo.checkpoint.every-steps", 1)))) {
                Steps<List<double[]>, List<double[]>> steps = Steps.of(
                        REPEATS + 1,
                        self -> List.of(new double[REPEATS + 1], noise(mebibytes * DOUBLES_PER_MEBIBYTE / MEMBERS)),
                        (self, state, step) -> {
                            state.getFirst()[(int) step] = self.now().toNanos() / 1e3;
                            return state;
                        });
                double[] starts = tempo.compute(MEMBERS, steps.finish((self, state) -> state.getFirst()))
                        .getFirst();
                return new Figures(IntStream.range(0, REPEATS)
                                .mapToDouble(step -> starts[step + 1] - starts[step])
                                .toArray())
                        .median();
            }
        });
    }

    private static double[] noise(int length) {
        return new SplittableRandom(length).doubles(length).toArray();
    }

    /** Writes one direct buffer of 1 MiB again and again, and syncs. */
    static double plainWrite(int mebibytes) throws IOException {
        ByteBuffer block = ByteBuffer.allocateDirect(1 << 20);
        block.asDoubleBuffer().put(noise(DOUBLES_PER_MEBIBYTE));
        return inFolder(folder -> {
            double[] micros = new double[REPEATS];
            for (int repeat = 0; repeat < REPEATS; repeat++) {
                long start = System.nanoTime();
                try (FileChannel file = FileChannel.open(
                        folder.resolve("" + repeat), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                    for (int written = 0; written < mebibytes; written++) {
                        for (block.clear(); block.hasRemaining(); ) {
                            file.write(block);
                        }
                    }
                    file.force(true);
                }
                micros[repeat] = (System.nanoTime() - start) / 1e3;
            }
            return new Figures(micros).median();
        });
    }
}
