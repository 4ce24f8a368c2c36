package io.tempo.benchmarks;

import static io.tempo.benchmarks.Trial.Reading.NAS_SECTION;
import static io.tempo.benchmarks.Trial.Reading.WALL_TIME;
import static io.tempo.benchmarks.Trial.pekko;
import static io.tempo.benchmarks.Trial.sharedMemoryMpi;
import static io.tempo.benchmarks.Trial.tempo;

import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;

/** The list of the benchmarks that have one figure, apart from the {@link LocalRows}. */
final class Rows {
    private static final int MEBIBYTE = (1 << 20) / Double.BYTES;
    private static final String TWO = "-Dtempo.nodes=2";
    private static final String THREE = "-Dtempo.nodes=3";
    private static final String ARTERY = "-Dtempo.cluster.link=artery";
    private static final String LONG_WARM_UP = "-Dbenchmarks.warm-up-ms=12000";

    static final List<Row> ALL = List.of(
            micros("round-trip-pekko", "round trip, `double[1]`", tempo("round-trip", 2, 1), pekko("round-trip", 1), 2),
            micros(
                    "in-place-2",
                    "allreduce in place, 1 MiB, 2 members",
                    tempo("allreduce-in-place", 2, MEBIBYTE),
                    sharedMemoryMpi("allreduce-in-place", 2, MEBIBYTE),
                    1),
            micros(
                    "in-place-8",
                    "allreduce in place, 1 MiB, 8 members",
                    tempo("allreduce-in-place", 8, MEBIBYTE),
                    sharedMemoryMpi("allreduce-in-place", 8, MEBIBYTE),
                    0.4),
            millis(
                    "bcast",
                    "bcast in place, 16 MiB, 8 members",
                    tempo("bcast-in-place", 8, 16 * MEBIBYTE),
                    sharedMemoryMpi("bcast-in-place", 8, 16 * MEBIBYTE),
                    0.8),
            millis(
                    "many-senders",
                    "a million messages from " + PekkoWork.SENDERS + " senders to one receiver",
                    tempo("many-senders", 1_000_000, PekkoWork.SENDERS),
                    pekko("many-senders", 1_000_000),
                    Row.NO_BAR),
            millis("spawn", "40,000 spawns", tempo("spawn", 40_000, 1), pekko("spawn", 40_000), 1),
            micros(
                    "last-first",
                    "taking each of 100,000 messages last first",
                    tempo("last-first", 100_000, 1),
                    tempo("last-first", 10_000, 1).by("Tempo, 10,000"),
                    2),
            micros(
                    "order",
                    "two JVMs: round trip of an order with ten lines, through Kryo",
                    Trial.tempoRun(TempoWork.class, List.of(), "order-round-trip", "2", "1"),
                    pekko("artery-order-round-trip", 1),
                    Row.NO_BAR),
            micros(
                    "artery-round-trip",
                    "Artery wire: round trip",
                    tempo("round-trip", 2, 1, TWO, ARTERY, LONG_WARM_UP),
                    pekko("artery-round-trip", 1).with(LONG_WARM_UP),
                    1),
            millis(
                    "artery-one-way",
                    "Artery wire: a million one-way messages",
                    tempo("one-way", 1_000_000, 1, TWO, ARTERY),
                    pekko("artery-one-way", 1_000_000),
                    0.33),
            millis(
                    "cg",
                    "`cg` class A, 2 members",
                    tempo("cg", 2, 1),
                    tempo("cg-serial", 1, 1).by("the same loops in one thread"),
                    0.6),
            millis(
                    "trace",
                    "`cg` class A, 2 members, with a trace",
                    tempo("cg", 2, 1, "-Dtempo.trace.file=trace.json"),
                    tempo("cg", 2, 1).by("Tempo, no trace"),
                    1.1),
            millis(
                    "checkpoint",
                    "a checkpoint of 1 GiB",
                    tempo("checkpoint", 1024, 1),
                    tempo("plain-write", 1024, 1).by("a plain synced write"),
                    2),
            new Row(
                    "simulation",
                    "ten allreduces on 1,024 simulated nodes of 64 members, s",
                    tempo(
                            "ten-allreduces",
                            1024 * 64,
                            1,
                            "-Dtempo.transport=simulated",
                            "-Dtempo.nodes=1024",
                            "-Dtempo.simulation.report=false"),
                    null,
                    60,
                    1e6),
            growth(
                    "growth-message",
                    "each MiB of a message of 1,100 MiB between two JVMs",
                    "large-each",
                    1100,
                    5000,
                    TWO),
            growth(
                    "growth-array",
                    "each of 1,000,000 members that start, pass a message and allreduce",
                    "crowd-each",
                    1_000_000,
                    3000),
            growth("growth-unread", "each of 10,000,000 unread messages", "unread-each", 10_000_000, 2000),
            growth("growth-nesting", "each of 490 levels of nesting", "nested-each", 490, 300),
            new Row(
                    "crowd",
                    "a million members pass a message and allreduce in 4 GiB, s",
                    tempo("crowd", 1_000_000, 1, "-Xmx4g"),
                    null,
                    20,
                    1e6),
            seconds(
                    "start",
                    "`bin/tempo sample pi --nodes 3`, from command to end",
                    Trial.sample(WALL_TIME, "pi", "--nodes", "3"),
                    Trial.startOfMpi(3),
                    6),
            seconds(
                    "start-java",
                    "three nodes and ten allreduces with plain `java`, from command to end",
                    tempo("ten-allreduces", 3, 1, THREE).read(WALL_TIME),
                    Trial.startOfMpi(3),
                    6),
            new Row("idle-bytes", "an idle chare, bytes", tempo("idle-bytes", 200_000, 1), null, 1500, 1),
            new Row("idle-cpu", "an idle job in one JVM, % of a core", tempo("idle-percent", 10_000, 1), null, 2, 1),
            new Row(
                    "idle-cpu-3",
                    "an idle job of three nodes, % of a core",
                    tempo("idle-percent", 10_000, 1, THREE),
                    null,
                    1,
                    1),
            new Row(
                    "split",
                    "heap kept by each of 100,000 rounds of split and allreduce on three nodes, bytes",
                    tempo("split-growth", 6, 100_000, THREE),
                    null,
                    10,
                    1));

