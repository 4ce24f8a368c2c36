package io.tempo.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One side of a benchmark: a command, and how its figures are read. Each run is a fresh process. */
record Trial(String who, List<String> command, Reading reading) {
    private static final String MPI_PEER = System.getProperty("benchmarks.mpi-peer", "peer");
    private static final String TEMPO_COMMAND = System.getProperty("benchmarks.tempo-command", "tempo");

    /** Tempo's NAS samples and the reference programs both print such a line. */
    private static final Pattern NAS_SECONDS = Pattern.compile("seconds += +([0-9.]+)");

    enum Reading {
        /** The command prints one figure on each line. */
        PRINTED,
        /** The figure is the microseconds from the command's start to its end. */
        WALL_TIME,
        /** The figure is the microseconds of a NAS benchmark's timed section. */
        NAS_SECTION
    }

    /** Starts Tempo's side with plain {@code java}. */
    static Trial tempo(String work, int count, int length, String... jvmOptions) {
        return new Trial(
                "Tempo", java(TempoWork.class, List.of(jvmOptions), work, "" + count, "" + length), Reading.PRINTED);
    }

    /** Starts a work on two nodes with {@code bin/tempo run}. */
    static Trial tempoRun(Class<?> main, List<String> settings, String... arguments) {
        List<String> command = new ArrayList<>(List.of(TEMPO_COMMAND, "run", "--nodes", "2"));
        command.addAll(settings);
        command.addAll(List.of("--classpath", System.getProperty("benchmarks.classes", "classes"), main.getName()));
        command.addAll(List.of(arguments));
        return new Trial("Tempo", command, Reading.PRINTED);
    }

    static Trial sample(Reading reading, String... arguments) {
        List<String> command = new ArrayList<>(List.of(TEMPO_COMMAND, "sample"));
        command.addAll(List.of(arguments));
        return new Trial("Tempo", command, reading);
    }

    static Trial pekko(String work, int count) {
        return new Trial(
                work.startsWith("artery") ? "Pekko actors over Artery" : "Pekko actors",
                java(PekkoWork.class, List.of(), work, "" + count),
                Reading.PRINTED);
    }

    static Trial sharedMemoryMpi(String work, int ranks, int length) {
        return mpi(false, ranks, Reading.PRINTED, MPI_PEER, work, "" + length);
    }

    static Trial tcpMpi(String work, int length) {
        return mpi(true, 2, Reading.PRINTED, MPI_PEER, work, "" + length);
    }

    static Trial startOfMpi(int ranks) {
        return mpi(true, ranks, Reading.WALL_TIME, MPI_PEER, "start", "1");
    }

    static Trial nasReference(Path program, boolean isOnTcp) {
        return mpi(isOnTcp, 2, Reading.NAS_SECTION, program.toString());
    }

    private static Trial mpi(boolean isOnTcp, int ranks, Reading reading, String... program) {
        // With more ranks than cores Open MPI must yield. It must be told so, since it may count other cores than ours.
        int cores = Runtime.getRuntime().availableProcessors();
        boolean isOversubscribed = ranks > cores;
        List<String> command = new ArrayList<>(List.of("mpirun", "--allow-run-as-root", "--oversubscribe"));
        command.addAll(List.of("--bind-to", isOversubscribed ? "none" : "core", "-n", "" + ranks));
        command.addAll(List.of("--mca", "pml", "ob1", "--mca", "btl", isOnTcp ? "self,tcp" : "self,vader"));
        command.addAll(List.of("--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo"));
        command.addAll(List.of("--mca", "mpi_yield_when_idle", isOversubscribed ? "1" : "0"));
        command.addAll(List.of(program));
        return new Trial(
                "Open MPI, " + (isOnTcp ? "TCP" : "shared memory")
                        + (isOversubscribed ? ", " + ranks + " ranks on " + cores + " cores" : ""),
                command,
                reading);
    }

    /** Adds an option to a command that is {@code java}. */
    Trial with(String jvmOption) {
        List<String> longer = new ArrayList<>(command);
        longer.add(1, jvmOption);
        return new Trial(who, longer, reading);
    }

    Trial by(String other) {
        return new Trial(other, command, reading);
    }

    Trial read(Reading other) {
        return new Trial(who, command, other);
    }

    static List<String> java(Class<?> main, List<String> jvmOptions, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(ProcessHandle.current().info().command().orElseThrow());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
        return command;
    }

    /** Returns the figures in the order in which the command gave them. There is at least one. */
    double[] run() throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        String output = outputOf(command);
        return switch (reading) {
            case PRINTED -> output.lines().mapToDouble(Double::parseDouble).toArray();
            case WALL_TIME -> new double[] {(System.nanoTime() - startNanos) / 1e3};
            case NAS_SECTION -> new double[] {nasSeconds(output) * 1e6};
        };
    }

    /** Runs a command to its end, and throws if it fails. */
    static String outputOf(List<String> command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("This failed: " + String.join(" ", command) + "\n" + output);
        }
        return output;
    }

    private double nasSeconds(String output) throws IOException {
        Matcher line = NAS_SECONDS.matcher(output);
        if (!line.find() || output.contains("UNSUCCESSFUL")) {
            throw new IOException("This gave no time for a verified run: " + String.join(" ", command) + "\n" + output);
        }
        return Double.parseDouble(line.group(1));
    }
}
