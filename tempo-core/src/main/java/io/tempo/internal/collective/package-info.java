/**
 * The collective calls, one class for each. A call runs in two levels. First the members on each node meet, and one of
 * them combines their inputs. That member then runs an algorithm with the other nodes. Nothing here knows about threads
 * or connections.
 */
@NullMarked
package io.tempo.internal.collective;

import org.jspecify.annotations.NullMarked;
