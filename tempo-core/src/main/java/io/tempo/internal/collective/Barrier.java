package io.tempo.internal.collective;

import io.tempo.internal.collective.algorithm.BinomialBarrier;
import io.tempo.internal.collective.algorithm.DisseminationBarrier;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.settings.Algorithm;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code barrier}. When it runs, all members on this node have arrived, so only the nodes are left
 * to synchronise.
 */
public final class Barrier extends Collective<@Nullable Void> {
    public static final Call BLOCKING = Call.of("barrier", Call.NONE);
    public static final Call ASYNC = Call.of("barrierAsync", Call.NONE);

    public Barrier(LocalRank localRank, Call call) {
        super(localRank, call);
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        if (localRank.algorithms().barrier() == Algorithm.BINOMIAL) {
            BinomialBarrier.run(port);
        } else {
            DisseminationBarrier.run(port);
        }
        return null;
    }

    @Override
    public @Nullable Void finish(@Nullable Object shared) {
        return null;
    }
}
