package io.tempo.benchmarks;

import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import java.util.Map;
import java.util.HashMap;
import java.nio.file.Path;
import java.nio.file.Files;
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

    @Option(
            names = "--nas",
            paramLabel = "FOLDER",
            description = "A folder with the NAS 3.4 MPI programs of class A that you have built, such as cg.A.x.")
    private @Nullable Path nasFolder;

    @Parameters(paramLabel = "NAME", description = "The benchmarks to run, as names or as patterns such as 'tcp-*'. Default: all.")
    private List<String> names = new ArrayList<>();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Benchmark> all = new ArrayList<>(Rows.ALL);
        all.addAll(TrafficRow.all());
        Map<String, String> skipped = new HashMap<>();
        addNasRows(all, skipped);
        if (runs < 1 || !names.stream().allMatch(name -> all.stream().anyMatch(row -> matches(name, row)))) {
            System.err.println("Give at least one run, and names from: "
                    + String.join(" ", all.stream().map(Benchmark::name).toList()));
            return CommandLine.ExitCode.USAGE;
        }
        if (isScaling) {
            printScaling();
            return 0;
        }
        String head = "";
        for (Benchmark row : all) {
            if (!names.isEmpty() && names.stream().noneMatch(name -> matches(name, row))) {
                continue;
            }
            if (skipped.containsKey(row.name())) {
                System.err.println("Skipping " + row.name() + ": " + skipped.get(row.name()));
                continue;
            }
            if (!head.equals(row.tableHead())) {
                System.out.println((head.isEmpty() ? "" : "\n") + row.tableHead());
                head = row.tableHead();
            }
            System.out.println(row.measure(runs));
        }
        return 0;
    }

    private void addNasRows(List<Benchmark> all, Map<String, String> skipped) {
        for (String kernel : Rows.NAS_KERNELS) {
            // bin/bench runs this in a folder of its own.
            Path program = Path.of(System.getProperty("benchmarks.caller-folder", ""))
                    .resolve(nasFolder == null ? Path.of("") : nasFolder)
                    .resolve(kernel + ".A.x");
            for (int nodes = 1; nodes <= 2; nodes++) {
                Row row = Rows.nas(kernel, nodes, program);
                all.add(row);
                if (nasFolder == null) {
                    skipped.put(row.name(), "it needs --nas, with the folder that holds " + kernel + ".A.x.");
                } else if (!Files.isExecutable(program)) {
                    skipped.put(row.name(), "there is no program " + program + ".");
                }
            }
        }
    }

    private static boolean matches(String pattern, Benchmark row) {
        return FilenameUtils.wildcardMatch(row.name(), pattern);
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
            figures[run] = trial.run()[0];
        }
        return new Figures(figures).median();
    }
}
