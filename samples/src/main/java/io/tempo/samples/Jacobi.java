package io.tempo.samples;

import io.tempo.ArraySpec;
import io.tempo.Member;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.samples.support.BadInputException;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.Positive;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Heat on a square plate, by Jacobi's method on blocks of rows. The plate starts as a slope from a hot edge to a cold
 * one, plus a few waves. Each step shrinks each wave by a known factor, which gives the answer in closed form.
 */
@Command(name = "jacobi", description = "Spreads heat on a plate in steps: checkpoints, resuming and recovery.")
public final class Jacobi implements Sample {
    private static final Tag<double[]> HALO = Tag.of("halo");
    private static final List<Wave> WAVES = List.of(new Wave(1, 1, 0.4), new Wave(3, 2, 0.3), new Wave(7, 5, 0.2));

    @Option(
            names = "--size",
            paramLabel = "N",
            description = "The points on each side (default: 512).",
            converter = Positive.class)
    private int size = 512;

    @Option(
            names = "--steps",
            paramLabel = "K",
            description = "The number of steps (default: 1000).",
            converter = Positive.class)
    private int steps = 1000;

    @Option(names = "--png", paramLabel = "FILE", description = "Where to write a picture of the plate.")
    private @Nullable Path png;

    private record Wave(int down, int across, double height) {}

    /** {@code pixels} are this member's rows, or empty if no picture is wanted. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Summary(long checksum, double worstError, int[] pixels) {}

    /** The default does not depend on the nodes, so a resume on other nodes needs no resize. */
    @Override
    public int defaultElements(Tempo tempo) {
        return 12;
    }

