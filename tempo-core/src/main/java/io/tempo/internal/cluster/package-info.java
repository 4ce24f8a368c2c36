/**
 * Communication between the nodes of a job.
 *
 * <p>{@link Membership} says which nodes are alive. {@link Network} sends <i>packets</i> over the <i>link</i> to each
 * <i>peer</i>, which is any other node, and passes those that arrive to the {@link PacketHandler} of their type. On top
 * of that, {@link Rpc} carries the runtime's own {@link ControlMessage}s and {@link Request}s. An <i>observation</i> is
 * a control message that only inspects the job, so deadlock detection does not count it.
 *
 * <p>A packet for many nodes is a {@link Multicast}. It goes down a {@link NodeTree}, in which each node's {@link Relay}
 * passes it on. {@link SendOrder} and {@link ArrivalOrder} keep it in order with the <i>direct</i> packets, which take
 * the link to their receiver. {@link TreeRequests} combines the answers of many nodes on their way up such a tree.
 */
@NullMarked
package io.tempo.internal.cluster;

import org.jspecify.annotations.NullMarked;
