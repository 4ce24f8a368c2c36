/**
 * {@code Phases}: checkpoints, resume and recovery for programs made of keyed arrays.
 *
 * <p>{@link PhaseLoop} runs the phases on the main chare's thread. At the quiescence after a phase, all that the program
 * consists of is the main chare's state and the idle elements. {@link PhaseCheckpoints} saves and restores these, in the
 * files that stepped arrays use too, and {@link PhaseParticipant} does each node's share of that work.
 */
@NullMarked
package io.tempo.internal.phases;

import org.jspecify.annotations.NullMarked;
