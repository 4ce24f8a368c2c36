package io.tempo.internal.diagnosis;

import io.tempo.internal.address.ChareRef;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;

/** A set of members of one collection, or of single chares, whose description stays short however many they are. */
final class ChareNames {
    private static final int NAMED = 6;

    private final BitSet indices = new BitSet();
    private final List<String> loneNames = new ArrayList<>();
    private String collection = "";
    private long count;

    void add(ChareRef chare) {
        count++;
        if (chare.id().kind().isCollection()) {
            collection = collection.isEmpty() ? chare.id().toString() : collection;
            indices.set(chare.index());
        } else if (loneNames.size() < NAMED) {
            loneNames.add(chare.toString());
        }
    }

    void addAll(ChareNames others) {
        count += others.count;
        indices.or(others.indices);
        others.loneNames.stream().limit(NAMED - loneNames.size()).forEach(loneNames::add);
    }

    long count() {
        return count;
    }

    /** Reads like {@code grid[0-2,4-7]} or {@code chare#1, chare#2}. */
    @Override
    public String toString() {
        if (collection.isEmpty()) {
            return String.join(", ", loneNames)
                    + (count > loneNames.size() ? " and " + (count - loneNames.size()) + " more" : "");
        }
        StringJoiner ranges = new StringJoiner(",");
        int from = indices.nextSetBit(0);
        for (int named = 0; from >= 0 && named < NAMED; named++) {
            int end = indices.nextClearBit(from);
            ranges.add(end - from == 1 ? "" + from : from + "-" + (end - 1));
            from = indices.nextSetBit(end);
        }
        return collection + "[" + ranges + (from < 0 ? "]" : ",...] (" + count + " members)");
    }
}
