/**
 * The algorithms that run a collective between nodes, one in each file, with its cost in its header. They send through
 * a {@link io.tempo.internal.collective.base.Port}. A message is a list of byte arrays, called its <em>parts</em>.
 */
@NullMarked
package io.tempo.internal.collective.algorithm;

import org.jspecify.annotations.NullMarked;
