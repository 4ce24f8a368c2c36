package io.tempo.internal.collective;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A member's part in {@code bcast}. The root encodes once, and every member unpacks a copy of its own. */
public final class Bcast<T extends @Nullable Object> extends Collective<T> {
    /** At the root: the value's bytes if it leaves the node, and else its snapshot. */
    private final @Nullable Object snapshot;

    public Bcast(Site site, int index, int root, @Nullable T value) {
        super(site, Call.of("bcast", root));
        if (index != root) {
            snapshot = null;
        } else {
            snapshot = site.ranks() > 1 ? site.codec.encode(value) : site.codec.packForMany(value);
        }
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        int root = call().root();
        Object rootSnapshot = site.holds(root) ? ((Bcast<?>) local.get(site.roster.slotOf(root))).snapshot : null;
        if (port.ranks() == 1) {
            return rootSnapshot;
        }
        return site.codec.wrap(BinomialBcast.run(port, site.roster.rankOf(root), (byte[]) rootSnapshot));
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a copy of the root's T.
    public T finish(@Nullable Object shared) {
        return (T) site.codec.unpack(shared);
    }
}
