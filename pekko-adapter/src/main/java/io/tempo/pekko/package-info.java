/**
 * Runs a job's nodes as a Pekko cluster. Most programs only set {@code tempo.nodes}. A program that has its own
 * ActorSystem can run a job in it with {@link io.tempo.pekko.PekkoTempo}, and connect its actors to chares with a
 * {@link io.tempo.pekko.Bridge}.
 */
@NullMarked
package io.tempo.pekko;

import org.jspecify.annotations.NullMarked;
