package io.tempo.samples.support;

import picocli.CommandLine.Option;

/** The {@code --class} option: a problem size, named as in the NAS Parallel Benchmarks. */
public final class SizeOption {
    private enum Size {
        S,
        W,
        A
    }

    @Option(names = "--class", paramLabel = "S|W|A", description = "The problem size, from small to large. Default: S.")
    private Size size = Size.S;

    public <T> T choose(T forS, T forW, T forA) {
        return switch (size) {
            case S -> forS;
            case W -> forW;
            case A -> forA;
        };
    }
}
