package io.tempo.internal.element;

import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.Directory;

/**
 * What the lanes of one keyed array share on a node.
 *
 * @param measuresLoad whether the elements' computing time is measured
 * @param idleNanos how long an element stays without a call, or 0 if that has no limit
 */
public record ElementServices(
        Id array,
        ChareServices chares,
        Directory directory,
        BurstingLanes bursting,
        CallHandler handler,
        boolean measuresLoad,
        long idleNanos) {
    NodeContext node() {
        return chares.node();
    }
}
