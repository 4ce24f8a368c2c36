/**
 * What every part of a node is given: the node's identity, settings, scheduler and codecs, and the log for users.
 *
 * <p>A <i>node</i> is one share of a job, usually a JVM. {@link NodeContext} holds these things for one node, among
 * them its {@link UserLog} and its {@link WirePoller}. The <i>wire</i> is the transport between nodes, and a
 * <i>strand</i> is a thread as the scheduler sees it, real or simulated.
 */
@NullMarked
package io.tempo.internal.base;

import org.jspecify.annotations.NullMarked;
