/** Turns a value into a private copy, or into bytes. */
@NullMarked
package io.tempo.internal.codec;

import org.jspecify.annotations.NullMarked;
