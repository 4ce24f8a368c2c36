/** The names of chares and collections, and which node each member begins on. */
@NullMarked
package io.tempo.internal.address;

import org.jspecify.annotations.NullMarked;
