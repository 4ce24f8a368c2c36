package io.tempo;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

public interface Steps<S extends @Nullable Object, R extends @Nullable Object> {
    static <S extends @Nullable Object> Steps<S, S> of(long count, Computation<Member, S> start, Step<S> step) {
        throw null;
    }

    Steps<S, R> until(Condition<S> isDone);

    <T extends @Nullable Object> Steps<S, T> finish(Finish<S, T> finish);

    Steps<S, R> describedAs(String inputs);

    @FunctionalInterface
    interface Step<S extends @Nullable Object> extends Serializable {
        S run(Member self, S state, long step) throws Exception;
    }

    @FunctionalInterface
    interface Condition<S extends @Nullable Object> extends Serializable {
        boolean holds(S state);
    }

    @FunctionalInterface
    interface Finish<S extends @Nullable Object, R extends @Nullable Object> extends Serializable {
        R run(Member self, S state) throws Exception;
    }
}
