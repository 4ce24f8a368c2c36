package io.tempo.benchmarks;

import java.util.List;

/** The benchmarks of {@code forkAnywhere}, whose names all begin with {@code steal-}. */
final class StealRows {
    private static final double BAR = 0.6;
    private static final String ONE_CORE = "-XX:ActiveProcessorCount=1";

    static final List<Benchmark> ALL = List.of(
            besideOneThread("tree", "an uneven tree"),
            besideOneThread("loop", "a loop"),
            new Row(
                    "steal-wide",
                    "a recursion of empty forks with a million leaves, on two JVMs with one core and 64 MiB each, s",
                    Trial.tempoRun(StealWork.class, List.of("--jvm", ONE_CORE, "--jvm", "-Xmx64m"), "wide"),
                    null,
                    Row.NO_BAR,
                    1e6));

    private StealRows() {}

    private static TrafficRow besideOneThread(String work, String description) {
        List<String> serial = Trial.java(StealWork.class, List.of(ONE_CORE), work + "-serial");
        return new TrafficRow(
                "steal-" + work,
                "a task in " + description + " of 10,000 forks, with one core for each JVM, beside one thread",
                Trial.tempoRun(StealWork.class, List.of("--jvm", ONE_CORE), work),
                new Trial("one thread", serial, Trial.Reading.PRINTED),
                BAR,
                BAR);
    }
}
