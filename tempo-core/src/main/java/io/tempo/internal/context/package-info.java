/**
 * The {@code Chare} and {@code Member} objects that a program calls. They check the call and pass it on.
 */
@NullMarked
package io.tempo.internal.context;

import org.jspecify.annotations.NullMarked;
