/** The algorithms by which each node sends a message of its own to each other node. */
@NullMarked
package io.tempo.internal.collective.alltoall;

import org.jspecify.annotations.NullMarked;
