/**
 * The state of the whole job: whether it is closing or has failed, its failures, and whether any chare still runs.
 *
 * <p>{@link JobState} holds this node's view of that state. A chare ends with an {@link Outcome}, which may hold a
 * {@link Failure}. {@link FailureRegistry} keeps each failure until the program has been <i>told</i> of it, by an
 * exception or a watch. {@link JobAborter} fails the whole job, and {@link LostNodes} stands in for the chares of a
 * node whose loss the job survives. {@link TerminationDetector} counts <i>creations</i>: a creation is the single
 * chare, or the whole collection, that one call has made.
 */
@NullMarked
package io.tempo.internal.job;

import org.jspecify.annotations.NullMarked;
