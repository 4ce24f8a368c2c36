package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.collective.algorithm.NodeAllgather;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code allgather}. */
public final class Allgather<T extends @Nullable Object> extends Collective<List<T>> {
    private final @Nullable Object packed;
    private final byte @Nullable [] encoded;

    /** @param isShared whether all values are immutable, so that members need no copies of them */
    @SuppressWarnings("ArrayRecordComponent")
    private record Gathered(@Nullable Object[] byIndex, boolean isShared) {}

    public Allgather(LocalRank localRank, T value) {
        super(localRank, Call.of("allgather", Call.NONE));
        this.encoded = localRank.ranks() > 1 ? localRank.codec().encode(value) : null;
        this.packed = encoded == null ? localRank.codec().packForMany(value) : null;
    }

    @Override
    public Object run(List<Collective<?>> local, Port port) {
        @Nullable Object[] byIndex = new Object[localRank.rankMap().size()];
        if (port.ranks() == 1) {
            for (int index = 0; index < byIndex.length; index++) {
                byIndex[index] = ((Allgather<?>) local.get(index)).packed;
            }
        } else {
            List<byte[][]> byRank = NodeAllgather.run(
                    port,
                    localRank.algorithms(),
                    local.stream().map(part -> ((Allgather<?>) part).encoded).toArray(byte[][]::new));
            for (int rank = 0; rank < port.ranks(); rank++) {
                localRank.putByIndex(rank, byRank.get(rank), byIndex);
            }
            for (int index = 0; index < byIndex.length && local.size() > 1; index++) {
                byIndex[index] = localRank.codec().decodeIfImmutable(byIndex[index]);
            }
        }
        return new Gathered(byIndex, Arrays.stream(byIndex).allMatch(localRank.codec()::isShared));
    }

    @Override
    public List<T> finish(@Nullable Object shared) {
        Gathered gathered = (Gathered) requireNonNull(shared);
        return gathered.isShared ? new SharedList<T>(gathered.byIndex) : localRank.<T>unpackAll(gathered.byIndex);
    }
}
