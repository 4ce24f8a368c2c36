package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.settings.Algorithm;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A member's part in {@code gather}. */
public final class Gather<T extends @Nullable Object> extends Collective<List<T>> {
    private final boolean isRoot;
    private final @Nullable Object packed;

    public Gather(Site site, int index, int root, T value) {
        super(site, Call.of("gather", root));
        this.isRoot = index == root;
        this.packed = site.packFor(root, value);
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        int rootRank = site.roster.rankOf(call().root());
        boolean holdsRoot = rootRank == port.rank();
        byte[][] own = holdsRoot
                ? new byte[0][]
                : local.stream().map(part -> (byte[]) ((Gather<?>) part).packed).toArray(byte[][]::new);
        List<byte[][]> byRank = site.algorithms.gather(port.ranks()) == Algorithm.DIRECT
                ? DirectGather.run(port, rootRank, own)
                : BinomialGather.run(port, rootRank, own);
        if (!holdsRoot) {
            return null;
        }
        @Nullable Object[] byIndex = new Object[site.roster.size()];
        for (int slot = 0; slot < local.size(); slot++) {
            byIndex[site.member(slot)] = ((Gather<?>) local.get(slot)).packed;
        }
        for (int rank = 0; rank < port.ranks(); rank++) {
            if (rank != rootRank) {
                site.place(rank, byRank.get(rank), byIndex);
            }
        }
        return byIndex;
    }

    @Override
    public List<T> finish(@Nullable Object shared) {
        return isRoot ? site.<T>unpackAll((@Nullable Object[]) requireNonNull(shared)) : new ArrayList<>();
    }
}
