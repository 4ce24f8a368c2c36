package io.tempo.benchmarks;

import static io.tempo.benchmarks.Comparison.BEST_OF_PEER;
import static io.tempo.benchmarks.Comparison.WORST_OF_TEN;
import static io.tempo.benchmarks.Rows.micros;
import static io.tempo.benchmarks.Rows.millis;
import static io.tempo.benchmarks.Trial.pekko;
import static io.tempo.benchmarks.Trial.sharedMemoryMpi;
import static io.tempo.benchmarks.Trial.tempo;

import java.util.List;
import java.util.Locale;

/** The benchmarks of short messages and collectives in one JVM, whose names all begin with {@code local-}. */
final class LocalRows {
    private static final int DOUBLES_IN_128_B = 128 / Double.BYTES;
    private static final int DOUBLES_IN_64_KIB = (64 << 10) / Double.BYTES;

    static final List<Row> ALL = List.of(
            micros(
                            "local-round-trip",
                            "round trip, 1 double, worst of ten processes",
                            tempo("round-trip-into", 2, 1),
                            sharedMemoryMpi("round-trip", 2, 1),
                            1)
                    .comparing(WORST_OF_TEN),
            micros(
                            "local-allreduce-2",
                            "allreduce in place, 1 double, 2 members, worst of ten processes",
                            tempo("allreduce-in-place", 2, 1),
                            sharedMemoryMpi("allreduce-in-place", 2, 1),
                            1.2)
                    .comparing(WORST_OF_TEN),
            pair("alltoall-into", "alltoall", "alltoall into the members' arrays", 1),
            pair("allgather-in-place", "allgather-in-place", "allgather in place", 1),
            pair("alltoall", "alltoall", "alltoall with fresh results", 2),
            pair("allgather", "allgather", "allgather with fresh results", 2),
            besideAmpi("allreduce-64", "allreduce-in-place", 64, 1, "allreduce in place, 1 double", 0.8),
            besideAmpi("allreduce-1024", "allreduce-in-place", 1024, 1, "allreduce in place, 1 double", 0.8),
            besideAmpi("allgather-64", "allgather", 64, DOUBLES_IN_128_B, "allgather with fresh results, 128 B", 1),
            besideAmpi("bcast-64", "bcast-in-place", 64, DOUBLES_IN_64_KIB, "bcast in place, 64 KiB", 1),
            micros(
                    "local-exchange",
                    "exchange, one value from each of 10,000 members",
                    tempo("exchange", 10_000, 1),
                    tempo("send-and-barrier", 10_000, 1).by("Tempo, send, barrier and receive"),
                    2),
            micros(
                    "local-drain",
                    "drain, ten messages for each of 1,000 members",
                    tempo("drain", 1000, 1),
                    tempo("counted-receives", 1000, 1).by("Tempo, ten receives and an allreduce"),
                    2),
            micros(
                    "local-lowest-key",
                    "send and receive by lowest key, with a million unread",
                    tempo("lowest-key", 1, 1_000_000),
                    tempo("own-queue", 1, 1_000_000).by("Tempo and a PriorityQueue"),
                    2),
            micros("local-ring", "one hop in a ring of 1,000", tempo("ring", 1000, 1), pekko("ring", 1000), 1.2),
            millis(
                    "local-one-way",
                    "a million one-way messages",
                    tempo("one-way", 1_000_000, 1),
                    pekko("one-way", 1_000_000),
                    1),
            micros(
                            "local-allreduce-100000",
                            "allreduce, for each of 100,000 members",
                            tempo("allreduce-each", 100_000, 1),
                            tempo("allreduce-each", 64, 1).by("Tempo's best process, 64 members"),
                            3)
                    .comparing(BEST_OF_PEER),
            millis(
                    "local-split",
                    "processor time for 100,000 members to start, split into pairs and allreduce",
                    tempo("split-into-pairs", 100_000, 1),
                    tempo("split-into-pairs", 10_000, 1).by("Tempo, 10,000"),
                    12));

    private LocalRows() {}

    private static Row pair(String work, String mpiWork, String description, double bar) {
        return micros(
                "local-" + work + "-2",
                description + ", 64 KiB, 2 members",
                tempo(work, 2, DOUBLES_IN_64_KIB),
                sharedMemoryMpi(mpiWork, 2, DOUBLES_IN_64_KIB),
                bar);
    }

    private static Row besideAmpi(String name, String work, int members, int length, String description, double bar) {
        return micros(
                "local-" + name,
                String.format(Locale.ROOT, "%s, %,d members", description, members),
                tempo(work, members, length),
                Ampi.trial(work, members, length),
                bar);
    }
}
