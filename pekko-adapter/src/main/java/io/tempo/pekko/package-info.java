/**
 * Runs a job's nodes as a Pekko cluster. Most programs only set {@code tempo.nodes}. One that has an ActorSystem of
 * its own runs a job in it with {@link io.tempo.pekko.PekkoTempo}, and connects its actors with a {@link
 * io.tempo.pekko.Bridge}.
 *
 * <p>Each JVM has a {@code PekkoNode}. Node 0's {@code JoinServer} admits an {@code JoinClient} from each other JVM, and
 * then all have a {@code ClusterWire}, whose frames travel on a {@code Carrier} and whose nodes a {@code Lookout}
 * watches.
 */
@NullMarked
package io.tempo.pekko;

import org.jspecify.annotations.NullMarked;
