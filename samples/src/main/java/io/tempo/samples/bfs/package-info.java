/** Breadth-first search as in the Graph500 benchmark. */
@NullMarked
package io.tempo.samples.bfs;

import org.jspecify.annotations.NullMarked;
