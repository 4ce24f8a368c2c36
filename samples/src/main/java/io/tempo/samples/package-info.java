/** Short programs on Tempo's public API, each of which checks its own answer. */
@NullMarked
package io.tempo.samples;

import org.jspecify.annotations.NullMarked;
