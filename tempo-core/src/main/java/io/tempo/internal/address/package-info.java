/** The addresses of chares and collections, and the node on which each member starts. */
@NullMarked
package io.tempo.internal.address;

import org.jspecify.annotations.NullMarked;
