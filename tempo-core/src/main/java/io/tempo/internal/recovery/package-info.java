/**
 * The logs that make a rollback exact: they deliver a stepped array's inputs again, and drop its repeated outputs.
 *
 * <p>Each node has one {@link MessageLogs}, which holds an {@link ArrayBoundary} for each stepped array. A message into
 * the array passes through the {@link InputLog} on its sender's node. A message out of the array passes through the
 * {@link DuplicateFilter} on its receiver's node. {@link ReplyLog} answers repeated calls, and {@link CausalOrder}
 * holds a logged message back until its causes have happened again.
 *
 * <ul>
 *   <li>A <i>child</i> is a chare that a member has started, directly or through other children. The array is the
 *       <i>owner</i> of its members and children, and a rollback undoes them all. All other chares are <i>outside</i>.
 *   <li>An <i>input</i> is a message to a member or child, and an <i>output</i> is a message from one to the outside.
 *   <li>An <i>origin</i> identifies a member or child across rollbacks. A <i>channel</i> is the sequence of outputs
 *       from one origin to one receiver.
 *   <li>A <i>late message</i> passes between two stepped arrays after one of them has taken its last step.
 *   <li>An array is <i>retired</i> once it has ended and no rollback can start it again.
 * </ul>
 */
@NullMarked
package io.tempo.internal.recovery;

import org.jspecify.annotations.NullMarked;
