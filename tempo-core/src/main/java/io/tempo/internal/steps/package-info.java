/**
 * Each node's part in a stepped array: it runs the steps, and saves, loads and moves the members when it is told to.
 *
 * <p>Every node has a {@link StepParticipant} for each array. If members are on the node, the participant has a
 * {@link StepLoop} that runs them. Between two steps the members can <i>pause</i>: they wait until the coordinator on
 * node 0 lets them proceed. The coordinator acts by sending each node a {@code NodeTask}, which calls the
 * participant. {@link StepRouter} sends the messages that enter or leave an array through the logs of
 * the {@code recovery} package, which defines <i>child</i>, <i>origin</i>, <i>output</i> and <i>retired</i>.
 *
 * <p>A member's <i>slot</i> is its position among the array's members on its node. The links are <i>drained</i> when
 * all that was sent on them has arrived.
 */
@NullMarked
package io.tempo.internal.steps;

import org.jspecify.annotations.NullMarked;
