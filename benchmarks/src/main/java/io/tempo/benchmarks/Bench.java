package io.tempo.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bin/bench}. */
@Command(
        name = "bench",
        mixinStandardHelpOptions = true,
        description = "Runs Tempo and its peers in turn, and prints a Markdown table.")
public final class Bench implements Callable<Integer> {
    private static final int MOST_MPI_RANKS = 64;

    @Option(
            names = "--runs",
            description = "Fresh processes for each side of each benchmark. Default: ${DEFAULT-VALUE}.")
    private int runs = 5;

    @Option(names = "--scaling", description = "Print the cost of an allreduce against the number of members instead.")
    private boolean isScaling;

    @Parameters(paramLabel = "NAME", description = "The benchmarks to run. Default: all.")
    private List<String> names = new ArrayList<>();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<String> known = Row.ALL.stream().map(Row::name).toList();
        if (!known.containsAll(names) || runs < 1) {
            System.err.println("Give at least one run, and names from: " + String.join(" ", known));
            return CommandLine.ExitCode.USAGE;
        }
        if (isScaling) {
            printScaling();
            return 0;
        }
        System.out.println(
                "| Work | Tempo | Peer | Peer's figure | Ratio | Bar | Met |\n|---|---|---|---|---|---|---|");
        for (Row row : Row.ALL) {
            if (names.isEmpty() || names.contains(row.name())) {
                System.out.println(row.measure(runs));
            }
        }
        return 0;
    }

    private void printScaling() throws IOException, InterruptedException {
        System.out.println("members Tempo \"Open MPI\"");
        for (int members : new int[] {2, 4, 16, 64, 1024, 16_384, 262_144}) {
            double peer =
                    members <= MOST_MPI_RANKS ? median(Trial.sharedMemoryMpi("allreduce", members, 1)) : Double.NaN;
            System.out.println(members + " " + median(Trial.tempo("allreduce", members, 1)) + " " + peer);
        }
    }

    private double median(Trial trial) throws IOException, InterruptedException {
        double[] figures = new double[runs];
        for (int run = 0; run < runs; run++) {
            figures[run] = trial.run();
        }
        return new Figures(figures).median();
    }
}
