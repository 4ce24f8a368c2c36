package io.tempo;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The handle that a member of an array or a group has on itself. It adds an index and the collectives to {@link Chare},
 * like a rank in an MPI communicator. Only one thread at a time may use it. Do not implement this interface: it will
 * gain methods.
 *
 * <p><b>Collectives.</b> All members must call the same collectives in the same order. Any collective may block until
 * all members have called it, but only {@link #barrier} is sure to. No receive sees their messages. Inputs stay
 * unchanged, except in the in-place forms, and every result is the caller's own copy. Once a call has returned or
 * thrown, Tempo no longer touches the caller's arrays. After a throw, the array of an in-place call may hold a partial
 * result.
 *
 * <p><b>One answer.</b> A reduction always combines the values along the same binary tree, so its result does not
 * depend on the root, the placement or the timing. The result is {@code fold(0, size)}. If {@code hi - lo} is 1,
 * {@code fold(lo, hi)} is the value of member {@code lo}. Otherwise it is {@code op(fold(lo, mid), fold(mid, hi))},
 * where {@code mid - lo} is the largest power of two below {@code hi - lo}.
 *
 * <p><b>Failure.</b> A member that throws fails its collection, and the others get {@link PeerFailedException} from
 * their current or next call. After that they can still send, to report what happened. A collective that needs an ended
 * member throws the same exception. Calls that differ in kind, root, built-in operator or array shape fail the
 * collection with {@link CollectiveMismatchException}. A root or an index out of range is an
 * {@link IllegalArgumentException}.
 */
public interface Member extends Chare {
    /** Returns this member's place in its collection, from 0. */
    int index();

    /** Returns the number of members. */
    int size();

    /** Returns the collection's address. */
    CollectionProxy collection();

    /** As {@link #send(ChareProxy, Tag, Object)}, to a member of this collection. */
    <T extends @Nullable Object> void send(int to, Tag<T> tag, T value);

    /** As {@link #transfer(ChareProxy, Tag, Object)}, to a member of this collection. */
    <T extends @Nullable Object> void transfer(int to, Tag<T> tag, T value);

    /** As {@link #sendSlice(ChareProxy, Tag, Slice)}, to a member of this collection. */
    <A> void sendSlice(int to, Tag<A> tag, Slice<A> slice);

    /** As {@link #receive(Match)}, from one member of this collection. */
    <T extends @Nullable Object> T receive(int from, Tag<T> tag);

    /** Blocks until every member has called it. */
    void barrier();

    /** Returns a copy of the root's value at every member. The other members' values are not read. */
    <T extends @Nullable Object> T bcast(int root, @Nullable T value);

    /** Returns the fold of all members' values at the root, and null elsewhere. */
    <T extends @Nullable Object> @Nullable T reduce(int root, T value, Op<T> op);

    /** Returns the fold of all members' values at every member. */
    <T extends @Nullable Object> T allreduce(T value, Op<T> op);

    /**
     * Folds all members' values, and has member 0 send the result as an ordinary message. Only member 0's {@code to}
     * and {@code tag} are used.
     */
    <T extends @Nullable Object> void reduceTo(ChareProxy to, Tag<T> tag, T value, Op<T> op);

    /**
     * Overwrites every member's array with the root's. All have the same type and size. The array is a primitive array, a
     * {@link Slice}, a rectangular array of primitive arrays, or the remaining bytes of a {@link java.nio.ByteBuffer}.
     */
    <A> void bcastInPlace(int root, A array);

    /**
     * Overwrites every member's array with the fold of them all. It takes the same arrays as {@link #bcastInPlace}. For a
     * {@link Slice}, the operator gets plain arrays of the slice's length, so declare your own operator as an {@code Op<Object>}.
     * No built-in operator takes a buffer.
     */
    <A> void allreduceInPlace(A array, Op<A> op);

    /** Returns {@code fold(0, index() + 1)}: the fold of the values up to this member's. */
    <T extends @Nullable Object> T scan(T value, Op<T> op);

    /** Returns {@code fold(0, index())}: the fold of the values before this member's. Index 0 gets {@code atFirst}. */
    <T extends @Nullable Object> T exscan(T value, T atFirst, Op<T> op);

    /** Returns all members' values in index order at the root, and an empty list elsewhere. Their sizes may differ. */
    <T extends @Nullable Object> List<T> gather(int root, T value);

    /** Returns all members' values in index order at every member. Their sizes may differ. */
    <T extends @Nullable Object> List<T> allgather(T value);

    /**
     * Completes every member's primitive array. Each member has filled the elements that {@code layout} gives to its index,
     * and gets all other elements from their owners. All members pass equal layouts.
     *
     * @throws IllegalArgumentException unless the layout has one owner for each member, and the array's length
     */
    <A> void allgatherInPlace(A array, Layout layout);

    /**
     * Returns this member's element of the root's list, which has one element for each member. The other members' lists
     * are not read.
     */
    <T extends @Nullable Object> T scatter(int root, @Nullable List<? extends T> values);

    /**
     * Sends element {@code i} of the list to member {@code i}. Returns the values that the members sent to this one, in
     * index order.
     */
    <T extends @Nullable Object> List<T> alltoall(List<? extends T> values);

    /**
     * Copies slice {@code i} of {@code from} to member {@code i}, and fills slice {@code i} of {@code into} with what member
     * {@code i} sends. Both lists have one slice for each member. The slices may differ in length and may be empty, but each
     * must be as long as the one at the other end, or the collection fails with {@link CollectiveMismatchException}. The
     * two lists may overlap each other, which costs one more copy. No two slices of {@code into} may share an element. That is not
     * checked, and either sender's value may then end up there.
     */
    <A> void alltoallInto(List<Slice<A>> from, List<Slice<A>> into);

    /**
     * Sends each value of the map to the member whose index is its key. Returns the values that the members sent to this one,
     * by their indices. No member needs to know who will send to it, and one with nothing to send passes an empty map. It
     * blocks until all members have called it, and costs the messages sent and one barrier.
     */
    <T extends @Nullable Object> SortedMap<Integer, T> exchange(Map<Integer, ? extends T> outgoing);

    /**
     * Gives each matching message to the handler, which may send more, until the whole collection has run out of such messages.
     * It is a collective. It returns on all members once all have entered it, no handler runs, and no matching message between
     * them is unread or under way. That includes messages sent before the call. What a member sends after its drain has returned
     * is not handled by that drain on any member. The cost is in step with the messages sent.
     *
     * <p>A member begins to handle messages as soon as it enters. The handler runs on the member's own thread, and may make any
     * Tempo call but a collective of this collection. Members may give different matches. A matching message from a timer or
     * from a chare outside the collection is handled if it comes in time, but is not waited for.
     *
     * @throws Exception what the handler throws. The drain then throws {@link PeerFailedException} on the other members.
     */
    <T extends @Nullable Object> void drain(Match<T> match, Select.Handler<T> handler) throws Exception;

    /** Returns the fold of element {@code index()} of all members' lists, which have one element for each member. */
    <T extends @Nullable Object> T reduceScatter(List<? extends T> values, Op<T> op);

    /**
     * Divides the collection, like {@code MPI_Comm_split}. It is a collective. Members that give the same colour form a
     * new collection, ordered by key and then by index.
     *
     * <p>The result is this same chare at a second address, with its own index, collectives and messages. A message
     * sent to one address is never received at the other, so {@code split(0, index())} gives a library its own space
     * for messages. The result does not have to be freed.
     */
    Member split(int color, int key);

    /**
     * Begins a barrier without blocking.
     *
     * <p>These rules hold for all three non-blocking collectives. The call advances while the caller computes. It takes
     * its place in the order of collective calls when it is begun. The other members must make the same non-blocking
     * call, and not the blocking one. If a body returns while such a call is under way, its chare waits for the call
     * before it ends.
     */
    Pending<Void> barrierAsync();

    /** Begins a {@link #bcast} without blocking. The root's value is copied now. See {@link #barrierAsync}. */
    <T extends @Nullable Object> Pending<T> bcastAsync(int root, @Nullable T value);

    /** Begins an {@link #allreduce} without blocking. The value is copied now. See {@link #barrierAsync}. */
    <T extends @Nullable Object> Pending<T> allreduceAsync(T value, Op<T> op);

    /**
     * Asks Tempo to move this member to another node when its current step ends. It does not block. The member's
     * proxies keep working, and its messages keep their order. A request for a node that the job has lost is ignored.
     * After the first such move, Tempo no longer balances the array's load.
     *
     * @throws IllegalStateException unless the array was made from {@link Steps}
     */
    void moveTo(int node);
}
