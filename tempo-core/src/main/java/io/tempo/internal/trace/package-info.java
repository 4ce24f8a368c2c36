/** Records what chares do, and turns the records of all nodes into a profile or a trace. */
@NullMarked
package io.tempo.internal.trace;

import org.jspecify.annotations.NullMarked;
