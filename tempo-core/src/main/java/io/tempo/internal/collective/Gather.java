package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.collective.algorithm.BinomialGather;
import io.tempo.internal.collective.algorithm.DirectGather;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.settings.Algorithm;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code gather}. */
public final class Gather<T extends @Nullable Object> extends Collective<List<T>> {
    private final boolean isRoot;
    private final @Nullable Object packed;

    public Gather(LocalRank localRank, int index, int root, T value) {
        super(localRank, Call.of("gather", root));
        this.isRoot = index == root;
        this.packed = localRank.packFor(root, value);
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        int rootRank = localRank.rankMap().rankOf(call().root());
        boolean holdsRoot = rootRank == port.rank();
        byte[][] own = holdsRoot
                ? new byte[0][]
                : local.stream().map(part -> (byte[]) ((Gather<?>) part).packed).toArray(byte[][]::new);
        List<byte[][]> byRank = localRank.algorithms().gather(port.ranks()) == Algorithm.DIRECT
                ? DirectGather.run(port, rootRank, own)
                : BinomialGather.run(port, rootRank, own);
        if (!holdsRoot) {
            return null;
        }
        @Nullable Object[] byIndex = new Object[localRank.rankMap().size()];
        for (int slot = 0; slot < local.size(); slot++) {
            byIndex[localRank.member(slot)] = ((Gather<?>) local.get(slot)).packed;
        }
        for (int rank = 0; rank < port.ranks(); rank++) {
            if (rank != rootRank) {
                localRank.putByIndex(rank, byRank.get(rank), byIndex);
            }
        }
        return byIndex;
    }

    @Override
    public List<T> finish(@Nullable Object shared) {
        return isRoot ? localRank.<T>unpackAll((@Nullable Object[]) requireNonNull(shared)) : new ArrayList<>();
    }
}
