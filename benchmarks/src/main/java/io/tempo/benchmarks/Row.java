package io.tempo.benchmarks;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A benchmark with one figure.
 *
 * @param peer null if the bar is on Tempo's own figure, and not on a ratio
 * @param scale what a figure is divided by, to give the unit that {@code work} names
 */
record Row(String name, String work, Trial ours, @Nullable Trial peer, double bar, double scale, Comparison comparison)
        implements Benchmark {
    static final double NO_BAR = Double.NaN;

    Row(String name, String work, Trial ours, @Nullable Trial peer, double bar, double scale) {
        this(name, work, ours, peer, bar, scale, Comparison.MEDIANS);
    }

    Row comparing(Comparison other) {
        return new Row(name, work, ours, peer, bar, scale, other);
    }

    @Override
    public String tableHead() {
        return "| Work | Tempo | Peer | Peer's figure | Ratio | Bar | Met |\n|---|---|---|---|---|---|---|";
    }

    @Override
    public String measure(int askedRuns) throws IOException, InterruptedException {
        int runs = comparison.runs(askedRuns);
        double[] own = new double[runs];
        double[] theirs = new double[runs];
        for (int run = 0; run < runs; run++) {
            own[run] = ours.run()[0] / scale;
            theirs[run] = peer == null ? 1 : peer.run()[0] / scale;
        }
        double result = comparison.ratio(new Figures(own), new Figures(theirs));
        return String.join(
                " | ",
                "| " + work,
                new Figures(own).toString(),
                peer == null ? "" : peer.who(),
                peer == null ? "" : new Figures(theirs).toString(),
                peer == null ? "" : Figures.rounded(result),
                Double.isNaN(bar) ? "" : Figures.plain(bar),
                Double.isNaN(bar) ? "|" : result <= bar ? "yes |" : "**no** |");
    }
}
