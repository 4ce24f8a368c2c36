package io.tempo.spi;

public final class Worker {
    public static boolean serve(Environment environment) {
        throw null;
    }

    private Worker() {}
}
