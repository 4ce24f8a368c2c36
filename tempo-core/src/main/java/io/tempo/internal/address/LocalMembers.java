package io.tempo.internal.address;

import org.jspecify.annotations.Nullable;

/**
 * The members that a collection has on one node.
 *
 * @param indices their indices at their creation, or null for all the chares of that creation on the node
 */
@SuppressWarnings("ArrayRecordComponent")
public record LocalMembers(Id id, int @Nullable [] indices) {}
