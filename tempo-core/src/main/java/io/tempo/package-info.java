/**
 * Tempo's API: chares that exchange tagged messages, and collections of them that run collectives.
 *
 * <p>Start at {@link io.tempo.Tempo}. Implement only the functional interfaces ({@link io.tempo.Body},
 * {@link io.tempo.Computation}, {@link io.tempo.Op} and those of {@link io.tempo.Select}); the others will gain
 * methods.
 *
 * <p>A <em>job</em> runs on one or more JVMs, its <em>nodes</em>. A <em>chare</em> is a lightweight thread with a
 * mailbox. A <em>collection</em> is a numbered set of chares, its <em>members</em>: an <em>array</em> has any number of
 * them, and a <em>group</em> has one on each node. A <em>proxy</em> is the address of a chare or a collection.
 */
@NullMarked
package io.tempo;

import org.jspecify.annotations.NullMarked;
