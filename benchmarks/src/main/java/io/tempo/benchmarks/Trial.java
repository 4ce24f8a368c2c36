package io.tempo.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One side of a benchmark: a command that prints one figure. Each run is a fresh process. */
record Trial(String who, List<String> command) {
    static final String MPI_PEER = System.getProperty("benchmarks.mpi-peer", "peer");

    static Trial tempo(String work, int count, int length, String... jvmOptions) {
        return new Trial("Tempo", java(TempoWork.class, List.of(jvmOptions), work, "" + count, "" + length));
    }

    static Trial pekko(String work, int count) {
        return new Trial(
                work.startsWith("artery") ? "Pekko actors over Artery" : "Pekko actors",
                java(PekkoWork.class, List.of(), work, "" + count));
    }

    static Trial sharedMemoryMpi(String work, int ranks, int length) {
        return mpi("Open MPI, shared memory", "self,vader", work, ranks, length);
    }

    static Trial tcpMpi(String work, int length) {
        return mpi("Open MPI, TCP", "self,tcp", work, 2, length);
    }

    private static Trial mpi(String who, String transports, String work, int ranks, int length) {
        // With more ranks than cores Open MPI must yield, and it must be told, since it may count other cores than
        // ours.
        boolean isCrowded = ranks > Runtime.getRuntime().availableProcessors();
        return new Trial(
                who,
                List.of(
                        "mpirun",
                        "--allow-run-as-root",
                        "--oversubscribe",
                        "--bind-to",
                        isCrowded ? "none" : "core",
                        "-n",
                        "" + ranks,
                        "--mca",
                        "pml",
                        "ob1",
                        "--mca",
                        "btl",
                        transports,
                        "--mca",
                        "btl_tcp_if_include",
                        "lo",
                        "--mca",
                        "oob_tcp_if_include",
                        "lo",
                        "--mca",
                        "mpi_yield_when_idle",
                        isCrowded ? "1" : "0",
                        MPI_PEER,
                        work,
                        "" + length));
    }

    Trial with(String jvmOption) {
        List<String> longer = new ArrayList<>(command);
        longer.add(1, jvmOption);
        return new Trial(who, longer);
    }

    Trial by(String other) {
        return new Trial(other, command);
    }

    static List<String> java(Class<?> main, List<String> jvmOptions, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(ProcessHandle.current().info().command().orElseThrow());
        command.addAll(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
        return command;
    }

    double run() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("This failed: " + String.join(" ", command) + "\n" + output);
        }
        return Double.parseDouble(output.strip());
    }
}
