package io.tempo.benchmarks;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A benchmark of the sample {@code shop}: calls a second and their 99th percentile, with a line for each peer. */
record ShopRow(String name, String work, Trial ours, List<Trial> peers) implements Benchmark {
    /** Stored calls must be this many times as many as the peer's. */
    private static final int BAR = 3;

    private static final int CONNECTIONS_OF_THE_STORE = 3;
    private static final String QUIET_POOL = "-Dorg.slf4j.simpleLogger.log.com.zaxxer=warn";

    static List<ShopRow> all() {
        List<ShopRow> rows = new ArrayList<>();
        for (String path : List.of("direct", "http")) {
            String name = "shop-" + path + "-";
            String work = path.equals("http") ? "over HTTP, " : "direct calls, ";
            rows.add(new ShopRow(name + "unstored", work + "not stored", trial(path, "sqlite", "unstored"), List.of()));
            // SQLite has one writer at a time, and further connections would only sleep on its lock.
            rows.add(new ShopRow(
                    name + "sqlite",
                    work + "SQLite",
                    trial(path, "sqlite", "stored"),
                    List.of(jdbc(path, "sqlite", 1))));
            rows.add(new ShopRow(
                    name + "postgresql",
                    work + "PostgreSQL",
                    trial(path, "postgresql", "stored"),
                    List.of(
                            jdbc(path, "postgresql", CONNECTIONS_OF_THE_STORE),
                            jdbc(path, "postgresql", ShopWork.CLIENTS))));
        }
        return rows;
    }

    private static Trial jdbc(String path, String database, int connections) {
        return trial(path, database, "" + connections).by("JDBC, pool of " + connections);
    }

    private static Trial trial(String path, String database, String side) {
        List<String> command = Trial.java(ShopWork.class, List.of(QUIET_POOL), path, database, side);
        if (database.equals("postgresql")) {
            command.addFirst(System.getProperty("benchmarks.with-postgresql", "with-postgresql"));
        }
        return new Trial("Tempo", command, Trial.Reading.PRINTED);
    }

    @Override
    public String tableHead() {
        return "| " + ShopWork.CLIENTS + " clients | Calls a second | 99th percentile, ms | Peer | Its calls a second"
                + " | Its 99th percentile, ms | Times as many | At least " + BAR
                + " |\n|---|---|---|---|---|---|---|---|";
    }

    @Override
    public String measure(int runs) throws IOException, InterruptedException {
        double[][][] figures = new double[1 + peers.size()][2][runs];
        for (int run = 0; run < runs; run++) {
            for (int side = 0; side < figures.length; side++) {
                double[] printed = (side == 0 ? ours : peers.get(side - 1)).run();
                figures[side][0][run] = printed[0];
                figures[side][1][run] = printed[1];
            }
        }
        String start = "| " + work + " | " + cells(figures[0]) + " | ";
        if (peers.isEmpty()) {
            return start + "| | | | |";
        }
        return IntStream.range(1, figures.length)
                .mapToObj(side -> {
                    double ratio = new Figures(figures[0][0]).median() / new Figures(figures[side][0]).median();
                    return start + peers.get(side - 1).who() + " | " + cells(figures[side]) + " | "
                            + Figures.rounded(ratio) + (ratio >= BAR ? " | yes |" : " | **no** |");
                })
                .collect(joining("\n"));
    }

    private static String cells(double[][] side) {
        return new Figures(side[0]) + " | " + new Figures(side[1]);
    }
}
