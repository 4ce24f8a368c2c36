package io.tempo.internal.collective;

import io.tempo.Layout;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.algorithm.InPlaceAllgather;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.ArraySteps;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.layout.LayoutImpl;
import io.tempo.internal.settings.Algorithm;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code allgatherInPlace}. A node completes the array of its first member, and copies that to the
 * others, unless a few members are all on one node.
 */
public final class AllgatherInPlace extends Collective<@Nullable Void> {
    private static final String KIND = "allgatherInPlace";

    /** With more members, one long copy for each is faster than a short one for each pair. */
    private static final int MOST_THAT_PULL = 8;

    private final Object array;
    private final LayoutImpl layout;

    public AllgatherInPlace(LocalRank localRank, Object array, Layout layout) {
        super(
                localRank,
                describe(array, LayoutImpl.of(layout), localRank.rankMap().size()));
        this.array = array;
        this.layout = LayoutImpl.of(layout);
    }

    private static Call describe(Object array, LayoutImpl layout, int members) {
        PrimitiveArray kind = PrimitiveArray.require(array, KIND);
        int length = Array.getLength(array);
        if (layout.owners() != members || layout.length() != length) {
            throw new IllegalArgumentException(KIND + " needs a layout with one owner for each of the " + members
                    + " members and the length of the " + kind.describe(length) + ", but got " + layout + ".");
        }
        String digest = "a layout with digest ".concat(Long.toHexString(layout.fingerprint()));
        return new Call(KIND, Call.NONE, digest, array.getClass().getName(), length);
    }

    @Override
    public boolean lendsArray() {
        return true;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        if (port.ranks() == 1 && local.size() <= MOST_THAT_PULL) {
            pullFromEachOther(local.toArray(new AllgatherInPlace[0]), port);
            return null;
        }
        List<Object> arrays = new ArrayList<>(local.size());
        for (int slot = 0; slot < local.size(); slot++) {
            arrays.add(((AllgatherInPlace) local.get(slot)).array);
            if (slot > 0) {
                int member = localRank.member(slot);
                partOf(member, arrays.getLast()).copyTo(partOf(member, array));
            }
        }
        if (port.ranks() > 1) {
            List<Region> byRank = new ArrayList<>(port.ranks());
            for (int rank = 0; rank < port.ranks(); rank++) {
                List<Region> parts = new ArrayList<>();
                for (int member : localRank.rankMap().members(rank)) {
                    parts.add(partOf(member, array));
                }
                byRank.add(Region.joined(parts));
            }
            boolean isRing = localRank.algorithms().allgather() == Algorithm.RING;
            InPlaceAllgather.run(new ArraySteps(port, localRank.codec().arrays()), isRing, byRank);
        }
        ArrayBlocks.copyToAll(port, array, arrays);
        return null;
    }

    /** Each member fetches the others' parts on its own core, so no array is written by two cores. */
    private void pullFromEachOther(AllgatherInPlace[] parts, Port port) {
        ArrayBlocks.forEachMember(port, parts.length, layout.length() * (parts.length - 1), receiver -> {
            for (int owner = 0; owner < parts.length; owner++) {
                if (owner != receiver) {
                    partOf(owner, parts[owner].array).copyTo(partOf(owner, parts[receiver].array));
                }
            }
        });
    }

    /** In every layout, an owner's runs have one length, apart from the last, and are equally far apart. */
    private Region partOf(int owner, Object whole) {
        int count = (int) layout.count(owner);
        if (count == 0) {
            return Region.ofRange(whole, 0, 0);
        }
        int start = (int) layout.globalOffset(owner, 0);
        int run = (int) layout.runEnd(start) - start;
        int stride = run < count ? (int) layout.globalOffset(owner, run) - start : run;
        return Region.ofBlocks(whole, start, count, run, stride);
    }

    @Override
    public @Nullable Void finish(@Nullable Object shared) {
        return null;
    }
}
