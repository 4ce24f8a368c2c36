package io.tempo;

import com.typesafe.config.Config;
import java.util.List;
import org.jspecify.annotations.Nullable;

public interface Tempo extends Chare, AutoCloseable {
    static Tempo start() {
        throw null;
    }

    static Tempo start(Config overrides) {
        throw null;
    }

    static void run(int size, Body<? super Member> body) {}

    ArrayProxy array(ArraySpec spec, Steps<?, ?> steps);

    default ArrayProxy array(int size, Steps<?, ?> steps) {
        throw null;
    }

    <R extends @Nullable Object> List<R> compute(ArraySpec spec, Steps<?, R> steps);

    default <R extends @Nullable Object> List<R> compute(int size, Steps<?, R> steps) {
        throw null;
    }

    long firstStep(ArrayProxy array);

    Inbox inbox();

    void awaitAll();

    void awaitQuiescence();

    String status();

    void close();
}
