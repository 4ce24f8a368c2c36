package io.tempo.internal.collective.algorithm;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.base.ArraySteps;
import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.List;

/**
 * Allgather of regions that already lie in their places. By Bruck's algorithm, a node sends all that it has in each
 * round, so what it has doubles. Around a ring, it sends only what it got in the round before.
 *
 * <pre>
 * time      rounds * latency + total bytes / bandwidth
 * rounds    ceil(log2 n), or n - 1 around a ring
 * messages  n * rounds, for n nodes
 * </pre>
 */
public final class InPlaceAllgather {
    private InPlaceAllgather() {}

    /** {@code byRank} has each rank's elements. It fills those of the other ranks. */
    public static void run(ArraySteps arrays, boolean isRing, List<Region> byRank) {
        Port port = arrays.port();
        int ranks = port.ranks();
        for (int had = 1; had < ranks; had += isRing ? 1 : had) {
            int distance = isRing ? 1 : had;
            int count = Math.min(distance, ranks - had);
            int source = Math.floorMod(port.rank() - distance, ranks);
            Region incoming = backwardsFrom(port.rank() - had, count, byRank);
            port.post(source, had, incoming);
            port.sendArray(
                    (port.rank() + distance) % ranks, had, backwardsFrom(port.rank() - had + distance, count, byRank));
            arrays.receiveInto(source, had, incoming);
        }
    }

    private static Region backwardsFrom(int rank, int count, List<Region> byRank) {
        List<Region> regions = new ArrayList<>(count);
        for (int back = 0; back < count; back++) {
            regions.add(byRank.get(Math.floorMod(rank - back, byRank.size())));
        }
        return Region.joined(regions);
    }
}
