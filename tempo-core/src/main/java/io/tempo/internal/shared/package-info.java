/**
 * Read-only values of which each node holds at most one copy.
 *
 * <p>{@link SharedValues} is a node's entry, and keeps its copies in {@link LocalCopies}. The {@link SharedDirectory} on node 0
 * knows the <i>holders</i> of each value: the nodes that have it or are fetching it. It tells a node from which holder to fetch,
 * and {@link ValueTransfer} then carries the value. {@link SharedCheckpoints} is what the writer of a checkpoint uses.
 */
@NullMarked
package io.tempo.internal.shared;

import org.jspecify.annotations.NullMarked;
