package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.algorithm.NodeAllgather;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code allgather}. */
public final class Allgather<T extends @Nullable Object> extends Collective<List<T>> {
    /** With more members, one snapshot adds little to the copies that they make of it. */
    private static final int MOST_THAT_LEND = 8;

    /** A long array of the member's own, which the others copy before it goes on. Null if it has taken a snapshot. */
    private final @Nullable Region lent;

    private final @Nullable Object packed;
    private final byte @Nullable [] encoded;

    /** If any member has lent its array: this member's copies of those arrays, and the snapshots of the other values. */
    private @Nullable Object @Nullable [] ownByIndex;

    /** @param isShared whether all values are immutable, so that members need no copies of them */
    @SuppressWarnings("ArrayRecordComponent")
    private record Gathered(@Nullable Object[] byIndex, boolean isShared) {}

    public Allgather(LocalRank localRank, T value) {
        super(localRank, Call.of("allgather", Call.NONE));
        this.encoded = localRank.ranks() > 1 ? localRank.codec().encode(value) : null;
        this.lent = encoded == null && localRank.slots() <= MOST_THAT_LEND
                ? localRank.codec().longRegionOf(value)
                : null;
        this.packed = encoded == null && lent == null ? localRank.codec().packForMany(value) : null;
    }

    @Override
    public boolean lendsArray() {
        return lent != null;
    }

    @Override
    public Object run(List<Collective<?>> local, Port port) {
        @Nullable Object[] byIndex = new Object[localRank.rankMap().size()];
        if (port.ranks() == 1) {
            long lentElements = 0;
            for (int index = 0; index < byIndex.length; index++) {
                Allgather<?> part = (Allgather<?>) local.get(index);
                byIndex[index] = part.packed;
                lentElements += part.lent == null ? 0 : part.lent.length();
            }
            if (lentElements > 0) {
                ArrayBlocks.forEachMember(
                        port,
                        local.size(),
                        lentElements * local.size(),
                        slot -> ((Allgather<?>) local.get(slot)).copyLentArrays(local, byIndex));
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

    private void copyLentArrays(List<Collective<?>> local, @Nullable Object[] snapshots) {
        @Nullable Object[] own = snapshots.clone();
        for (int index = 0; index < own.length; index++) {
            Region array = ((Allgather<?>) local.get(index)).lent;
            if (array != null) {
                own[index] = array.copy();
            }
        }
        ownByIndex = own;
    }

    @Override
    public List<T> finish(@Nullable Object shared) {
        if (ownByIndex != null) {
            return localRank.<T>unpackAll(ownByIndex);
        }
        Gathered gathered = (Gathered) requireNonNull(shared);
        return gathered.isShared ? new SharedList<T>(gathered.byIndex) : localRank.<T>unpackAll(gathered.byIndex);
    }
}
