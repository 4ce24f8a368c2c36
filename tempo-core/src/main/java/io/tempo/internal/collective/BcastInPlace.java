package io.tempo.internal.collective;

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

/** One member's call of {@code bcastInPlace}. On the root's node each array is filled straight from the root's. */
public final class BcastInPlace extends Collective<@Nullable Void> {
    private final Region array;

    public BcastInPlace(LocalRank localRank, int root, Object array) {
        this(localRank, Arguments.writable(array, "bcastInPlace"), root);
    }

    private BcastInPlace(LocalRank localRank, Region array, int root) {
        super(localRank, Call.of("bcastInPlace", root, null, array.shape()));
        this.array = array;
    }

    @Override
    public boolean lendsArray() {
        return true;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        List<Region> arrays = new ArrayList<>(local.size());
        for (Collective<?> part : local) {
            arrays.add(((BcastInPlace) part).array);
        }
        int root = call().root();
        int rootRank = localRank.rankMap().rankOf(root);
        Region source = arrays.get(rootRank == port.rank() ? localRank.rankMap().slotOf(root) : 0);
        if (rootRank != port.rank()) {
            NodeBcast.receive(port, localRank, rootRank, source);
        } else if (port.ranks() > 1) {
            NodeBcast.send(port, localRank, new NodeBcast.Value(source, false));
        }
        ArrayBlocks.copyToAllRegions(port, source, arrays);
        return null;
    }

    @Override
    public @Nullable Void finish(@Nullable Object shared) {
        return null;
    }
}
