/** Records what happens to a job as a whole: moves, checkpoints, recoveries, and nodes that come or go. */
@NullMarked
package io.tempo.internal.trace.job;

import org.jspecify.annotations.NullMarked;