    @Override
    public void readInput() {
        if (png != null) {
            BadInputException.checkWritable(png);
        }
    }

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) throws IOException {
        int n = size;
        int count = steps;
        boolean draws = png != null;
        List<Summary> summaries = tempo.compute(
                ArraySpec.of(elements).named("plate"),
                Steps.of(count, self -> start(rowsOf(self, n), n), (self, rows, step) -> relax(self, rows, n))
                        .describedAs("size " + n)
                        .resizedBy((self, saved) -> takeRows(rowsOf(self, n), saved, n))
                        .finish((self, rows) -> summarise(rows, rowsOf(self, n).from(), n, count, draws)));

        if (png != null) {
            BufferedImage image = new BufferedImage(n, n, BufferedImage.TYPE_INT_RGB);
            image.setRGB(
                    0,
                    0,
                    n,
                    n,
                    summaries.stream()
                            .flatMapToInt(each -> Arrays.stream(each.pixels))
                            .toArray(),
                    0,
                    n);
            try (OutputStream file = Files.newOutputStream(png)) {
                ImageIO.write(image, "png", file);
            }
        }
        double worstError =
                summaries.stream().mapToDouble(Summary::worstError).max().orElseThrow();
        out.printf(Locale.ROOT, "grid = %d x %d, steps = %d, worst error = %.1e%n", n, n, count, worstError);
        out.printf(
                "checksum %016x%n",
                summaries.stream().mapToLong(Summary::checksum).sum());
        return worstError <= 1e-10;
    }

    @Override
    public boolean endsWithItsOwnLine() {
        return true;
    }

    private static Block rowsOf(Member self, int n) {
        return rowsOf(self.index(), self.size(), n);
    }

    /** With more members than rows, the last ones get none. */
    private static Block rowsOf(int member, int members, int n) {
        return member < n ? Block.of(n, member, Math.min(n, members)) : new Block(n, n);
    }

    /** Takes a block's rows from a checkpoint of another member count. It reads only the states that hold some. */
    private static double[][] takeRows(Block block, List<double[][]> saved, int n) {
        double[][] rows = new double[block.length()][];
        for (int member = 0; member < saved.size(); member++) {
            Block old = rowsOf(member, saved.size(), n);
            int from = Math.max(block.from(), old.from());
            int to = Math.min(block.to(), old.to());
            if (from < to) {
                System.arraycopy(saved.get(member), from - old.from(), rows, from - block.from(), to - from);
            }
        }
        return rows;
    }

    private static double[][] start(Block block, int n) {
        double[][] across = wavesAcross(n);
        return IntStream.range(block.from(), block.to())
                .mapToObj(i -> exactRow(i, 0, n, across))
                .toArray(double[][]::new);
    }

    /**
     * Takes one step. The first and last point of each row are boundary values, which never change. To avoid
     * allocation, a row's new values are written into the array that held the old row above it.
     */
    private static double[][] relax(Member self, double[][] rows, int n) {
        if (rows.length == 0) {
            return rows;
        }
        boolean isFirst = self.index() == 0;
        boolean isLast = rowsOf(self, n).to() == n;
        if (!isFirst) self.send(self.index() - 1, HALO, rows[0]);
        if (!isLast) self.send(self.index() + 1, HALO, rows[rows.length - 1]);
        double[] above = isFirst ? edge(1, n) : self.receive(self.index() - 1, HALO);
        double[] last = isLast ? edge(0, n) : self.receive(self.index() + 1, HALO);

        for (int i = 0; i < rows.length; i++) {
            double[] row = rows[i];
            double[] below = i + 1 < rows.length ? rows[i + 1] : last;
            for (int j = 1; j <= n; j++) {
                above[j] = 0.25 * (above[j] + below[j] + row[j - 1] + row[j + 1]);
            }
            above[0] = row[0];
            above[n + 1] = row[n + 1];
            rows[i] = above;
            above = row;
        }
        self.declareWork(Duration.ofNanos((long) rows.length * n));
        return rows;
    }

    private static double[] edge(double temperature, int n) {
        double[] row = new double[n + 2];
        Arrays.fill(row, temperature);
        return row;
    }

    /** StrictMath gives the same bits on every machine. */
    private static double[][] wavesAcross(int n) {
        return WAVES.stream()
                .map(wave -> IntStream.rangeClosed(0, n)
                        .mapToDouble(j -> StrictMath.sin(wave.across * j * Math.PI / (n + 1)))
                        .toArray())
                .toArray(double[][]::new);
    }

    private static double[] exactRow(int i, int step, int n, double[][] across) {
        double angle = Math.PI / (n + 1);
        double[] row = edge(1 - (i + 1.0) / (n + 1), n);
        for (int w = 0; w < across.length; w++) {
            Wave wave = WAVES.get(w);
            double shrink = (StrictMath.cos(wave.down * angle) + StrictMath.cos(wave.across * angle)) / 2;
            double height = wave.height * StrictMath.pow(shrink, step) * StrictMath.sin(wave.down * (i + 1) * angle);
            for (int j = 1; j <= n; j++) {
                row[j] += height * across[w][j];
            }
        }
        return row;
    }

    /** The checksum is a sum over the points, so it does not depend on how they are divided. */
    private static Summary summarise(double[][] rows, int firstRow, int n, int steps, boolean draws) {
        double[][] across = wavesAcross(n);
        int[] pixels = new int[draws ? rows.length * n : 0];
        long checksum = 0;
        double worstError = 0;
        for (int i = 0; i < rows.length; i++) {
            double[] exact = exactRow(firstRow + i, steps, n, across);
            for (int j = 1; j <= n; j++) {
                checksum += scramble(Double.doubleToLongBits(rows[i][j]) + scramble((long) (firstRow + i) * n + j));
                worstError = Math.max(worstError, Math.abs(rows[i][j] - exact[j]));
                if (draws) {
                    pixels[i * n + j - 1] =
                            Color.HSBtoRGB(0.67f * (1 - Math.clamp((float) rows[i][j] / 1.4f, 0, 1)), 0.85f, 1);
                }
            }
        }
        return new Summary(checksum, worstError, pixels);
    }

    private static long scramble(long bits) {
        long mixed = (bits ^ bits >>> 31) * 0x9E3779B97F4A7C15L;
        return mixed ^ mixed >>> 29;
    }
}
