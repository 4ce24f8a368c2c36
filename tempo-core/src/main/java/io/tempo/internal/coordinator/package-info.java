/**
 * Node 0's part in the stepped arrays: it decides when they pause, are saved, move, and roll back.
 *
 * <p>The main chare calls {@link SteppedArrays}, which queues the work for the {@link StepCoordinator}'s strand. On
 * that strand, {@link StepDriver} takes each {@link SteppedArray} through its states. {@link ArrayStarter} starts the
 * members, {@link CheckpointScheduler} decides when to save them, {@link CheckpointCoordinator} saves and loads them,
 * and {@link MigrationPlanner} decides where they move. {@link LiveNodes} has the nodes do the work.
 *
 * <ul>
 *   <li>A <i>group</i> is a set of arrays that have sent each other messages.
 *   <li>A <i>cut</i> names one checkpoint for each array of a group, such that every message between them is either in
 *       the receiver's checkpoint or sent after the sender's.
 *   <li>An array's <i>companions</i> are the arrays that should pause with it for a checkpoint.
 *   <li>An array is <i>aborted</i> if it was stopped or has failed, and <i>retired</i> once it has ended and no
 *       rollback can start it again.
 *   <li>An array is <i>still</i> if none of its chares can run until a new message comes.
 *   <li>A <i>late message</i> passes between two arrays after one of them has taken its last step.
 * </ul>
 */
@NullMarked
package io.tempo.internal.coordinator;

import org.jspecify.annotations.NullMarked;
