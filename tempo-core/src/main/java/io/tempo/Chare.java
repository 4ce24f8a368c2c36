package io.tempo;

import com.typesafe.config.Config;
import io.tempo.internal.actor.EntryProxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A chare's handle on itself, which its {@link Body} gets as {@code self}. A chare is a thread of control with a
 * mailbox, like an MPI process or an actor. Only one thread at a time may use this handle. Do not implement this
 * interface: it will gain methods.
 *
 * <p><b>Order.</b> Each message arrives once. Messages from one chare to another arrive in the order sent, and before
 * the receiver learns that the sender has ended. Messages that travel by way of different chares have no order among
 * them.
 *
 * <p><b>Failure.</b> Once this chare is stopped, every method but the plain getters throws {@link ChareStoppedError}.
 * The same methods throw {@link PeerFailedException} if this chare's collection has failed or a node is lost. If a
 * thread is interrupted while it waits, the call throws {@link java.util.concurrent.CancellationException}, takes no
 * message, and leaves the interrupt flag set.
 */
public interface Chare {
    /** Returns this chare's address. */
    ChareProxy proxy();

    /** Returns the node that this chare runs on, from 0. */
    int node();

    /**
     * Returns one more than the highest index of a node so far. That is the number of nodes, unless some have left or are lost,
     * since an index is never used again.
     */
    int nodes();

    /** Returns the indices of the nodes that are in the job now, in ascending order. It does not block. */
    List<Integer> liveNodes();

    /**
     * Has this chare sent a message with the {@link #liveNodes} after each time that a node joins, leaves or is lost. The watch
     * ends as one of {@link #watch} does. While it lasts, the job is not reported as deadlocked, except for a cycle of waits.
     */
    void watchNodes(Tag<List<Integer>> tag);

    /** Returns the job's settings, which are the same on every node. */
    Config config();

    /** Returns the time since the job began. */
    Duration now();

    /** Blocks for {@code duration}. Messages that arrive meanwhile wait in the mailbox. */
    void sleep(Duration duration);

    /**
     * Sends a copy of {@code value} as it is now. The caller keeps the original, and may change it once this returns. A
     * message to a chare that has ended is dropped. If this throws, nothing was sent.
     *
     * <p>It does not wait for a matching receive, but flow control can delay it. It waits while the connection to the
     * receiver's node is busy, and for at most {@code tempo.limits.send-delay} while the receiver has too many unread
     * messages.
     *
     * <p>Primitive arrays, rectangular arrays of them and {@link java.nio.ByteBuffer}s are copied in bulk. A buffer
     * arrives as a new heap buffer that holds its remaining bytes, and its own position does not move.
     *
     * @throws TempoException if the value cannot be copied, naming the class and the field
     * @throws LimitExceededException if the value is too large or too deeply nested, or the receiver's node stays at
     *     {@code tempo.limits.unread-bytes}
     */
    <T extends @Nullable Object> void send(ChareProxy to, Tag<T> tag, T value);

    /**
     * As {@link #send}, but passes ownership of the value: the caller must not touch it again. A receiver on this node
     * gets the same object with no copy. So a value that cannot be copied is refused only if it goes to another node.
     */
    <T extends @Nullable Object> void transfer(ChareProxy to, Tag<T> tag, T value);

    /** As {@link #send}, to every member of a collection. Each member takes its own copy with an ordinary receive. */
    <T extends @Nullable Object> void sendAll(CollectionProxy to, Tag<T> tag, T value);

    /**
     * Takes the oldest message that matches, blocking until there is one. The value is the caller's own.
     *
     * @throws PeerFailedException if every chare that could send a match has ended, and no match is left in the mailbox
     * @throws TempoException if the value cannot be decoded; the message is then gone
     */
    <T extends @Nullable Object> T receive(Match<T> match);

    /** As {@link #receive}, with the message's source and tag. */
    <T extends @Nullable Object> Message<T> receiveMessage(Match<T> match);

    /**
     * As {@link #receiveMessage}, but blocks for at most {@code wait}, and returns nothing if no match has come by
     * then. It does not throw because the sender has ended.
     */
    <T extends @Nullable Object> Optional<Message<T>> poll(Match<T> match, Duration wait);

    /** Tells whether a matching message is in the mailbox, and leaves it there. It does not wait for one. */
    boolean probe(Match<?> match);

