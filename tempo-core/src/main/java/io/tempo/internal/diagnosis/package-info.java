/** Finds deadlocks among the waits that nodes report, and describes what a job's chares are doing. */
@NullMarked
package io.tempo.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
