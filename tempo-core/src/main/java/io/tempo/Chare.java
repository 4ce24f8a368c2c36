package io.tempo;

import com.typesafe.config.Config;
import io.tempo.internal.actor.EntryProxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A chare, seen from inside: a thread of control with a mailbox. One thread at a time may use it. Do not implement
 * this interface: it will gain methods.
 *
 * <p><b>Order.</b> Messages from one chare to another arrive once each, in the order sent, and before the news that the
 * sender has ended. There is no order through third parties.
 *
 * <p><b>Failure.</b> Every method but the plain getters throws {@link ChareStoppedError} once this chare is stopped,
 * and {@link PeerFailedException} when its collection has failed or a node is lost. A wait whose thread is interrupted
 * throws {@link java.util.concurrent.CancellationException}, takes no message, and leaves the flag set.
 */
public interface Chare {
    /** Returns this chare's address. */
    ChareProxy proxy();

    /** Returns the node that this chare runs on, from 0. */
    int node();

    /** Returns the number of nodes in the job. */
    int nodes();

    /** Returns the job's settings, which are the same on every node. */
    Config config();

    /** Returns the time since the job began. */
    Duration now();

    /** Blocks for {@code duration}. Messages that arrive meanwhile wait in the mailbox. */
    void sleep(Duration duration);

    /**
     * Sends a copy of {@code value} as it is now; the caller keeps the original. It does not wait for the receiver to
     * ask, but may wait for a busy link. A message to an ended chare is dropped. If this throws, nothing was sent.
     *
     * @throws TempoException if the value cannot be copied, naming the class and the field
     * @throws LimitExceededException if the value is too large or too deeply nested
     */
    <T extends @Nullable Object> void send(ChareProxy to, Tag<T> tag, T value);

    /**
     * As {@link #send}, but the caller gives the value up and must not touch it again. A receiver on this node gets the
     * very object, so the value is checked only when it crosses nodes.
     */
    <T extends @Nullable Object> void transfer(ChareProxy to, Tag<T> tag, T value);

    /** As {@link #send}, to every member of a collection. Each gets its own copy, with an ordinary receive. */
    <T extends @Nullable Object> void sendAll(CollectionProxy to, Tag<T> tag, T value);

    /**
     * Takes the oldest message that matches, blocking until there is one. The value is the caller's own.
     *
     * @throws PeerFailedException if only ended chares could send a match, and their messages are used up
     * @throws TempoException if the value cannot be decoded; the message is then gone
     */
    <T extends @Nullable Object> T receive(Match<T> match);

    /** As {@link #receive}, with the message's source and tag. */
    <T extends @Nullable Object> Message<T> receiveMessage(Match<T> match);

    /** As {@link #receiveMessage}, but gives up after {@code wait}, also when the sender has ended. */
    <T extends @Nullable Object> Optional<Message<T>> poll(Match<T> match, Duration wait);

    /** Tells whether a matching message is in the mailbox, and leaves it there. It does not wait for one. */
    boolean probe(Match<?> match);

    /** Begins a receive with several cases. */
    Select select();

    /** Starts a chare on this node, without waiting for it. */
    ChareProxy spawn(Body<Chare> body);

    /**
     * Starts a chare on {@code node}, without waiting for it. It can be sent to at once.
     *
     * @throws TempoException if the body must cross nodes and captures something that cannot be copied
     */
    ChareProxy spawn(int node, Body<Chare> body);

    /** As {@link #spawn(Body)}, with a result. */
    <R extends @Nullable Object> Pending<R> fork(Computation<Chare, ? extends R> body);

    /** As {@link #spawn(int, Body)}, with a result. */
    <R extends @Nullable Object> Pending<R> fork(int node, Computation<Chare, ? extends R> body);

    /**
     * Starts {@code size} members, at least one, in blocks over the nodes, without waiting for them. Where the size
     * does not divide evenly, the first nodes get one more.
     *
     * @throws TempoException if the body must cross nodes and captures something that cannot be copied
     */
    ArrayProxy array(int size, Body<? super Member> body);

    /** Starts one member on each node, whose index is its node, without waiting for them. */
    GroupProxy group(Body<? super Member> body);

    /**
     * Runs an {@link #array} to its end, and returns the members' results in index order.
     *
     * @throws ChareFailedException if a member failed
     * @throws PeerFailedException if a member was stopped before it had a result
     */
    <R extends @Nullable Object> List<R> compute(int size, Computation<? super Member, ? extends R> body);