    /** Returns a builder for a receive with several cases. Nothing is received until it is run. */
    Select select();

    /** Starts a chare on this node, without waiting for it. */
    ChareProxy spawn(Body<Chare> body);

    /**
     * Starts a chare on {@code node}, without waiting for it. Messages can be sent to it at once.
     *
     * @throws TempoException if the body must cross nodes and captures something that cannot be copied
     */
    ChareProxy spawn(int node, Body<Chare> body);

    /** As {@link #spawn(Body)}, with a result. */
    <R extends @Nullable Object> Pending<R> fork(Computation<Chare, ? extends R> body);

    /** As {@link #spawn(int, Body)}, with a result. */
    <R extends @Nullable Object> Pending<R> fork(int node, Computation<Chare, ? extends R> body);

    /**
     * Starts an array of {@code size} members, at least one, without waiting for them. Each node gets one range of
     * members. If the size does not divide evenly, the first nodes get one member more.
     *
     * @throws TempoException if the body must cross nodes and captures something that cannot be copied
     */
    ArrayProxy array(int size, Body<? super Member> body);

    /**
     * Starts a group, which has one member on each live node, without waiting for it. The members are in the order of their nodes, so
     * a member's index is its node's number unless a node is gone. The group keeps these members when the nodes change.
     */
    GroupProxy group(Body<? super Member> body);

    /**
     * Starts an {@link #array}, blocks until it has ended, and returns copies of the members' results in index order.
     *
     * @throws ChareFailedException if a member failed
     * @throws PeerFailedException if a member was stopped before it had a result
     */
    <R extends @Nullable Object> List<R> compute(int size, Computation<? super Member, ? extends R> body);

    /**
     * Blocks until a chare, or every member of a collection, has ended. If a collection fails, it waits for the
     * remaining members for at most {@code tempo.stop-timeout}.
     *
     * @throws ChareFailedException if it failed
     */
    void join(TempoProxy proxy);

    /** As {@link #join(TempoProxy)}, but returns false if {@code timeout} passes first. */
    boolean join(TempoProxy proxy, Duration timeout);

    /**
     * Asks for one {@link Ended} message under {@code tag} when a chare or a collection ends, or at once if it already
     * has. It does not wait for that. The message's source is that chare, or member 0 of the collection. A failure that
     * is reported this way is not thrown again by {@link Tempo#awaitAll}.
     */
    void watch(TempoProxy proxy, Tag<Ended> tag);

    /**
     * Stops a chare, or every member of a collection, without waiting for the end. Its thread is interrupted, and its
     * Tempo calls throw {@link ChareStoppedError}. Being stopped does not count as a failure, and the chares that it
     * started keep running.
     */
    void stop(TempoProxy proxy);

    /** As {@link #array(int, Body)}, with a name and a placement of the caller's choice. */
    ArrayProxy array(ArraySpec spec, Body<? super Member> body);

    /** As {@link #compute(int, Computation)}, with a name and a placement of the caller's choice. */
    <R extends @Nullable Object> List<R> compute(ArraySpec spec, Computation<? super Member, ? extends R> body);

    /**
     * As {@link #receive}, but copies the message to the start of the caller's array. That is a primitive array, a
     * rectangular array of them with rows as long as the message's, or the remaining bytes of a {@link
     * java.nio.ByteBuffer}, whose position does not move. It is the fastest way to receive a long array.
     *
     * <p>A long message goes into the array while it arrives. So if this throws while it waits, or a sender is stopped or
     * lost halfway through its send, the array may hold a part of a message that was not received.
     *
     * @return the number of primitive elements received
     * @throws LimitExceededException if the message is longer than {@code array}. It stays in the mailbox.
     * @throws IllegalArgumentException if the message is of another type. It stays in the mailbox.
     */
    <A> int receiveInto(Match<A> match, A array);

    /**
     * As {@link #send}, for the elements of a slice. They arrive as a plain array of {@link Slice#length} elements, which
     * any receive can take.
     */
    <A> void sendSlice(ChareProxy to, Tag<A> tag, Slice<A> slice);

    /** As {@link #receiveInto}, but copies the message to the start of a slice. */
    <A> int receiveSlice(Match<A> match, Slice<A> into);

