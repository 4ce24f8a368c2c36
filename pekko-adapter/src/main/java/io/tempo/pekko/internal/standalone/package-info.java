/** The wire of a standalone job, in which each node has an ActorSystem that Tempo creates and owns. */
@NullMarked
package io.tempo.pekko.internal.standalone;

import org.jspecify.annotations.NullMarked;
