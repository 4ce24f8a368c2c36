package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.algorithm.NodeBcast;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code bcast}. The root takes one snapshot, and every member unpacks a copy of its own. */
public final class Bcast<T extends @Nullable Object> extends Collective<T> {
    /** At the root: the value's {@link NodeBcast.Value} if it leaves the node, and else its snapshot. */
    private final @Nullable Object snapshot;

    public Bcast(LocalRank localRank, int index, String kind, int root, @Nullable T value) {
        super(localRank, Call.of(kind, root));
        if (index != root) {
            snapshot = null;
        } else if (localRank.ranks() == 1) {
            snapshot = localRank.codec().packForMany(value);
        } else if (value != null && PrimitiveArray.of(value) != null) {
            snapshot = new NodeBcast.Value(
                    Region.ofArray(requireNonNull(localRank.codec().copy(value))), false);
        } else {
            snapshot = new NodeBcast.Value(Region.ofArray(localRank.codec().encode(value)), true);
        }
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        int root = call().root();
        if (!localRank.holds(root)) {
            return shared(NodeBcast.receive(port, localRank, localRank.rankMap().rankOf(root), null));
        }
        Object rootSnapshot = ((Bcast<?>) local.get(localRank.rankMap().slotOf(root))).snapshot;
        if (rootSnapshot instanceof NodeBcast.Value sent) {
            NodeBcast.send(port, localRank, sent);
            return shared(sent);
        }
        return rootSnapshot;
    }

    private Object shared(NodeBcast.Value sent) {
        Object array = requireNonNull(sent.elements().wholeArray());
        if (sent.isEncoded()) {
            return localRank.codec().wrap((byte[]) array);
        }
        return localRank.slots() == 1 ? array : localRank.codec().wrapArray(array);
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a copy of the root's T.
    public T finish(@Nullable Object shared) {
        return (T) localRank.codec().unpack(shared);
    }
}
