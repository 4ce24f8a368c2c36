/** Puts what a job's chares are doing into words. */
@NullMarked
package io.tempo.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
