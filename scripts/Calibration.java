import com.typesafe.config.ConfigFactory;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Times some calls on the real job, fits the simulator's latency and bandwidth to the shortest and the longest round
 * trip, and prints how far its predictions are off. The nodes' clocks must agree, as they do on one machine.
 */
public class Calibration {
    static final Tag<double[]> DATA = Tag.of("data");
    static final int[] SIZES = {8, 16 << 10, 256 << 10, 2 << 20};
    static final int REPEATS = 7;

    record Case(String call, int bytes) {}

    static final List<Case> CASES = Stream.of("round trip", "bcast", "allreduce")
            .flatMap(call -> Arrays.stream(SIZES).mapToObj(bytes -> new Case(call, bytes)))
            .toList();

    public static void main(String[] args) {
        double[] real;
        int nodes;
        try (Tempo tempo = Tempo.start()) {
            nodes = tempo.nodes();
            tempo.compute(nodes, Calibration::warmUp);
            real = tempo.<double[]>compute(nodes, Calibration::measure).getFirst();
        }
        long latencyNanos = Math.round(real[0] / 2 * 1e9);
        long bandwidth = Math.round(2.0 * SIZES[SIZES.length - 1] / (real[SIZES.length - 1] - real[0]));
        System.out.printf(Locale.ROOT, "%d nodes, latency = %dus, bandwidth = %dB%n", nodes, latencyNanos / 1000, bandwidth);

        try (Tempo tempo = Tempo.start(ConfigFactory.parseMap(Map.of(
                "tempo.transport", "simulated",
                "tempo.simulation.report", false,
                "tempo.simulation.latency", latencyNanos + "ns",
                "tempo.simulation.bandwidth", bandwidth)))) {
            double[] predicted = tempo.<double[]>compute(nodes, Calibration::measure).getFirst();
            System.out.println("| Call | Bytes | Real, ms | Predicted, ms | Error |\n|---|---|---|---|---|");
            for (int at = 0; at < real.length; at++) {
                System.out.printf(
                        Locale.ROOT,
                        "| %s | %d | %.2f | %.2f | %+.0f%% |%n",
                        CASES.get(at).call,
                        CASES.get(at).bytes,
                        1e3 * real[at],
                        1e3 * predicted[at],
                        100 * (predicted[at] / real[at] - 1));
            }
        }
    }

    static boolean warmUp(Member self) {
        for (int round = 0; round < 150; round++) {
            CASES.stream().filter(each -> each.bytes <= SIZES[1]).forEach(each -> call(self, each));
        }
        return true;
    }

    /** Returns, for each case, the median of the seconds from a common start to the last member's return. */
    static double[] measure(Member self) {
        return CASES.stream()
                .mapToDouble(each -> Stream.generate(() -> time(self, each))
                        .limit(REPEATS)
                        .sorted()
                        .toList()
                        .get(REPEATS / 2))
                .toArray();
    }

    static double time(Member self, Case each) {
        Duration start = self.bcast(0, self.now().plusMillis(60));
        self.sleep(start.minus(self.now()));
        call(self, each);
        double seconds = self.now().minus(start).toNanos() / 1e9;
        // A member that is done early must not put traffic in the way of the others.
        self.sleep(Duration.ofMillis(30));
        return self.allreduce(seconds, Op.max());
    }

    static void call(Member self, Case each) {
        double[] array = new double[each.bytes / Double.BYTES];
        if (each.call.equals("bcast")) {
            self.bcastInPlace(0, array);
        } else if (each.call.equals("allreduce")) {
            self.allreduceInPlace(array, Op.sum());
        } else if (self.index() == 0) {
            self.send(1, DATA, array);
            self.receive(DATA);
        } else if (self.index() == 1) {
            self.send(0, DATA, self.receive(DATA));
        }
    }
}
