package io.tempo.internal.element;

import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.Directory;

/**
 * What the lanes of one keyed array share on a node.
 *
 * @param measuresLoad whether the elements' computing time is measured
 */
public record ElementServices(
        Id array,
        ChareServices chares,
        Directory directory,
        BurstingLanes bursting,
        CallHandler handler,
        boolean measuresLoad) {
    NodeContext node() {
        return chares.node();
    }
}
