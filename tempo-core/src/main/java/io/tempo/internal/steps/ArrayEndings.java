package io.tempo.internal.steps;

import io.tempo.internal.address.Id;
import io.tempo.internal.chare.ArrayManager;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.recovery.ArrayEvent;
import io.tempo.internal.sync.Signal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells this node's chares when a stepped array has ended, and passes their wish to stop one on to node 0. */
public final class ArrayEndings implements ArrayManager {
    private final Rpc rpc;

    /** An entry stays after the array's end, for later joins. */
    private final Map<Id, Signal<Outcome>> endings = new ConcurrentHashMap<>();

    public ArrayEndings(Rpc rpc) {
        this.rpc = rpc;
    }

    @Override
    public boolean manages(Id creation) {
        return creation.isStepped();
    }

    @Override
    public Signal<Outcome> ending(Id array) {
        Signal<Outcome> known = endings.get(array);
        return known != null ? known : endings.computeIfAbsent(array, unused -> new Signal<>());
    }

    @Override
    public void stop(Id array) {
        rpc.tellCoordinator(new ArrayEvent.StopWanted(array));
    }

    /** Takes back the end of an array that a rollback starts again. */
    void reopen(Id array) {
        endings.computeIfPresent(array, (unused, ending) -> ending.hasFired() ? new Signal<>() : ending);
    }
}
