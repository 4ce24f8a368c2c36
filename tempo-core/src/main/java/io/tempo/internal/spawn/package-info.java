/**
 * Creating chares and collections on any node, bringing their results back, and naming them.
 *
 * <p>A <i>creation</i> is the single chare, or the whole collection, that one call makes. {@link Spawner} gives it an
 * id and sends it to its nodes, where {@link ChareLauncher} makes and starts the chares. {@link Results} returns what
 * the chares compute to their creator, and {@link NameRegistry} keeps their names on node 0.
 */
@NullMarked
package io.tempo.internal.spawn;

import org.jspecify.annotations.NullMarked;
