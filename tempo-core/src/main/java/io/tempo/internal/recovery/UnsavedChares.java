package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The chares on this node that a stepped array has started, and that were still running at one of its checkpoints. No
 * checkpoint holds them and no rollback starts them again, so the array cannot go back past anything that they did.
 */
public final class UnsavedChares {
    private final Map<Id, Unsaved> byId = new ConcurrentHashMap<>();
    private volatile long checkpointStep;

    /** @param lastActive the step of the latest checkpoint after which it sent something or was stopped by a rollback */
    private record Unsaved(long firstCheckpoint, AtomicLong lastActive) {}

    public void checkpoint(long step, long oldestStep, List<Id> running) {
        checkpointStep = step;
        byId.entrySet()
                .removeIf(known -> known.getValue().lastActive.get() < oldestStep && !running.contains(known.getKey()));
        running.forEach(id -> byId.putIfAbsent(id, new Unsaved(step, new AtomicLong(-1))));
    }

    public void noteActive(Id creation) {
        Unsaved unsaved = byId.isEmpty() ? null : byId.get(creation);
        if (unsaved != null) {
            unsaved.lastActive.set(checkpointStep);
        }
    }

    /** Returns a chare that a rollback to a step would lose, and forgets those that it undoes whole. */
    public Optional<Id> rollBackTo(long step) {
        checkpointStep = step;
        byId.values().removeIf(unsaved -> unsaved.firstCheckpoint > step);
        return byId.entrySet().stream()
                .filter(known -> known.getValue().lastActive.get() >= step)
                .map(Map.Entry::getKey)
                .findFirst();
    }
}
