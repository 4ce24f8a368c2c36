/** Adaptive mesh refinement on a quadtree, whose cells are the elements of a keyed array. */
@NullMarked
package io.tempo.samples.amr;

import org.jspecify.annotations.NullMarked;
