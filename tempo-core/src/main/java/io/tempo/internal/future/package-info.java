/**
 * {@code Pending}s that cross a boundary: those that are sent to other chares, and those that stand for a
 * {@code CompletionStage} of the program.
 *
 * <p>When the codec meets the Pending of a fork or a call, {@link SentPendings} gives it a handle, and keeps an
 * {@link ExportedResult} in the {@link ExportTable}. Decoding the handle makes a <i>copy</i>, which at once asks the sender's
 * node for the {@link Completion}. From then on the copy needs nothing of that node, so no node counts references on another.
 * A Pending that is never sent costs nothing here.
 *
 * <p>{@link StageResult} implements {@code Pending.from}.
 */
@NullMarked
package io.tempo.internal.future;

import org.jspecify.annotations.NullMarked;
