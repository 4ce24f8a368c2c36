import com.typesafe.config.ConfigFactory;
import io.tempo.Body;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Checks the choice of algorithms in the simulator. Each cell is the predicted time of "auto" over that of the best
 * forced algorithm, which is named if it is more than 5% faster. Usage: bin/tempo run scripts/Algorithms.java [NAME...]
 */
public class Algorithms {
    static final int[] NODES = {2, 3, 8, 24, 64, 256, 1024};

    /** Larger jobs are left out, since all nodes share this JVM's heap. */
    static final long MOST_BYTES = 1L << 28;

    record Case(String collective, int bytes, String... algorithms) {}

    static final List<Case> CASES = List.of(
            new Case("barrier", 0, "dissemination", "binomial"),
            new Case("bcast", 8, "binomial", "chain", "binary-tree"),
            new Case("bcast", 64 << 10, "binomial", "chain", "binary-tree"),
            new Case("bcast", 1 << 20, "binomial", "chain", "binary-tree"),
            new Case("bcast", 16 << 20, "binomial", "chain", "binary-tree"),
            new Case("reduce", 8, "binomial", "direct"),
            new Case("reduce", 64 << 10, "binomial", "direct"),
            new Case("allreduce", 8, "recursive-doubling", "binomial", "recursive-halving"),
            new Case("allreduce", 32 << 10, "recursive-doubling", "binomial", "recursive-halving", "pairwise"),
            new Case("allreduce", 256 << 10, "recursive-doubling", "binomial", "recursive-halving", "pairwise"),
            new Case("allreduce", 4 << 20, "recursive-doubling", "recursive-halving", "pairwise"),
            new Case("gather", 8, "binomial", "direct"),
            new Case("gather", 64 << 10, "binomial", "direct"),
            new Case("scatter", 8, "binomial", "direct"),
            new Case("scatter", 64 << 10, "binomial", "direct"),
            new Case("allgather", 8, "bruck", "ring"),
            new Case("allgather", 64 << 10, "bruck", "ring"),
            new Case("scan", 8, "recursive-doubling", "allgather"));

    public static void main(String[] names) {
        System.out.print("| Call | Bytes |");
        Arrays.stream(NODES).forEach(nodes -> System.out.print(" " + nodes + " |"));
        System.out.println("\n|---|---|" + "---|".repeat(NODES.length));
        for (Case each : CASES) {
            if (names.length == 0 || List.of(names).contains(each.collective)) {
                System.out.print("| " + each.collective + " | " + each.bytes + " |");
                Arrays.stream(NODES).forEach(nodes -> System.out.print(" " + cell(each, nodes) + " |"));
                System.out.println();
            }
        }
    }

    static String cell(Case each, int nodes) {
        if ((long) each.bytes * nodes * (each.collective.equals("allgather") ? nodes : 1) > MOST_BYTES) {
            return "";
        }
        Map<String, Double> forced = new TreeMap<>();
        for (String algorithm : each.algorithms) {
            // These two send a message between every pair of nodes.
            if (nodes <= 64 || !List.of("pairwise", "ring").contains(algorithm)) {
                forced.put(algorithm, seconds(each, nodes, algorithm));
            }
        }
        Map.Entry<String, Double> best = Collections.min(forced.entrySet(), Comparator.comparing(Map.Entry::getValue));
        double ratio = seconds(each, nodes, "auto") / best.getValue();
        return String.format(Locale.ROOT, "%.2f%s", ratio, ratio > 1.05 ? " " + best.getKey() : "");
    }

    static double seconds(Case each, int nodes, String algorithm) {
        Body<Member> call = call(each.collective, each.bytes / Double.BYTES);
        Duration start = Duration.ofSeconds(1);
        try (Tempo tempo = Tempo.start(ConfigFactory.parseMap(Map.of(
                "tempo.transport", "simulated",
                "tempo.nodes", nodes,
                "tempo.simulation.report", false,
                "tempo.collectives." + each.collective, algorithm)))) {
            List<Duration> ends = tempo.compute(nodes, self -> {
                self.sleep(start.minus(self.now()));
                call.run(self);
                Duration end = self.now();
                // An early result would take node 0's link from the call.
                self.sleep(start);
                return end;
            });
            return Collections.max(ends).minus(start).toNanos() / 1e9;
        }
    }

    static Body<Member> call(String collective, int length) {
        return switch (collective) {
            case "barrier" -> Member::barrier;
            case "bcast" -> self -> self.bcastInPlace(0, new double[length]);
            case "reduce" -> self -> self.reduce(0, new double[length], Op.sum());
            case "allreduce" -> self -> self.allreduceInPlace(new double[length], Op.sum());
            case "gather" -> self -> self.gather(0, new double[length]);
            case "scatter" -> self -> self.scatter(0, Collections.nCopies(self.size(), new double[length]));
            case "allgather" -> self -> self.allgather(new double[length]);
            default -> self -> self.scan(new double[length], Op.sum());
        };
    }
}
