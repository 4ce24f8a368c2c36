package io.tempo.internal.context;

import io.tempo.Computation;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.internal.chare.LocalChare;

/** Makes keyed arrays. They are built on top of chares, so this package reaches them only through this interface. */
public interface KeyedCreator {
    /** As {@link Chare#keyed}. */
    <K, I> Keyed<K, I> create(
            LocalChare creator, Class<I> type, KeyedSpec<K> spec, Computation<Element<K, I>, ? extends I> factory);
}
