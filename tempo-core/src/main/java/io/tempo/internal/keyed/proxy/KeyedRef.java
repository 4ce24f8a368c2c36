package io.tempo.internal.keyed.proxy;

import static java.util.Objects.requireNonNull;

import io.tempo.Actors;
import io.tempo.Keyed;
import io.tempo.Op;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.codec.value.Immutable;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Implements {@link Keyed}. */
public record KeyedRef<K, I>(ChareRef address, Class<I> type)
        implements Keyed<K, I>, Ref.Holder, Immutable, Serializable {
    @Override
    public I at(K key) {
        return ElementProxy.of(this, KeyedRuntime.of(address).keyOf(address, requireNonNull(key, "key")));
    }

    @Override
    public I all() {
        return ElementProxy.of(this, null);
    }

    @Override
    public long size() {
        return KeyedRuntime.of(address).size(address);
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // They are copies of the array's Ks and the call's Rs.
    public <R extends @Nullable Object> Map<K, R> gather(Actors.Call<? super I, ? extends R> call) {
        return (Map<K, R>) KeyedRuntime.of(address).gather(address, requireNonNull(call, "call"));
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is ifEmpty, or the operator has made it from the call's Rs.
    public <R extends @Nullable Object> R reduce(Actors.Call<? super I, ? extends R> call, R ifEmpty, Op<R> op) {
        return (R) KeyedRuntime.of(address)
                .reduce(address, requireNonNull(call, "call"), ifEmpty, requireNonNull(op, "op"));
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
