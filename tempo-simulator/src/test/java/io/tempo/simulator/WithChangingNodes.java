package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.ArraySpec;
import io.tempo.Chare;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** Starts jobs whose nodes come and go. */
abstract class WithChangingNodes extends WithCheckpoints {
    static final Tag<List<Integer>> NODES = Tag.of("nodes");
    static final Tag<Integer> NUMBER = Tag.of("number");
    static final Duration MILLI = Duration.ofMillis(1);
    static final long KEYS = 24;

    /** Starts a job without checkpoints. {@code settings} are those under {@code tempo}. */
    static Tempo job(int nodes, String settings) {
        return Tempo.start(ConfigFactory.parseString("tempo { transport = simulated, nodes = " + nodes
                + ", simulation { report = false, detection = 2ms }\n" + settings + "}"));
    }

    String checkpoints() {
        return "checkpoint { every-steps = 10, directory = " + ConfigUtil.quoteString(folder.toString()) + " }\n";
    }

    static String fault(String kind, int node, long atMicros) {
        return "simulation.faults += { kind = " + kind + "-node, node = " + node + ", at = " + atMicros + "us }\n";
    }

    static String joins(long atMicros) {
        return "simulation.faults += { kind = joining-node, at = " + atMicros + "us }\n";
    }

    static String seed(int seed) {
        return "simulation { seed = " + seed + ", jitter = 20us }\ntree-fan-out = " + (1 + seed % 3) + "\n";
    }

    /** Makes an array with hashed keys, in which each element has its key plus one as its value. */
    static Keyed<Long, Tally> tallies(Chare creator) {
        Keyed<Long, Tally> tallies = creator.keyed(Tally.class, KeyedSpec.<Long>named("tallies"), Tally.Simple::new);
        LongStream.range(0, KEYS).forEach(key -> tallies.at(key).work(Duration.ZERO, key + 1));
        return tallies;
    }

    static long keyOn(int node, Keyed<Long, Tally> tallies) {
        return tallies.gather(Tally::node).entrySet().stream()
                .filter(element -> element.getValue() == node)
                .findFirst()
                .orElseThrow()
                .getKey();
    }

    /** Runs the ring, checks its values, and returns the members' last nodes. */
    static List<Integer> nodesAfterRing(Tempo tempo, ArraySpec spec, int steps) {
        List<long[]> ends = tempo.compute(spec, ring(steps).finish((self, value) -> {
            self.receive(PASSED);
            return new long[] {value, self.node()};
        }));
        assertThat(ends.stream().map(end -> end[0])).isEqualTo(serialRing(steps));
        return ends.stream().map(end -> (int) end[1]).toList();
    }
}
