package io.tempo.cli.report.analysis;

import java.io.Serializable;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * How long the members of a test's program compute. Each piece of work is up to a fifth longer or shorter than the mean.
 *
 * @param slowMember computes {@code factor} times as long as the others
 */
record Work(long seed, int members, long meanNanos, int slowMember, double factor) implements Serializable {
    Duration of(int member, int round) {
        double noise = new SplittableRandom((seed * 1000 + member) * 1000 + round).nextDouble(0.8, 1.2);
        return Duration.ofNanos(Math.round((double) meanNanos * noise * (member == slowMember ? factor : 1)));
    }

    Work even() {
        return new Work(seed, members, meanNanos, -1, 1);
    }
}
