package io.tempo.benchmarks;

import static io.tempo.benchmarks.Rows.micros;

import java.util.List;

/** The benchmarks of keyed arrays, whose names all begin with {@code keyed-}. */
final class KeyedRows {
    private static final String KEYS = "100000";
    private static final String TWO_NODES = "-Dtempo.nodes=2";

    static final List<Row> ALL = List.of(
            micros(
                    "keyed-call",
                    "a call with a result to a local element",
                    tempo("element-call", "1"),
                    besideActor("actor-call"),
                    1.5),
            micros(
                    "keyed-void",
                    "a void call to a local element",
                    tempo("element-void", "1"),
                    besideActor("actor-void"),
                    1.5),
            besideSharding("keyed-replies", "each call with a result, " + KeyedWork.WINDOW + " under way", "replies"),
            besideSharding("keyed-one-way", "each void call", "one-way"),
            new Row(
                    "keyed-bytes",
                    "each of ten million idle elements in a heap of 3 GiB, bytes",
                    tempo("idle-bytes", "10000000").with("-Xmx3g"),
                    null,
                    Math.floor((3L << 30) / 1e7),
                    1));

    private KeyedRows() {}

    private static Trial tempo(String work, String keys) {
        return new Trial("Tempo", Trial.java(KeyedWork.class, List.of(), work, keys), Trial.Reading.PRINTED);
    }

    private static Trial besideActor(String work) {
        return tempo(work, "1").by("Tempo, to an actor");
    }

    private static Row besideSharding(String name, String description, String work) {
        return micros(
                name,
                "100,000 keys on two JVMs: " + description,
                tempo(work, KEYS).with(TWO_NODES),
                new Trial(
                        "Pekko Cluster Sharding",
                        Trial.java(ShardingWork.class, List.of(), work, KEYS),
                        Trial.Reading.PRINTED),
                0.5);
    }
}
