package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.ArrayProxy;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.spi.Leader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Counts every frame on the simulated wire, to show that no node's share grows with the job. The property {@code
 * traffic-nodes} sets the size of the larger job, and has the counts printed.
 */
class TrafficTest {
    private static final int FEW_NODES = 64;
    private static final int MANY_NODES = Integer.getInteger("traffic-nodes", 256);
    private static final int MOST_PEERS = 40;
    private static final int MEMBERS_PER_NODE = 2;
    private static final Tag<Double> HALO = Tag.of("halo");
    private static final Tag<Boolean> GO = Tag.of("go");

    @TempDir
    private Path folder;

    @AutoClose
    private final Printed printed = new Printed();

    /** Both directions count. */
    private record Traffic(int peersOfNode0, int mostPeers, long bytesOfNode0, long mostBytesOfAWorker) {}

    private static double step(Member self, double value) {
        int left = (self.index() + self.size() - 1) % self.size();
        int right = (self.index() + 1) % self.size();
        self.send(left, HALO, value);
        self.send(right, HALO, value);
        double mean = (self.receive(left, HALO) + self.receive(right, HALO)) / 2;
        return mean + self.allreduce(mean, Op.sum()) / self.size();
    }

    private static Steps<Double, Double> tenSteps() {
        return Steps.<Double>of(10, self -> 1.0, (self, value, step) -> step(self, value));
    }

    @Test
    void aJobThatStepsAndSavesTalksToFewNodesAndGrowsWithTheLogarithm() {
        assertScales("steps", tempo -> tempo.join(tempo.array(MEMBERS_PER_NODE * tempo.nodes(), tenSteps())));
        assertThat(printed.lines()).containsOnly("checkpoint saved at step 10");
    }

    @Test
    void soDoCreationSendAllQuiescenceStopAndTheChecksForDeadlock() {
        assertScales("plain", tempo -> {
            ArrayProxy members = tempo.array(MEMBERS_PER_NODE * tempo.nodes(), self -> {
                self.receive(GO);
                // Long enough for the checks for deadlock to look at every node.
                self.sleep(Duration.ofMillis(1));
                self.barrier();
                self.receive(GO);
            });
            tempo.awaitQuiescence();
            tempo.sendAll(members, GO, true);
            tempo.awaitQuiescence();
            tempo.stop(members);
            tempo.join(members);
            tempo.awaitAll();
        });
    }

    /** What must reach node 0 from every node passes through the workers, so only the number of peers is bounded. */
    @Test
    void resultsLongWaitsAndTheStatusReachNode0ThroughFewNodes() {
        Traffic traffic = count("results", MANY_NODES, tempo -> {
            int size = tempo.nodes();
            assertThat(tempo.compute(size, tenSteps().finish((self, value) -> value + self.index())))
                    .isEqualTo(IntStream.range(0, size)
                            .mapToObj(index -> 1024.0 + index)
                            .toList());
            List<Integer> indices = tempo.compute(size, self -> {
                for (int second = 0; self.index() == 1 && second < 5; second++) {
                    self.sleep(Duration.ofSeconds(1));
                }
                self.barrier();
                return self.index();
            });
            assertThat(indices).isEqualTo(IntStream.range(0, size).boxed().toList());
            assertThat(tempo.status()).doesNotContain("Not every node");
        });
        assertThat(traffic.mostPeers).isLessThanOrEqualTo(MOST_PEERS);
    }

    @Test
    void forksReachMostNodesThroughFewPeersAndThenStealingStops() {
        Traffic traffic = count("forks", MANY_NODES, tempo -> {
            assertThat(Set.copyOf(WorkStealingTest.tree(tempo, 8 * MANY_NODES))).hasSizeGreaterThan(MANY_NODES / 2);
            // This returns only once no packet is under way.
            tempo.awaitQuiescence();
        });
        assertThat(traffic.mostPeers).isLessThanOrEqualTo(MOST_PEERS);
    }

    private void assertScales(String name, Consumer<Tempo> program) {
        Traffic few = count(name, FEW_NODES, program);
        Traffic many = count(name, MANY_NODES, program);
        assertThat(many.mostPeers).isLessThanOrEqualTo(MOST_PEERS);
        assertThat((double) many.mostBytesOfAWorker / few.mostBytesOfAWorker)
                .as("the growth from %s to %s", few, many)
                .isLessThanOrEqualTo(Math.log(MANY_NODES) / Math.log(FEW_NODES));
    }

    private Traffic count(String name, int nodes, Consumer<Tempo> program) {
        ClassLoader loader = getClass().getClassLoader();
        String settings = "tempo { transport = simulated, simulation.report = false, nodes = " + nodes
                + ", checkpoint { every-steps = 10, directory = "
                + ConfigUtil.quoteString(folder.resolve(name + nodes).toString()) + " } }";
        Simulation simulation = new Simulation(Leader.settings(ConfigFactory.parseString(settings), loader));
        try (Tempo tempo = Leader.start(simulation.open(loader))) {
            program.accept(tempo);
        }
        List<Set<Integer>> peers =
                Stream.<Set<Integer>>generate(HashSet::new).limit(nodes).toList();
        long[] bytes = new long[nodes];
        IntStream.range(0, nodes)
                .forEach(from -> simulation.network.bytesSentBy(from).forEach((to, sent) -> {
                    peers.get(from).add(to);
                    peers.get(to).add(from);
                    bytes[from] += sent;
                    bytes[to] += sent;
                }));
        Traffic traffic = new Traffic(
                peers.getFirst().size(),
                peers.stream().mapToInt(Set::size).max().orElseThrow(),
                bytes[0],
                Arrays.stream(bytes).skip(1).max().orElseThrow());
        if (System.getProperty("traffic-nodes") != null) {
            System.out.println(name + " on " + nodes + " nodes: " + traffic);
        }
        return traffic;
    }
}
