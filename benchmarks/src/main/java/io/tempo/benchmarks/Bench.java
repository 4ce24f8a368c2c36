package io.tempo.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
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
    private static final int MOST_AMPI_RANKS = 16_384;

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

    @Option(
            names = "--ampi",
            paramLabel = "FOLDER",
            description =
                    "A multicore build of Charm++ with AMPI that you have made: the folder that holds bin/ampicc.")
    private @Nullable Path ampiFolder;

    @Parameters(
            paramLabel = "NAME",
            description = "The benchmarks to run, as names or as patterns such as 'tcp-*'. Default: all.")
    private List<String> names = new ArrayList<>();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Benchmark> all = new ArrayList<>(LocalRows.ALL);
        all.addAll(Rows.ALL);
        all.addAll(StealRows.ALL);
        all.addAll(TrafficRow.all());
        all.addAll(KeyedRows.ALL);
        all.addAll(ShopRow.all());
        Map<String, String> skipped = new HashMap<>();
        addNasRows(all, skipped);
        if (runs < 1 || !names.stream().allMatch(name -> all.stream().anyMatch(row -> matches(name, row)))) {
            System.err.println("Give at least one run, and names from: "
                    + String.join(" ", all.stream().map(Benchmark::name).toList()));
            return CommandLine.ExitCode.USAGE;
        }
        String whyNoAmpi = prepareAmpi();
        if (isScaling) {
            printScaling(whyNoAmpi);
            return 0;
        }
        for (Row row : LocalRows.ALL) {
            if (whyNoAmpi != null && row.peer() != null && Ampi.runs(row.peer())) {
                skipped.put(row.name(), whyNoAmpi);
            }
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
            Path program =
                    inCallerFolder(nasFolder == null ? Path.of("") : nasFolder).resolve(kernel + ".A.x");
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

    /** Returns null once AMPI's side is ready to run, and otherwise why it cannot. */
    private @Nullable String prepareAmpi() throws IOException, InterruptedException {
        if (ampiFolder == null) {
            return "it needs --ampi, with the folder that holds bin/ampicc.";
        }
        Ampi ampi = new Ampi(inCallerFolder(ampiFolder));
        if (!ampi.isBuilt()) {
            return "there is no program " + ampi.compiler() + ".";
        }
        ampi.compilePeer();
        return null;
    }

    /** {@code bin/bench} runs this in a folder of its own. */
    private static Path inCallerFolder(Path path) {
        return Path.of(System.getProperty("benchmarks.caller-folder", "")).resolve(path);
    }

    private static boolean matches(String pattern, Benchmark row) {
        return FilenameUtils.wildcardMatch(row.name(), pattern);
    }

    private void printScaling(@Nullable String whyNoAmpi) throws IOException, InterruptedException {
        if (whyNoAmpi != null) {
            System.err.println("Skipping the column of AMPI: " + whyNoAmpi);
        }
        System.out.println("members Tempo \"Open MPI\" AMPI");
        String work = "allreduce-in-place";
        for (int members : new int[] {2, 4, 16, 64, 1024, 16_384, 262_144}) {
            double openMpi = members <= MOST_MPI_RANKS ? median(Trial.sharedMemoryMpi(work, members, 1)) : Double.NaN;
            double ampi =
                    whyNoAmpi == null && members <= MOST_AMPI_RANKS ? median(Ampi.trial(work, members, 1)) : Double.NaN;
            System.out.println(members + " " + median(Trial.tempo(work, members, 1)) + " " + openMpi + " " + ampi);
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
