package io.tempo;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The address of a keyed array: actors, called <i>elements</i>, that come into being by key while the job runs. It is
 * what Charm++ calls a sparse chare array, and Orleans and Pekko Sharding call entities.
 *
 * <pre>{@code
 * Keyed<String, Cart> carts = tempo.keyed(Cart.class, KeyedSpec.named("carts"), self -> new SimpleCart());
 * carts.at("ann").add("tea");
 * }</pre>
 *
 * <p>There is one element for a key in the whole job. Calls behave as those of {@link Actors}: an element runs one at a
 * time, in order from each caller, and a method may block. Between calls an element has no thread, and Tempo may move
 * its object to another node. If a void method or the factory throws, the whole array fails, unless it is
 * {@link KeyedSpec#stored stored}. An object that is {@link AutoCloseable} is closed when it leaves a node's memory.
 *
 * <p>In a stored array, {@link #all}, {@link #size}, {@link #gather} and {@link #reduce} include the elements that are only
 * in the store. All but {@code size} load every one of them, and {@code all} first blocks as {@code size} does.
 *
 * <p>The array lasts until it is stopped or fails, and that is the end that {@link Chare#join} and {@link Chare#watch}
 * wait for. Afterwards void calls are dropped, and all others throw {@link PeerFailedException}. For
 * {@link Tempo#awaitAll}, an array with no call under way counts as ended.
 *
 * <p>Any chare or thread may use this address. Do not implement this interface: it will gain methods.
 *
 * @param <K> the keys
 * @param <I> the elements' interface
 */
public interface Keyed<K, I> extends TempoProxy {
    /**
     * Returns the typed proxy of an element, without blocking. The first call through it makes the element.
     *
     * <p>A key is a string, a boxed primitive, an enum constant, a {@link java.util.UUID}, or a record or list of keys.
     * Two keys are the same if they have the same type and the same parts. All lists count as one type.
     *
     * @throws IllegalArgumentException if the key is anything else
     */
    I at(K key);

    /**
     * Returns a proxy that sends each call of a void method to the elements that exist. Such a call comes after the
     * caller's earlier calls. An element that is made as a consequence of the call does not get it.
     */
    I all();

    /** Counts the elements. It blocks until the caller's earlier calls to them have run. */
    long size();

    /**
     * Runs a call on every element, after the caller's earlier calls. It blocks until all have answered, and returns
     * copies of the results in the order of the keys' positions. If the call throws in any element, so does this method.
     *
     * @throws DeadlockException if the caller is an element of this array, which would have to answer itself
     */
    <R extends @Nullable Object> Map<K, R> gather(Actors.Call<? super I, ? extends R> call);

    /**
     * As {@link #gather}, but combines the results on their nodes. The order depends only on the set of keys, so the
     * result has the same bits on any cluster.
     *
     * @param ifEmpty the result if there is no element. It is not an operand
     */
    <R extends @Nullable Object> R reduce(Actors.Call<? super I, ? extends R> call, R ifEmpty, Op<R> op);
}
