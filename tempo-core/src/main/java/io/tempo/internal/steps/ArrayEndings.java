package io.tempo.internal.steps;

import io.tempo.internal.address.Id;
import io.tempo.internal.chare.ArrayManager;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.recovery.ArrayEvent;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells this node's chares when a stepped array has ended, and passes their requests to stop one on to node 0. */
public final class ArrayEndings implements ArrayManager {
    private final Scheduler scheduler;
    private final Rpc rpc;
    private final MessageLogs logs;

    /** An entry stays after the array's end, for later joins. */
    private final Map<Id, Signal<Outcome>> endings = new ConcurrentHashMap<>();

    public ArrayEndings(Scheduler scheduler, Rpc rpc, MessageLogs logs) {
        this.scheduler = scheduler;
        this.logs = logs;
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

    @Override
    public boolean isHoldingMessages() {
        return logs.areKept() && logs.isReplaying();
    }

    @Override
    public Signal<Outcome> behindHeldMessages(Id creation, Signal<Outcome> ending) {
        if (!logs.areKept()) {
            return ending;
        }
        Signal<Outcome> delayed = new Signal<>();
        ending.subscribe(outcome -> {
            Signal<List<Boolean>> released = logs.released(creation);
            if (released.hasFired()) {
                delayed.fire(outcome);
            } else {
                // The signal fires under an input log's lock, and the listeners of an end must not run under that lock.
                released.subscribe(all -> scheduler.after(0, () -> delayed.fire(outcome)));
            }
        });
        return delayed;
    }

    /** Forgets that an array has ended, because a rollback starts it again. */
    void reopen(Id array) {
        endings.computeIfPresent(array, (unused, ending) -> ending.hasFired() ? new Signal<>() : ending);
    }
}
