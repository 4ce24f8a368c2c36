/** Puts a node together. Nothing in this package or below it is API. */
@NullMarked
package io.tempo.internal;

import org.jspecify.annotations.NullMarked;
