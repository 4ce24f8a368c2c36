/**
 * Holds and runs the elements that one keyed array has on this node. It knows nothing of other nodes.
 *
 * <p>{@link LocalElements} divides the elements among {@link Lane}s by the hash of their keys, so that no lock is shared
 * by all cores. An idle element is one {@link LocalElement} in its lane's {@link ElementTable}. A {@link Call} puts it
 * into the lane's {@link RunQueue}, from which a {@link Runner} takes it. An element gets a chare only if a call needs
 * one, for instance to wait.
 *
 * <p>An element is a <i>guest</i> if this node is not its home, which happens if it could not move with its range. Its
 * home then has a <i>forward</i>: an entry that passes its calls on.
 */
@NullMarked
package io.tempo.internal.element;

import org.jspecify.annotations.NullMarked;
