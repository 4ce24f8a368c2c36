package io.tempo.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** AMPI, Charm++'s MPI on user-level threads, as a peer. The user builds it, as a {@code multicore} build. */
final class Ampi {
    private static final String SOURCE = System.getProperty("benchmarks.mpi-peer-source", "peer.c");
    private static final String PROGRAM = "./ampi-peer";

    private final Path compiler;

    Ampi(Path folder) {
        compiler = folder.resolve("bin").resolve("ampicc");
    }

    /** Runs {@code peer.c} in one process, with a worker thread for each core. It needs {@link #compilePeer}. */
    static Trial trial(String work, int ranks, int length) {
        int cores = Math.min(ranks, Runtime.getRuntime().availableProcessors());
        return new Trial(
                "AMPI",
                List.of(PROGRAM, work, "" + length, "+p" + cores, "+vp" + ranks, "++quiet"),
                Trial.Reading.PRINTED);
    }

    static boolean runs(Trial trial) {
        return trial.command().getFirst().equals(PROGRAM);
    }

    Path compiler() {
        return compiler;
    }

    boolean isBuilt() {
        return Files.isExecutable(compiler);
    }

    void compilePeer() throws IOException, InterruptedException {
        Trial.outputOf(List.of(compiler.toString(), "-O2", "-o", PROGRAM, SOURCE));
    }
}
