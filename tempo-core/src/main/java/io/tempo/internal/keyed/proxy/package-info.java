/**
 * The objects of a keyed array that the program holds: the array's address, the typed proxies, and an element's
 * {@code self}. They are immutable values with no link to a node, so they can be sent and saved. Each call finds its
 * node's {@link KeyedRuntime} anew.
 *
 * <p>Checkpoints hold {@link KeyedRef}, {@link ElementProxy} and {@link ElementSelf}, so their fields must not change.
 */
@NullMarked
package io.tempo.internal.keyed.proxy;

import org.jspecify.annotations.NullMarked;
