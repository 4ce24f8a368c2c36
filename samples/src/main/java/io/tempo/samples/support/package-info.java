/** What the samples share, and which has nothing to do with Tempo. */
@NullMarked
package io.tempo.samples.support;

import org.jspecify.annotations.NullMarked;
