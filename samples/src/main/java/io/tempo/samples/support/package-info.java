/** Helper classes that the samples share. They do not use Tempo. */
@NullMarked
package io.tempo.samples.support;

import org.jspecify.annotations.NullMarked;
