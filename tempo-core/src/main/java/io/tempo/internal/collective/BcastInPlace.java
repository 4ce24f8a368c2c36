package io.tempo.internal.collective;

import io.tempo.internal.collective.algorithm.NodeBcast;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code bcastInPlace}. On the root's node each array is filled straight from the root's. */
public final class BcastInPlace extends Collective<@Nullable Void> {
    private final Object array;

    public BcastInPlace(LocalRank localRank, int root, Object array) {
        super(localRank, Call.of("bcastInPlace", root, null, ArrayBlocks.checkPrimitive(array, "bcastInPlace")));
        this.array = array;
    }

    @Override
    public boolean lendsArray() {
        return true;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        List<Object> arrays =
                local.stream().map(part -> ((BcastInPlace) part).array).toList();
        int root = call().root();
        int rootRank = localRank.rankMap().rankOf(root);
        Object source;
        if (rootRank == port.rank()) {
            source = arrays.get(localRank.rankMap().slotOf(root));
            if (port.ranks() > 1) {
                NodeBcast.send(port, localRank.algorithms(), new NodeBcast.Value(source, false));
            }
        } else {
            source = NodeBcast.receive(port, rootRank, arrays.getFirst()).array();
        }
        ArrayBlocks.copyToAll(port, source, arrays);
        return null;
    }

    @Override
    public @Nullable Void finish(@Nullable Object shared) {
        return null;
    }
}
