package io.tempo.spi;

@FunctionalInterface
public interface Wait {
    String describe();

    default String operation() {
        throw null;
    }

    static Wait in(String operation, Wait wait) {
        throw null;
    }
}
