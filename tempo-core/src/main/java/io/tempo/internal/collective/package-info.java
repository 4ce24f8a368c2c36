/**
 * The collectives, in two levels. The members on one node meet, and one of them combines their calls. That one then
 * runs an algorithm with the other nodes, through a {@link io.tempo.internal.collective.Port}. Nothing here knows of
 * threads or wires.
 */
@NullMarked
package io.tempo.internal.collective;

import org.jspecify.annotations.NullMarked;
