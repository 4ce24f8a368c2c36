package io.tempo.internal.collective;

import io.tempo.internal.settings.Algorithm;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A member's part in {@code scatter}. */
public final class Scatter<T extends @Nullable Object> extends Collective<T> {
    private static final @Nullable Object[] NONE = {};

    private final int slot;

    /** At the root, what each member gets. */
    private final @Nullable Object[] packed;

    public Scatter(Site site, int index, int root, @Nullable List<? extends T> values) {
        super(site, Call.of("scatter", root));
        this.slot = site.roster.slotOf(index);
        this.packed = index == root ? site.packEach("scatter", values) : NONE;
    }

    @Override
    public Object run(List<Collective<?>> local, Port port) {
        int root = call().root();
        int rootRank = site.roster.rankOf(root);
        @Nullable Object[] all = site.holds(root) ? ((Scatter<?>) local.get(site.roster.slotOf(root))).packed : NONE;
        IntFunction<byte[][]> partsFor = rank -> rank == rootRank
                ? new byte[0][]
                : Arrays.stream(site.roster.members(rank))
                        .mapToObj(member -> (byte[]) all[member])
                        .toArray(byte[][]::new);
        byte[][] own = site.algorithms.scatter(port.ranks()) == Algorithm.DIRECT
                ? DirectScatter.run(port, rootRank, partsFor)
                : BinomialScatter.run(port, rootRank, partsFor);
        @Nullable Object[] bySlot = new Object[local.size()];
        for (int each = 0; each < bySlot.length; each++) {
            bySlot[each] = rootRank == port.rank() ? all[site.member(each)] : site.codec.wrap(own[each]);
        }
        return bySlot;
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a copy of one of the root's Ts.
    public T finish(@Nullable Object shared) {
        return (T) site.codec.unpack(((Object[]) shared)[slot]);
    }
}
