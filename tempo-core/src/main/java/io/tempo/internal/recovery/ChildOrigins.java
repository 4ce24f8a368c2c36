package io.tempo.internal.recovery;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.chare.ChareSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link Origin}s of the chares on this node that one stepped array's members have started. */
public final class ChildOrigins {
    private final Map<Id, Creation> creations = new ConcurrentHashMap<>();

    /** @param children for each chare of the creation, by index, how many creations that chare has made */
    private record Creation(Origin origin, Map<Integer, Long> children) {}

    public void add(ChareSet set, Origin origin) {
        creations.put(set.id, new Creation(origin, new ConcurrentHashMap<>()));
        set.ending.subscribe(outcome -> creations.remove(set.id));
    }

    /** Returns the chare's origin, or null if its collection has already failed and the chare is still running. */
    @Nullable
    public Origin of(ChareRef chare) {
        Creation creation = creations.get(chare.id());
        return creation == null ? null : creation.origin.child(chare.index());
    }

    /** Counts a new creation by the chare, and returns its origin. Returns null when {@link #of} does. */
    @Nullable
    public Origin ofNextChild(ChareRef chare) {
        Creation creation = creations.get(chare.id());
        return creation == null
                ? null
                : creation.origin.child(chare.index()).child(creation.children.merge(chare.index(), 1L, Long::sum));
    }
}
