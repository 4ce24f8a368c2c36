package io.tempo.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A benchmark of two JVMs that has two figures: one after the short warm-up, and one when fully warm. */
record TrafficRow(String name, String work, Trial ours, Trial peer, double bar, double warmBar) implements Benchmark {
    private static final int KIBIBYTE = 1024;
    private static final int MEBIBYTE = 1024 * KIBIBYTE;
    private static final List<Integer> LONG_SIZES = List.of(64 * KIBIBYTE, MEBIBYTE, 16 * MEBIBYTE);

    /** {@code bin/bench} makes these files. */
    private static final List<String> TLS = List.of(
            "-Dtempo.cluster.tls.key-file=tls.key",
            "-Dtempo.cluster.tls.cert-file=tls.crt",
            "-Dtempo.cluster.tls.ca-file=tls.crt");

    static List<TrafficRow> all() {
        List<TrafficRow> rows = new ArrayList<>();
        for (String work : List.of("round-trip", "allreduce-in-place", "halo")) {
            rows.add(besideMpi(work, Double.BYTES, 1.2, 0.8));
        }
        rows.add(besideMpi("halo", 8 * KIBIBYTE, 1.2, 0.8));
        rows.add(besideMpi("stream", Double.BYTES, 0.3, 0.3));
        for (String work : List.of("round-trip", "bcast-in-place", "allreduce-in-place", "alltoall", "stream")) {
            LONG_SIZES.forEach(bytes -> rows.add(besideMpi(work, bytes, 1.3, 1.3)));
        }
        rows.add(underTls("round-trip", MEBIBYTE));
        rows.add(underTls("allreduce-in-place", 16 * MEBIBYTE));
        rows.add(besideMpi("round-trip", Double.BYTES, 1.2, 0.8).startedByJava("round-trip", Double.BYTES));
        rows.add(besideMpi("round-trip", MEBIBYTE, 1.3, 1.3).startedByJava("round-trip", MEBIBYTE));
        return rows;
    }

    private static TrafficRow besideMpi(String work, int bytes, double bar, double warmBar) {
        return new TrafficRow(
                "tcp-" + name(work, bytes),
                describe(work, bytes),
                tempo(work, bytes, List.of()),
                Trial.tcpMpi(work, bytes / Double.BYTES),
                bar,
                warmBar);
    }

    private static TrafficRow underTls(String work, int bytes) {
        return new TrafficRow(
                "tls-" + name(work, bytes),
                describe(work, bytes) + ", under TLS, beside Tempo without it",
                tempo(work, bytes, TLS),
                tempo(work, bytes, List.of()),
                2,
                2);
    }

    private TrafficRow startedByJava(String operation, int bytes) {
        List<String> command =
                Trial.java(TrafficWork.class, List.of("-Dtempo.nodes=2"), operation, "" + bytes / Double.BYTES);
        return new TrafficRow(
                "java-" + name(operation, bytes),
                work + ", started with plain `java`",
                new Trial("Tempo", command, Trial.Reading.PRINTED),
                peer,
                bar,
                warmBar);
    }

    private static Trial tempo(String work, int bytes, List<String> settings) {
        return Trial.tempoRun(TrafficWork.class, settings, work, "" + bytes / Double.BYTES);
    }

    private static String name(String work, int bytes) {
        return work.replace("-in-place", "") + "-"
                + size(bytes).replace(" ", "").toLowerCase(Locale.ROOT);
    }

    private static String describe(String work, int bytes) {
        return (work.equals("stream") ? "stream of " + TrafficWork.STREAM_MESSAGES : work.replace('-', ' ')) + ", "
                + size(bytes);
    }

    private static String size(int bytes) {
        return bytes >= MEBIBYTE
                ? bytes / MEBIBYTE + " MiB"
                : bytes >= KIBIBYTE ? bytes / KIBIBYTE + " KiB" : bytes + " B";
    }

    @Override
    public String tableHead() {
        return "| Two JVMs, µs | Tempo after 2 s | Tempo, warm | Peer | Ratio after 2 s | Ratio, warm | Bars |\n"
                + "|---|---|---|---|---|---|---|";
    }

    /** A peer that gives only one figure needs no long warm-up, so that figure serves in both ratios. */
    @Override
    public String measure(int runs) throws IOException, InterruptedException {
        List<double[]> own = new ArrayList<>();
        List<double[]> theirs = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            own.add(ours.run());
            theirs.add(peer.run());
        }
        boolean hasWarmPeer = theirs.getFirst().length > 1;
        Figures early = column(own, 0);
        Figures warm = column(own, 1);
        Figures peerEarly = column(theirs, 0);
        Figures peerWarm = column(theirs, hasWarmPeer ? 1 : 0);
        return String.join(
                " | ",
                "| " + work,
                early.toString(),
                warm.toString(),
                peerEarly + (hasWarmPeer ? "; warm " + peerWarm : ""),
                ratio(early, peerEarly, bar),
                ratio(warm, peerWarm, warmBar),
                Figures.plain(bar) + (warmBar == bar ? "" : ", " + Figures.plain(warmBar)) + " |");
    }

    private static Figures column(List<double[]> runs, int index) {
        return new Figures(runs.stream().mapToDouble(figures -> figures[index]).toArray());
    }

    /** A ratio that misses its bar is bold. */
    private static String ratio(Figures own, Figures peer, double bar) {
        double ratio = own.median() / peer.median();
        return ratio <= bar ? Figures.rounded(ratio) : "**" + Figures.rounded(ratio) + "**";
    }
}