    /**
     * As {@link #fork(Computation)}, on the first core that is free for it. The fork waits on this node, where an idle
     * node may steal it, and has no thread until it begins. So a recursion may make millions. The call blocks only while
     * thousands of forks wait on this node.
     *
     * <p>In a job of several nodes, the body gets what it captures as it was at this call. A body that cannot be copied
     * stays on this node and shares what it captures, and Tempo logs one warning. If a node that has stolen the fork is
     * lost before the fork has ended, the fork fails.
     */
    <R extends @Nullable Object> Pending<R> forkAnywhere(Computation<Chare, ? extends R> body);

    /**
     * As {@link #forkAnywhere}, and runs the body again on another node if its node is lost or leaves. So the body's effects may
     * happen more than once. An exception of the body is not retried. The last attempt is a plain {@code forkAnywhere}: a
     * leaving node waits for it, and a loss fails it.
     *
     * <p>Retries do not keep a job alive. For that, set {@code tempo.cluster.on-worker-loss = continue}.
     *
     * @param attempts how often the body may run in all, at least 1
     */
    <R extends @Nullable Object> Pending<R> forkRetried(int attempts, Computation<Chare, ? extends R> body);

    /**
     * Spawns an actor on this node, and returns its typed proxy. The factory runs in the new chare. See {@link Actors}.
     */
    default <I> I actor(Class<I> type, Computation<Chare, ? extends I> factory) {
        return actor(node(), type, factory);
    }

    /** As {@link #actor(Class, Computation)}, on the given node. */
    default <I> I actor(int node, Class<I> type, Computation<Chare, ? extends I> factory) {
        return Actors.proxy(EntryProxy.checkInterface(type), spawn(node, Actors.serving(factory)));
    }

    /**
     * Makes an array of actors. Their methods may call collectives if every member gets the same calls in the same
     * order.
     */
    default <I> Actors<I> actors(Class<I> type, ArraySpec spec, Computation<? super Member, ? extends I> factory) {
        return Actors.of(EntryProxy.checkInterface(type), array(spec, Actors.<Member>serving(factory)));
    }

    /** As {@link #actors}, with one member on each node. */
    default <I> Actors<I> actorGroup(Class<I> type, Computation<? super Member, ? extends I> factory) {
        return Actors.of(EntryProxy.checkInterface(type), group(Actors.<Member>serving(factory)));
    }

    /**
     * Copies a value once, and returns a handle through which all chares of a node read one copy of it. The caller keeps the
     * original. The value may be larger than a message. On a worker this blocks for a round trip to node 0.
     *
     * @throws TempoException if the value cannot be copied, naming the class and the field
     */
    <T extends @Nullable Object> Shared<T> share(T value);

    /**
     * Makes a {@link Keyed keyed array}, which has no elements yet, and blocks until every node knows it. The factory runs
     * on an element's node, before that element's first call. The elements of a node share what it has captured.
     *
     * @throws TempoException if the factory or the locator must cross nodes and captures something that cannot be copied
     */
    <K, I> Keyed<K, I> keyed(Class<I> type, KeyedSpec<K> spec, Computation<Element<K, I>, ? extends I> factory);

    /**
     * Registers a name for a chare, which lasts until that chare ends. It blocks until {@link #find} can see the name
     * from every node.
     *
     * @throws IllegalStateException if another chare has that name
     */
    void register(String name, ChareProxy chare);

    /**
     * Returns the chare that is registered under this name. It blocks for at most {@code wait}, and returns nothing if
     * there is still none.
     */
    Optional<ChareProxy> find(String name, Duration wait);

    /** Copies a value now, and sends it after a delay, unless this chare has ended by then. It does not block. */
    <T extends @Nullable Object> Scheduled sendAfter(Duration delay, ChareProxy to, Tag<T> tag, T value);

    /**
     * As {@link #sendAfter}, once every period until it is cancelled or this chare ends. Missed periods are skipped.
     */
    <T extends @Nullable Object> Scheduled sendEvery(Duration period, ChareProxy to, Tag<T> tag, T value);

    /**
     * Returns a node's counters, and blocks until that node has answered. The time grows with the number of chares on
     * that node.
     */
    Counters counters(int node);

    /**
     * In a simulation, occupies one of this node's cores for {@code duration} of virtual time, and blocks until that
     * has passed. Use it to model the cost of computing. In a real run it returns at once.
     */
    void declareWork(Duration duration);
}
