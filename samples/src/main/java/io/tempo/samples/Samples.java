package io.tempo.samples;

import io.tempo.samples.amr.Amr;
import io.tempo.samples.bfs.Bfs;
import io.tempo.samples.embedded.Embedded;
import io.tempo.samples.nas.Cg;
import io.tempo.samples.nas.Ep;
import io.tempo.samples.nas.Ft;
import io.tempo.samples.nas.Is;
import io.tempo.samples.nas.Mg;
import io.tempo.samples.shop.Shop;
import java.util.List;

/** The catalogue of samples. */
public final class Samples {
    private Samples() {}

    /** Returns a new instance of each sample, simplest first. */
    public static List<Sample> all() {
        return List.of(
                new Ring(),
                new Pi(),
                new Farm(),
                new Stencil(),
                new Ep(),
                new Cg(),
                new Is(),
                new Mg(),
                new Ft(),
                new WordCount(),
                new KMeans(),
                new Coupler(),
                new Jacobi(),
                new Imbalanced(),
                new Philosophers(),
                new Bfs(),
                new Queens(),
                new Uts(),
                new Bank(),
                new Amr(),
                new Shop(),
                new Embedded());
    }
}
