package io.tempo;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.actor.DelayedProxy;
import io.tempo.internal.actor.EntryProxy;
import io.tempo.internal.actor.EntryServer;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The typed address of a collection of actors. Its static methods turn any chare into an actor. An actor is an object
 * that runs in a chare. The methods of its interface, its <i>entry methods</i>, are called by message and run one at a
 * time.
 *
 * <ul>
 *   <li>A void method is a one-way message. If it throws, the chare fails.
 *   <li>A method that returns a value blocks the caller, who gets a copy of the value or what the method threw.
 *   <li>A method that returns {@link Pending} or {@code CompletableFuture} does not block the caller.
 * </ul>
 *
 * <p>An actor that is {@link AutoCloseable} is closed on its own thread when it ends.
 *
 * <p>Arguments are copied at the call. Typed proxies are immutable, equal when their addresses are, and can be sent.
 * Any chare or thread may use one. A call that waits for an actor that has ended throws {@link PeerFailedException}.
 *
 * @param <I> the interface
 */
public final class Actors<I> implements Serializable {
    private static final long serialVersionUID = 1;

    /** The interface. */
    private final Class<I> type;

    /** The members' address. */
    private final CollectionProxy collection;

    /**
     * What to ask of each actor. It runs in that actor's chare, on the object itself.
     *
     * @param <I> the interface
     * @param <R> the result
     */
    @FunctionalInterface
    public interface Call<I, R extends @Nullable Object> extends Serializable {
        /** Returns one actor's result. */
        R on(I actor) throws Exception;
    }

    private Actors(Class<I> type, CollectionProxy collection) {
        this.type = EntryProxy.checkInterface(type);
        this.collection = requireNonNull(collection, "collection");
    }

    /**
     * Returns a body that creates an object with {@code factory}, and then serves calls of its entry methods until the
     * chare is stopped.
     */
    public static <C extends Chare> Body<C> serving(Computation<? super C, ?> factory) {
        requireNonNull(factory, "factory");
        return self -> EntryServer.serve(self, requireNonNull(factory.run(self), "the actor from the factory"));
    }

    /** Returns a typed proxy for a chare that runs {@link #serving}. It does not block or contact the chare. */
    public static <I> I proxy(Class<I> type, ChareProxy chare) {
        return EntryProxy.of(type, chare);
    }

    /** Returns a typed address for a collection whose members run {@link #serving}. It does not block. */
    public static <I> Actors<I> of(Class<I> type, CollectionProxy collection) {
        return new Actors<>(type, collection);
    }

    /**
     * Returns the plain address behind an actor's typed proxy. Use it to stop, watch, register or send to the actor. It
     * also takes the proxy of an element. To stop, watch or join that address means the element's whole keyed array.
     */
    public static ChareProxy addressOf(Object typedProxy) {
        return EntryProxy.addressOf(typedProxy);
    }

    /**
     * Returns a proxy whose void calls arrive after a delay. It takes the typed proxy of an actor, of an element, or of all of
     * either. A call copies its arguments at once, and does not block. It arrives even if its caller has ended by then, and one
     * caller's calls with the same delay keep their order. A negative delay counts as none.
     *
     * <p>A method with a result throws {@link UnsupportedOperationException}.
     */
    public static <I> I after(Duration delay, I proxy) {
        return DelayedProxy.of(requireNonNull(delay, "delay"), proxy);
    }

    /** Returns the members' plain address. */
    public CollectionProxy collection() {
        return collection;
    }

    /** Returns one member's typed proxy. */
    public I at(int index) {
        return proxy(type, collection.at(index));
    }

    /**
     * Returns a proxy that sends each call of a void method to every member. For methods with a result, use
     * {@link #gather} or {@link #reduce}.
     */
    public I all() {
        return EntryProxy.of(type, collection);
    }

    /**
     * Runs a call on every member, blocks until all have answered, and returns copies of the results in index order. If
     * the call throws in any member, so does this method.
     */
    public <R extends @Nullable Object> List<R> gather(Call<? super I, ? extends R> call) {
        return EntryProxy.<R>gather(collection, requireNonNull(call, "call"));
    }

    /** As {@link #gather}, and folds the results in the same order as {@link Member#reduce}. */
    public <R extends @Nullable Object> R reduce(Call<? super I, ? extends R> call, Op<R> op) {
        return fold(this.<R>gather(call), op);
    }

    private static <R extends @Nullable Object> R fold(List<R> values, Op<R> op) {
        int mid = Integer.highestOneBit(values.size() - 1);
        return mid == 0
                ? values.getFirst()
                : op.apply(fold(values.subList(0, mid), op), fold(values.subList(mid, values.size()), op));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Actors<?> actors && collection.equals(actors.collection);
    }

    @Override
    public int hashCode() {
        return collection.hashCode();
    }

    @Override
    public String toString() {
        return type.getSimpleName() + " at " + collection;
    }
}
