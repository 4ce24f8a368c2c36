package io.tempo.internal.collective;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A member's part in {@code barrier}. The meeting has already synchronised its own node. */
public final class Barrier extends Collective<@Nullable Void> {
    private static final Call CALL = Call.of("barrier", Call.NONE);

    public Barrier(Site site) {
        super(site, CALL);
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        DisseminationBarrier.run(port);
        return null;
    }

    @Override
    public @Nullable Void finish(@Nullable Object shared) {
        return null;
    }
}
