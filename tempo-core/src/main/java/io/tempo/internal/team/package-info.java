/**
 * How the members of a collection carry out a collective call, on one node and between nodes.
 *
 * <p>A {@link Team} is the members of one collection, or of one split, on one node. Each has a <i>slot</i> in the team,
 * and each node that has members has a <i>rank</i>. For each call the team's members enter a {@link Rendezvous}, and
 * are counted in its {@link CombiningTree}. The last to arrive is the <i>leader</i>: it runs the algorithm for all of them, and talks to the other nodes through an
 * {@link Exchange}. A {@link ProgressWorker} leads non-blocking calls. {@link CollectiveReceiver} puts the other nodes'
 * messages into the call's mailbox, which {@link CollectiveState} holds. A <i>step</i> here is one message of an
 * algorithm, and has nothing to do with stepped arrays.
 */
@NullMarked
package io.tempo.internal.team;

import org.jspecify.annotations.NullMarked;
