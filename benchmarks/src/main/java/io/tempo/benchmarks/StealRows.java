package io.tempo.benchmarks;

import static io.tempo.benchmarks.Rows.millis;

import java.util.List;

/** The benchmarks of {@code forkAnywhere}, whose names all begin with {@code steal-}. */
final class StealRows {
    private static final String ONE_CORE = "-XX:ActiveProcessorCount=1";
    private static final List<String> TWO_JVMS_OF_ONE_CORE =
            List.of(ONE_CORE, "-Dtempo.nodes=2", "-Dtempo.cluster.jvm-options.0=" + ONE_CORE);

    static final List<Row> ALL = List.of(
            besideOneThread("tree", "an uneven tree of forks of about 50 µs", 0.6),
            besideOneThread("loop", "a loop of forks of about 50 µs", Row.NO_BAR),
            new Row(
                    "steal-wide",
                    "a recursion of empty forks with a million leaves, on two JVMs with one core and 64 MiB each, s",
                    trial("wide", TWO_JVMS_OF_ONE_CORE).with("-Xmx64m").with("-Dtempo.cluster.jvm-options.1=-Xmx64m"),
                    null,
                    Row.NO_BAR,
                    1e6));

    private StealRows() {}

    private static Row besideOneThread(String work, String description, double bar) {
        return millis(
                "steal-" + work,
                description + ", on two JVMs with one core each",
                trial(work, TWO_JVMS_OF_ONE_CORE),
                trial(work + "-serial", List.of(ONE_CORE)).by("the same tasks in one thread"),
                bar);
    }

    private static Trial trial(String work, List<String> jvmOptions) {
        return new Trial("Tempo", Trial.java(StealWork.class, jvmOptions, work), Trial.Reading.PRINTED);
    }
}
