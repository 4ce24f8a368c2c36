package io.tempo.internal.collective;

import io.tempo.internal.address.Roster;
import io.tempo.internal.codec.Codec;

/** One node's view of a collection. */
public final class Site {
    final Codec codec;
    final Roster roster;
    final int rank;

    /** The index of the member in each slot. */
    final int[] members;

    public Site(Codec codec, Roster roster, int node) {
        this.codec = codec;
        this.roster = roster;
        this.rank = roster.rankOfNode(node);
        this.members = roster.members(rank);
    }

    public int rank() {
        return rank;
    }

    public int ranks() {
        return roster.ranks();
    }

    public int slots() {
        return members.length;
    }

    public int member(int slot) {
        return members[slot];
    }

    boolean holds(int index) {
        return roster.rankOf(index) == rank;
    }
}
