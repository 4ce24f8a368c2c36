package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.PrimitiveArray;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A member's part in {@code bcast}. The root takes one snapshot, and every member unpacks a copy of its own. */
public final class Bcast<T extends @Nullable Object> extends Collective<T> {
    /** At the root: the value's {@link NodeBcast.Cargo} if it leaves the node, and else its snapshot. */
    private final @Nullable Object snapshot;

    public Bcast(Site site, int index, String kind, int root, @Nullable T value) {
        super(site, Call.of(kind, root));
        if (index != root) {
            snapshot = null;
        } else if (site.ranks() == 1) {
            snapshot = site.codec.packForMany(value);
        } else if (value != null && PrimitiveArray.of(value) != null) {
            snapshot = new NodeBcast.Cargo(requireNonNull(site.codec.copy(value)), false);
        } else {
            snapshot = new NodeBcast.Cargo(site.codec.encode(value), true);
        }
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        int root = call().root();
        if (!site.holds(root)) {
            return shared(NodeBcast.receive(port, site.roster.rankOf(root), null));
        }
        Object rootSnapshot = ((Bcast<?>) local.get(site.roster.slotOf(root))).snapshot;
        if (rootSnapshot instanceof NodeBcast.Cargo cargo) {
            NodeBcast.send(port, site.algorithms, cargo);
            return shared(cargo);
        }
        return rootSnapshot;
    }

    private Object shared(NodeBcast.Cargo cargo) {
        if (cargo.isEncoded()) {
            return site.codec.wrap((byte[]) cargo.array());
        }
        return site.slots() == 1 ? cargo.array() : site.codec.wrapArray(cargo.array());
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a copy of the root's T.
    public T finish(@Nullable Object shared) {
        return (T) site.codec.unpack(shared);
    }
}
