package io.tempo;

import io.tempo.internal.layout.Plan;
import java.io.Serializable;
import java.util.stream.Stream;

/**
 * A plan that moves a distributed primitive array from one {@link Layout} to another, between two collections or within
 * one. Member {@code i} is owner {@code i}, and its array has exactly the elements that the layout gives it.
 *
 * <p>Make a plan once and use it any number of times. It can be captured and sent, and many chares may use it at once.
 * Two owners exchange a message only if some element moves between them, and no receive or probe of the program sees
 * that message. Both sides must use equal plans, and arrays of the same type. A member that gets pieces of another plan
 * or type throws {@link CollectiveMismatchException}. {@link #run} compares all members' plans before it moves
 * anything.
 *
 * <p>Do not implement this interface: it will gain methods.
 */
public interface Redistribution extends Serializable {
    /**
     * Plans the move between two layouts.
     *
     * @throws IllegalArgumentException if their lengths differ
     */
    static Redistribution plan(Layout from, Layout to) {
        return new Plan(from, to);
    }

    /**
     * Neighbouring elements that have one old owner and one new one.
     *
     * @param globalOffset where they begin in the whole array
     * @param length how many they are, at least 1
     * @param oldOwner who has them
     * @param oldOffset where they begin in the old owner's array
     * @param newOwner who gets them
     * @param newOffset where they begin in the new owner's array
     */
    record Piece(long globalOffset, long length, int oldOwner, long oldOffset, int newOwner, long newOffset) {}

    /** Returns the old layout. */
    Layout from();

    /** Returns the new layout. */
    Layout to();

    /** Returns all pieces in the order of the whole array. They are made as the stream is read. */
    Stream<Piece> pieces();

    /** Returns the pieces that an old owner gives, in order. */
    Stream<Piece> piecesFrom(int oldOwner);

    /** Returns the pieces that a new owner gets, in order. */
    Stream<Piece> piecesTo(int newOwner);

    /**
     * Sends a member's elements to the members of another collection, who each call {@link #receive}. It does not wait
     * for them, and the caller may change its array afterwards.
     */
    <A> void send(Member self, CollectionProxy receivers, A source);

    /**
     * Blocks until {@code target} holds this member's new elements.
     *
     * @throws PeerFailedException if a sender has ended without sending its elements
     */
    <A> void receive(Member self, CollectionProxy senders, A target);

    /**
     * Moves the elements within one collection, as one of its collectives. It blocks until {@code target} is filled and
     * {@code source} is no longer needed. Within a node each element is copied once. If it throws, {@code target} may
     * be partly filled.
     *
     * @throws IllegalArgumentException unless the arrays are two different primitive arrays of one type, with the
     *     lengths that the layouts give this member
     */
    <A> void run(Member self, A source, A target);
}
