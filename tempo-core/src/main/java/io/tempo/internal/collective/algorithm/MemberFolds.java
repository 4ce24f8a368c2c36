package io.tempo.internal.collective.algorithm;

import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.base.Fold;
import java.util.ArrayList;
import java.util.List;

/** One node's partial results of a reduce-scatter: a fold for each member, which travel in batches. */
public final class MemberFolds {
    private final Fold[] byMember;
    private final Codec codec;

    public MemberFolds(Fold[] byMember, Codec codec) {
        this.byMember = byMember;
        this.codec = codec;
    }

    /** Returns the folds for some members as one message, and leaves them empty here. */
    public byte[][] take(int[] members) {
        List<byte[][]> encoded = new ArrayList<>(members.length);
        for (int member : members) {
            encoded.add(byMember[member].encode(codec));
            byMember[member].clear();
        }
        return BatchedParts.join(encoded);
    }

    /** Adds what another node has taken for the same members. */
    public void merge(int[] members, byte[][] message) {
        List<byte[][]> encoded = BatchedParts.split(message);
        for (int at = 0; at < members.length; at++) {
            byMember[members[at]].merge(Fold.decode(codec, encoded.get(at)));
        }
    }
}
