/**
 * Chares and their lives: creation, sends and receives, collective calls for collectives, ends and failures. {@link
 * io.tempo.internal.chare.Node} holds one JVM's share of a job.
 *
 * <p>No lock in this package is held while its holder waits.
 */
@NullMarked
package io.tempo.internal.chare;

import org.jspecify.annotations.NullMarked;
