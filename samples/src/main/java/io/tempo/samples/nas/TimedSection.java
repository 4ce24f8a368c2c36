package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Op;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;

/** The part of a kernel that NAS times. It reads the job's clock, so a simulated run prints the same every time. */
final class TimedSection {
    private final Member self;
    private final Duration start;

    private TimedSection(Member self) {
        this.self = self;
        start = self.now();
    }

    /** Waits for all members, and starts the clock. */
    static TimedSection begin(Member self) {
        self.barrier();
        return new TimedSection(self);
    }

    /** Returns the seconds that the slowest member took. All members must call it. */
    double end() {
        return self.allreduce(self.now().minus(start).toNanos(), Op.max()) / 1e9;
    }

    /** Prints the time and the rate. The rate is 0 if no time has passed, which happens in the simulator. */
    static void report(PrintWriter out, double seconds, double operations) {
        double millionsPerSecond = seconds > 0 ? operations / seconds / 1e6 : 0;
        out.printf(Locale.ROOT, "seconds = %.3f%nMop/s = %.2f%n", seconds, millionsPerSecond);
    }
}
