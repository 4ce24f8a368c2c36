/**
 * Runs a job's nodes as a Pekko cluster. Programs do not use this package: they set {@code tempo.nodes}.
 *
 * <p>Each JVM has a {@code PekkoNode}. Node 0's {@code Reception} admits an {@code Applicant} from each other JVM, and
 * then all have a {@code ClusterWire}, whose frames travel on a {@code Carrier} and whose nodes a {@code Lookout}
 * watches.
 */
@NullMarked
package io.tempo.pekko;

import org.jspecify.annotations.NullMarked;
