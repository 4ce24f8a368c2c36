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

    /** @param children how many creations each of its chares has made, by index */
    private record Creation(Origin origin, Map<Integer, Long> children) {}

    public void add(ChareSet set, Origin origin) {
        creations.put(set.id, new Creation(origin, new ConcurrentHashMap<>()));
        set.ending.subscribe(outcome -> creations.remove(set.id));
    }

    /** Returns null for a chare that has outlasted the failure of its collection. */
    @Nullable
    public Origin of(ChareRef chare) {
        Creation creation = creations.get(chare.id());
        return creation == null ? null : creation.origin.child(chare.index());
    }

    /** Returns the origin of the chare's next creation. */
    @Nullable
    public Origin ofNextChild(ChareRef chare) {
        Creation creation = creations.get(chare.id());
        return creation == null
                ? null
                : creation.origin.child(chare.index()).child(creation.children.merge(chare.index(), 1L, Long::sum));
    }
}