    /**
     * Blocks until a chare, or every member of a collection, has ended. Of a failed collection it awaits the remaining
     * members for at most {@code tempo.stop-timeout}.
     *
     * @throws ChareFailedException if it failed
     */
    void join(TempoProxy proxy);

    /** As {@link #join(TempoProxy)}, but returns false if {@code timeout} passes first. */
    boolean join(TempoProxy proxy, Duration timeout);

    /**
     * Asks for one message when a chare or a collection has ended, or at once if it already has. The message's source
     * is that chare, or member 0. A failure reported this way is not thrown again by {@link Tempo#awaitAll}.
     */
    void watch(TempoProxy proxy, Tag<Ended> tag);

    /**
     * Stops a chare, or every member of a collection, without waiting for the end. Its thread is interrupted, and its
     * Tempo calls throw {@link ChareStoppedError}. That is no failure, and the chares that it made run on.
     */
    void stop(TempoProxy proxy);

    /** As {@link #array(int, Body)}, with a name and a placement of the caller's choice. */
    ArrayProxy array(ArraySpec spec, Body<? super Member> body);

    /** As {@link #compute(int, Computation)}, with a name and a placement of the caller's choice. */
    <R extends @Nullable Object> List<R> compute(ArraySpec spec, Computation<? super Member, ? extends R> body);

    /**
     * As {@link #receive}, but copies the message, a primitive array, to the start of the caller's array.
     *
     * @return the number of elements received
     * @throws LimitExceededException if the message is longer than {@code array}. It stays in the mailbox.
     * @throws IllegalArgumentException if the message is of another type. It stays in the mailbox.
     */
    <A> int receiveInto(Match<A> match, A array);

    /** As {@link #fork(Computation)}, on the node with the fewest running chares for its cores. It asks the nodes first. */
    <R extends @Nullable Object> Pending<R> forkAnywhere(Computation<Chare, ? extends R> body);

    /** Spawns an actor on this node, and returns its typed proxy. The factory runs in the new chare. See {@link Actors}. */
    default <I> I actor(Class<I> type, Computation<Chare, ? extends I> factory) {
        return actor(node(), type, factory);
    }

    /** As {@link #actor(Class, Computation)}, on the given node. */
    default <I> I actor(int node, Class<I> type, Computation<Chare, ? extends I> factory) {
        return Actors.proxy(EntryProxy.checkInterface(type), spawn(node, Actors.serving(factory)));
    }

    /** Makes an array of actors. Their methods may call collectives if every member gets the same calls in the same order. */
    default <I> Actors<I> actors(Class<I> type, ArraySpec spec, Computation<? super Member, ? extends I> factory) {
        return Actors.of(EntryProxy.checkInterface(type), array(spec, Actors.<Member>serving(factory)));
    }

    /** As {@link #actors}, with one member on each node. */
    default <I> Actors<I> actorGroup(Class<I> type, Computation<? super Member, ? extends I> factory) {
        return Actors.of(EntryProxy.checkInterface(type), group(Actors.<Member>serving(factory)));
    }

    /**
     * Gives a chare a name by which any node can find it, until it ends. It blocks until the name can be found.
     *
     * @throws IllegalStateException if another chare has that name
     */
    void register(String name, ChareProxy chare);

    /** Returns the chare with this name, and blocks for at most {@code wait} until there is one. */
    Optional<ChareProxy> find(String name, Duration wait);

    /** Copies a value now, and sends it after a delay, unless this chare has ended by then. It does not block. */
    <T extends @Nullable Object> Scheduled sendAfter(Duration delay, ChareProxy to, Tag<T> tag, T value);

    /** As {@link #sendAfter}, once every period until it is cancelled or this chare ends. Missed periods are skipped. */
    <T extends @Nullable Object> Scheduled sendEvery(Duration period, ChareProxy to, Tag<T> tag, T value);

    /** Returns a node's counters, and blocks until that node has answered. It takes time in step with the node's chares. */
    Counters counters(int node);

    /**
     * Tells the simulator that this chare's computing takes {@code duration} of one of its node's cores, and blocks
     * until that has passed on the virtual clock. In a real run it returns at once.
     */
    void declareWork(Duration duration);
}
