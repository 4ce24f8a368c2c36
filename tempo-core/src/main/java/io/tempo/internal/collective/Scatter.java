package io.tempo.internal.collective;

import io.tempo.internal.collective.algorithm.BinomialScatter;
import io.tempo.internal.collective.algorithm.DirectScatter;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.settings.Algorithm;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code scatter}. */
public final class Scatter<T extends @Nullable Object> extends Collective<T> {
    private static final @Nullable Object[] NONE = {};

    private final int slot;

    /** At the root, what each member gets. */
    private final @Nullable Object[] packed;

    public Scatter(LocalRank localRank, int index, int root, @Nullable List<? extends T> values) {
        super(localRank, Call.of("scatter", root));
        this.slot = localRank.rankMap().slotOf(index);
        this.packed = index == root ? localRank.packEach("scatter", values) : NONE;
    }

    @Override
    public Object run(List<Collective<?>> local, Port port) {
        int root = call().root();
        int rootRank = localRank.rankMap().rankOf(root);
        @Nullable
        Object[] all = localRank.holds(root)
                ? ((Scatter<?>) local.get(localRank.rankMap().slotOf(root))).packed
                : NONE;
        IntFunction<byte[][]> partsFor = rank -> rank == rootRank
                ? new byte[0][]
                : Arrays.stream(localRank.rankMap().members(rank))
                        .mapToObj(member -> (byte[]) all[member])
                        .toArray(byte[][]::new);
        byte[][] own = localRank.algorithms().scatter(port.ranks()) == Algorithm.DIRECT
                ? DirectScatter.run(port, rootRank, partsFor)
                : BinomialScatter.run(port, rootRank, partsFor);
        @Nullable Object[] bySlot = new Object[local.size()];
        for (int each = 0; each < bySlot.length; each++) {
            bySlot[each] = rootRank == port.rank()
                    ? all[localRank.member(each)]
                    : localRank.codec().wrap(own[each]);
        }
        return bySlot;
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a copy of one of the root's Ts.
    public T finish(@Nullable Object shared) {
        return (T) localRank.codec().unpack(((Object[]) shared)[slot]);
    }
}
