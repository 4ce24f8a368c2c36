package io.tempo.spi;

/** Why a strand is parked. */
@FunctionalInterface
public interface Wait {
    /** Completes the sentence "It waits ...", as in {@code for "halo" from array#1[2]}. Any thread may call it. */
    String describe();

    /** Names the operation that waits, for a profile. */
    default String operation() {
        return "other wait";
    }

    /** Returns a wait of a named operation. */
    static Wait in(String operation, Wait wait) {
        return new Wait() {
            @Override
            public String describe() {
                return wait.describe();
            }

            @Override
            public String operation() {
                return operation;
            }
        };
    }
}