    static final List<String> NAS_KERNELS = List.of("cg", "ep", "ft", "is", "mg");

    private Rows() {}

    static Row nas(String kernel, int nodes, Path reference) {
        return seconds(
                "nas-" + kernel + "-" + nodes,
                "`" + kernel + "` class A, 2 members in " + (nodes == 1 ? "one JVM" : "two JVMs"),
                Trial.sample(NAS_SECTION, kernel, "--class", "A", "--elements", "2", "--nodes", "" + nodes),
                Trial.nasReference(reference, nodes > 1),
                1.3);
    }

    private static Row seconds(String name, String work, Trial ours, Trial peer, double bar) {
        return new Row(name, work + ", s", ours, peer, bar, 1e6);
    }

    static Row micros(String name, String work, Trial ours, Trial peer, double bar) {
        return new Row(name, work + ", µs", ours, peer, bar, 1);
    }

    /** Compares a size with a tenth of it, which gets a tenth of the heap too. */
    private static Row growth(String name, String work, String trial, int size, int heapMebibytes, String... options) {
        BiFunction<Integer, Integer, Trial> sized = (count, heap) -> tempo(trial, count, 1, options)
                .with("-Xmx" + heap + "m")
                .with("-Dtempo.cluster.jvm-options.0=-Xmx" + heap + "m");
        return micros(
                name,
                work + ", in a heap of " + heapMebibytes + " MiB",
                sized.apply(size, heapMebibytes),
                sized.apply(size / 10, heapMebibytes / 10).by("Tempo, a tenth of both"),
                2);
    }

    static Row millis(String name, String work, Trial ours, Trial peer, double bar) {
        return new Row(name, work + ", ms", ours, peer, bar, 1e3);
    }
}
