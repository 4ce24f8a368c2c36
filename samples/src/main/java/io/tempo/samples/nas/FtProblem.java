package io.tempo.samples.nas;

import java.util.List;
import java.util.stream.IntStream;

/** A size of the FT kernel, with the published checksum of each time step. The sides are powers of two. */
record FtProblem(int nx, int ny, int nz, List<Checksum> checksums) {
    static final FtProblem S = new FtProblem(
            64,
            64,
            64,
            List.of(
                    new Checksum(554.6087004964, 484.5363331978),
                    new Checksum(554.6385409189, 486.5304269511),
                    new Checksum(554.6148406171, 488.3910722336),
                    new Checksum(554.5423607415, 490.1273169046),
                    new Checksum(554.4255039624, 491.7475857993),
                    new Checksum(554.2683411902, 493.2597244941)));
    static final FtProblem W = new FtProblem(
            128,
            128,
            32,
            List.of(
                    new Checksum(567.3612178944, 529.3246849175),
                    new Checksum(563.1436885271, 528.2149986629),
                    new Checksum(559.4024089970, 527.0996558037),
                    new Checksum(556.0698047020, 526.0027904925),
                    new Checksum(553.0898991250, 524.9400845633),
                    new Checksum(550.4159734538, 523.9212247086)));
    static final FtProblem A = new FtProblem(
            256,
            256,
            128,
            List.of(
                    new Checksum(504.6735008193, 511.4047905510),
                    new Checksum(505.9412319734, 509.8809666433),
                    new Checksum(506.9376896287, 509.8144042213),
                    new Checksum(507.7892868474, 510.1336130759),
                    new Checksum(508.5233095391, 510.4914655194),
                    new Checksum(509.1487099959, 510.7917842803)));

    record Checksum(double re, double im) {
        boolean isCloseTo(Checksum published) {
            return Math.hypot(re - published.re, im - published.im) / Math.hypot(published.re, published.im) <= 1e-12;
        }
    }

    int steps() {
        return checksums.size();
    }

    double points() {
        return (double) nx * ny * nz;
    }

    boolean isSolvedBy(List<Checksum> computed) {
        return computed.size() == steps()
                && IntStream.range(0, steps()).allMatch(i -> computed.get(i).isCloseTo(checksums.get(i)));
    }

    /** Returns NAS's nominal count of floating-point operations. */
    double operations() {
        double log = Math.log(points());
        return points() * (14.8157 + 7.19641 * log + (5.23518 + 7.21113 * log) * steps());
    }
}
