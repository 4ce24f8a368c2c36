/**
 * {@code Member.drain}: handling messages until a whole collection has run out of them.
 *
 * <p>A drain is a non-blocking collective call, so that the members stay free to receive. Each runs a {@link DrainLoop}. The
 * members on one node share a {@link NodeActivity}, which knows whether any of them has work, and which nodes they have sent
 * to. The call's leader on each node runs {@link DrainCall}, which agrees with the other nodes on the end. {@link Drains} is
 * the entry.
 */
@NullMarked
package io.tempo.internal.drain;

import org.jspecify.annotations.NullMarked;
