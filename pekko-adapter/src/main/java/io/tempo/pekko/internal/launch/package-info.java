/** Starts the worker JVMs of a job on node 0's own host, copies their output, and ends them. */
@NullMarked
package io.tempo.pekko.internal.launch;

import org.jspecify.annotations.NullMarked;
