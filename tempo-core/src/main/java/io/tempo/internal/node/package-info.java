/**
 * Puts the parts of one node together, starts them and closes them. No other package knows these classes.
 *
 * <p>{@link Node} builds the parts and connects them. On node 0 it returns a {@link MainContext}, which is the
 * program's {@code Tempo} object. Every other node is a <i>worker</i>, and serves until the job is over.
 * {@link NodeLossHandler} reacts to a lost node, and {@link Shutdown} closes the job.
 */
@NullMarked
package io.tempo.internal.node;

import org.jspecify.annotations.NullMarked;
