package io.tempo;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

public final class Actors<I> implements Serializable {
    @FunctionalInterface
    public interface Call<I, R extends @Nullable Object> extends Serializable {
        R on(I actor) throws Exception;
    }

    public static <C extends Chare> Body<C> serving(Computation<? super C, ?> factory) {
        throw null;
    }

    public static <I> I proxy(Class<I> type, ChareProxy chare) {
        throw null;
    }

    public static <I> Actors<I> of(Class<I> type, CollectionProxy collection) {
        throw null;
    }

    public static ChareProxy addressOf(Object typedProxy) {
        throw null;
    }

    public CollectionProxy collection() {
        throw null;
    }

    public I at(int index) {
        throw null;
    }

    public I all() {
        throw null;
    }

    public <R extends @Nullable Object> List<R> gather(Call<? super I, ? extends R> call) {
        throw null;
    }

    public <R extends @Nullable Object> R reduce(Call<? super I, ? extends R> call, Op<R> op) {
        throw null;
    }

    public boolean equals(@Nullable Object other) {
        throw null;
    }

    public int hashCode() {
        throw null;
    }

    public String toString() {
        throw null;
    }

    private Actors() {}
}
