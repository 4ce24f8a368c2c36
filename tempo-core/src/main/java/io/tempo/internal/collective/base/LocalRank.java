package io.tempo.internal.collective.base;

import io.tempo.internal.address.RankMap;
import io.tempo.internal.codec.Codec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One node's part of a collection: its rank, its members, and the helpers that pack values for other members. */
public final class LocalRank {
    private final Codec codec;
    private final AlgorithmTable algorithms;
    private final RankMap rankMap;
    private final int rank;

    /** The index of the member in each slot. */
    private final int[] members;

    /** Several members may write this at once. That is harmless, because a call's fields are final. */
    private @Nullable Call lastCall;

    public LocalRank(Codec codec, AlgorithmTable algorithms, RankMap rankMap, int node) {
        this.algorithms = algorithms;
        this.codec = codec;
        this.rankMap = rankMap;
        this.rank = rankMap.rankOfNode(node);
        this.members = rankMap.members(rank);
    }

    public Codec codec() {
        return codec;
    }

    public AlgorithmTable algorithms() {
        return algorithms;
    }

    public RankMap rankMap() {
        return rankMap;
    }

    public int rank() {
        return rank;
    }

    public int ranks() {
        return rankMap.ranks();
    }

    public int slots() {
        return members.length;
    }

    public int member(int slot) {
        return members[slot];
    }

    /**
     * Returns one object for equal calls. The member that compares all calls can then do so by identity, with no cache
     * misses.
     */
    public Call intern(Call call) {
        Call last = lastCall;
        if (last != null && last.equals(call)) {
            return last;
        }
        lastCall = call;
        return call;
    }

    public boolean holds(int index) {
        return rankMap.rankOf(index) == rank;
    }

    /** Returns a snapshot of a value for one member: its bytes if that member is on another node. */
    public @Nullable Object packFor(int member, @Nullable Object value) {
        return holds(member) ? codec.pack(value) : codec.encode(value);
    }

    /** Checks that there is one value for each member, and packs each for its member. */
    public @Nullable Object[] packEach(String method, @Nullable List<?> values) {
        @Nullable Object[] packed = checkOnePerMember(method, values);
        for (int member = 0; member < packed.length; member++) {
            packed[member] = packFor(member, packed[member]);
        }
        return packed;
    }

    public @Nullable Object[] checkOnePerMember(String method, @Nullable List<?> values) {
        if (values == null || values.size() != rankMap.size()) {
            throw new IllegalArgumentException(method + " takes one value for each of the " + rankMap.size()
                    + " members, but got " + (values == null ? "null" : values.size()) + ".");
        }
        return values.toArray(new Object[0]);
    }

    /** Stores the encoded values of a rank's members, which are in slot order, at those members' indices. */
    public void putByIndex(int fromRank, byte[][] encoded, @Nullable Object[] byIndex) {
        int[] indices = rankMap.members(fromRank);
        for (int slot = 0; slot < indices.length; slot++) {
            byIndex[indices[slot]] = codec.wrap(encoded[slot]);
        }
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // They are copies of the members' Ts.
    public <T extends @Nullable Object> List<T> unpackAll(@Nullable Object[] packed) {
        List<T> values = new ArrayList<>(packed.length);
        for (Object value : packed) {
            values.add((T) codec.unpack(value));
        }
        return values;
    }
}
