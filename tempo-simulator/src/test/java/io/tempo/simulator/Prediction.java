package io.tempo.simulator;

import com.typesafe.config.ConfigFactory;
import io.tempo.Body;
import io.tempo.Member;
import io.tempo.Tempo;
import java.time.Duration;

/** Predicts how long one collective call takes, with one member on each node. */
final class Prediction {
    private Prediction() {}

    /** Returns the microseconds from a common start to the last member's return. */
    static double micros(int nodes, String forced, Body<Member> call) {
        try (Tempo tempo = Tempo.start(ConfigFactory.parseString("tempo { transport = simulated, nodes = " + nodes
                + ", simulation { report = false, jitter = 0 }, collectives { " + forced + " } }"))) {
            Duration start = Duration.ofSeconds(1);
            return tempo
                            .<Long>compute(nodes, self -> {
                                self.sleep(start.minus(self.now()));
                                call.run(self);
                                long took = self.now().minus(start).toNanos();
                                // Wait, since an early result would compete with the call for node 0's link.
                                self.sleep(start);
                                return took;
                            })
                            .stream()
                            .mapToLong(Long::longValue)
                            .max()
                            .orElseThrow()
                    / 1e3;
        }
    }
}
