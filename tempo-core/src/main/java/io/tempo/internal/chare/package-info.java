/**
 * The life of a chare on its node: its start, its waits, its end, and how other chares learn of that end.
 *
 * <p>A {@link LocalChare} is one chare. A {@link ChareSet} holds this node's chares of one <i>creation</i>, which is
 * the single chare or the whole collection that one call has made. A chare's <i>slot</i> is its position in the set.
 * {@link Directory} finds sets by id, {@link ChareStopper} stops chares, and {@link DeathWatch} reports their ends.
 *
 * <p>The main chare and inboxes are <i>hosted</i>: they have no body, and a <i>host thread</i>, which belongs to the
 * program, <i>drives</i> them by calling Tempo. A set's <i>owner</i> is the stepped array whose rollback would undo it.
 * A <i>context</i> is a number in an address that keeps apart one chare's messages for different purposes, such as
 * those of each split.
 *
 * <p>Checkpoints name {@code Recipe} and {@code ReadyResult} and hold the lambdas of the first, so both must stay here.
 */
@NullMarked
package io.tempo.internal.chare;

import org.jspecify.annotations.NullMarked;
