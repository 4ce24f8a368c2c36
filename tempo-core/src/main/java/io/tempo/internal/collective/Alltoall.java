package io.tempo.internal.collective;

import io.tempo.internal.collective.algorithm.PairwiseAlltoall;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code alltoall}. All values from one node to another travel in one message. */
public final class Alltoall<T extends @Nullable Object> extends Collective<List<T>> {
    private final @Nullable Object[] outgoing;
    private final @Nullable Object[] incoming;

    public Alltoall(LocalRank localRank, List<? extends T> values) {
        super(localRank, Call.of("alltoall", Call.NONE));
        this.outgoing = localRank.packEach("alltoall", values);
        this.incoming = new Object[outgoing.length];
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        List<Alltoall<?>> parts =
                local.stream().<Alltoall<?>>map(part -> (Alltoall<?>) part).toList();
        for (int to = 0; to < parts.size(); to++) {
            for (int from = 0; from < parts.size(); from++) {
                parts.get(to).incoming[localRank.member(from)] = parts.get(from).outgoing[localRank.member(to)];
            }
        }
        PairwiseAlltoall.run(
                port,
                rank -> Arrays.stream(localRank.rankMap().members(rank))
                        .boxed()
                        .flatMap(to -> parts.stream().map(from -> (byte[]) from.outgoing[to]))
                        .toArray(byte[][]::new),
                (rank, pieces) -> {
                    int senders = localRank.rankMap().count(rank);
                    for (int to = 0; to < parts.size(); to++) {
                        localRank.putByIndex(
                                rank,
                                Arrays.copyOfRange(pieces, to * senders, (to + 1) * senders),
                                parts.get(to).incoming);
                    }
                });
        return null;
    }

    @Override
    public List<T> finish(@Nullable Object shared) {
        return localRank.<T>unpackAll(incoming);
    }
}
