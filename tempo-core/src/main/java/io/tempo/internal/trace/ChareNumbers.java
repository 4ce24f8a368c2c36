package io.tempo.internal.trace;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The numbers by which a trace refers to chares and to their collections. */
final class ChareNumbers {
    /** The main chare comes first, and then each node's creations. Stepped arrays are counted down. */
    private static final Comparator<ChareRef> DISPLAY_ORDER = Comparator.comparing(
                    (ChareRef chare) -> chare.id().kind() != Id.Kind.MAIN)
            .thenComparingInt(chare -> chare.id().creator())
            .thenComparing(chare -> !chare.id().isStepped())
            .thenComparingLong(chare -> Math.abs(chare.id().counter()))
            .thenComparingInt(ChareRef::index)
            .thenComparing(chare -> chare.id().elementName());

    private final Map<ChareRef, Integer> tids = new TreeMap<>(DISPLAY_ORDER);
    private final List<ChareRef> inOrder;
    private final Map<Id, Integer> groups = new HashMap<>();

    /** By short-lived inbox, the chare for which it made a call. */
    private final Map<ChareRef, ChareRef> shownAs = new HashMap<>();

    ChareNumbers(List<Recording> byNode) {
        byNode.forEach(recording -> recording.chares().forEach(this::noteInbox));
        byNode.forEach(recording -> recording.chares().forEach(totals -> tids.put(shown(totals), 0)));
        inOrder = List.copyOf(tids.keySet());
        for (int tid = 1; tid <= count(); tid++) {
            tids.put(chareOf(tid), tid);
        }
    }

    private void noteInbox(ChareTotals totals) {
        ChareRef chare = totals.shownAs;
        if (chare != null) {
            shownAs.put(totals.chare, chare);
        }
    }

    private ChareRef shown(ChareTotals totals) {
        return shownAs.getOrDefault(totals.chare, totals.chare);
    }

    /** The tids run from 1 to this. */
    int count() {
        return inOrder.size();
    }

    int tidOf(ChareTotals totals) {
        return requireNonNull(tids.get(shown(totals)));
    }

    ChareRef chareOf(int tid) {
        return inOrder.get(tid - 1);
    }

    /** Returns the same number for a collection or a keyed array and for each of its chares. */
    int groupOf(Id id) {
        return groups.computeIfAbsent(id.keyedArray(), unseen -> groups.size());
    }
}
