package io.tempo.internal.element;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.bulk.Stripes;
import io.tempo.internal.link.Burst;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The lanes of one node in which a {@link Burst} may be under way, listed by the stripe of its thread. So a thread that
 * begins to wait ends its own bursts without looking at a list that all cores share.
 */
public final class BurstingLanes {
    private final List<Set<Lane>> byStripe = Stream.<Set<Lane>>generate(ConcurrentHashMap::newKeySet)
            .limit(Stripes.COUNT)
            .toList();

    /** Call it before any chare runs. */
    public BurstingLanes(NodeContext node) {
        node.poller().beforeEachWait(this::endOwnBursts);
    }

    void add(Lane lane) {
        byStripe.get(Stripes.ofCurrentThread()).add(lane);
    }

    /** The caller holds the lane's lock, and no burst is under way there. */
    void remove(Lane lane) {
        for (Set<Lane> lanes : byStripe) {
            lanes.remove(lane);
        }
    }

    private void endOwnBursts() {
        Set<Lane> lanes = byStripe.get(Stripes.ofCurrentThread());
        if (!lanes.isEmpty()) {
            lanes.forEach(Lane::endBurstOfCurrentThread);
        }
    }
}
