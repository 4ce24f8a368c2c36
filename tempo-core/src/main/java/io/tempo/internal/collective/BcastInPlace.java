package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.Arguments;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.algorithm.NodeBcast;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code bcastInPlace}. If a node has many members, or the array is short, each member copies the
 * elements from one snapshot when it goes on. That needs no help from other cores, and leaves the elements in the
 * member's cache. Otherwise the leader fills the members' arrays, on the root's node straight from the root's.
 */
public final class BcastInPlace extends Collective<@Nullable Void> {
    /** From this many members on, the snapshot adds little to the copies. */
    private static final int MANY_MEMBERS = 8;

    /** A longer snapshot would not stay in a core's cache from one member to the next. */
    private static final int MOST_SNAPSHOT_BYTES = 256 << 10;

    private final Region array;
    private final boolean isRoot;
    private final boolean usesSnapshot;

    /** Null unless this is the root and {@link #usesSnapshot}. */
    private final @Nullable Region snapshot;

    public BcastInPlace(LocalRank localRank, int index, int root, Object array) {
        this(localRank, Arguments.writable(array, "bcastInPlace"), index == root, root);
    }

    private BcastInPlace(LocalRank localRank, Region array, boolean isRoot, int root) {
        super(localRank, Call.of("bcastInPlace", root, null, array.shape()));
        this.array = array;
        this.isRoot = isRoot;
        long mostBytes = localRank.slots() >= MANY_MEMBERS ? MOST_SNAPSHOT_BYTES : Region.LONG_BYTES;
        this.usesSnapshot = localRank.slots() > 1 && array.shape().bytes() <= mostBytes;
        this.snapshot = isRoot && usesSnapshot ? Region.of(array.copy()) : null;
    }

    @Override
    public boolean lendsArray() {
        return !usesSnapshot;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        int root = call().root();
        int rootRank = localRank.rankMap().rankOf(root);
        BcastInPlace holder = rootRank == port.rank()
                ? (BcastInPlace) local.get(localRank.rankMap().slotOf(root))
                : this;
        Region source = usesSnapshot ? holder.snapshotOrSpace() : holder.array;
        if (rootRank != port.rank()) {
            NodeBcast.receive(port, localRank, rootRank, source);
        } else if (port.ranks() > 1) {
            NodeBcast.send(port, localRank, new NodeBcast.Value(source, false));
        }
        if (usesSnapshot) {
            return source;
        }
        List<Region> arrays = new ArrayList<>(local.size());
        for (Collective<?> part : local) {
            arrays.add(((BcastInPlace) part).array);
        }
        ArrayBlocks.copyToAllRegions(port, source, arrays);
        return null;
    }

    private Region snapshotOrSpace() {
        return snapshot != null
                ? snapshot
                : requireNonNull(Region.of(array.shape().newValue()));
    }

    @Override
    public @Nullable Void finish(@Nullable Object shared) {
        if (usesSnapshot && !isRoot) {
            ((Region) requireNonNull(shared)).copyTo(array);
        }
        return null;
    }
}
