package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Tracks the children of a stepped array, on this node, that were still running at one of its checkpoints. No
 * checkpoint holds such a child and no rollback starts it again. So the array cannot go back to a checkpoint after
 * which the child did something.
 */
public final class UnsavedChares {
    private final Map<Id, Unsaved> byId = new ConcurrentHashMap<>();
    private volatile long checkpointStep;

    /**
     * @param lastActive the step of the latest checkpoint after which the child sent a message or a rollback stopped it
     */
    private record Unsaved(long firstCheckpoint, AtomicLong lastActive) {}

    public void checkpoint(long step, long oldestStep, List<Id> running) {
        checkpointStep = step;
        byId.entrySet()
                .removeIf(known -> known.getValue().lastActive.get() < oldestStep && !running.contains(known.getKey()));
        running.forEach(id -> byId.putIfAbsent(id, new Unsaved(step, new AtomicLong(-1))));
    }

    /** Returns the step of the array's latest checkpoint, or of the one that it has gone back to. */
    public long checkpointStep() {
        return checkpointStep;
    }

    /** Notes that a child has done something since the latest checkpoint. Other creations are ignored. */
    public void noteActive(Id creation) {
        Unsaved unsaved = byId.isEmpty() ? null : byId.get(creation);
        if (unsaved != null) {
            unsaved.lastActive.set(checkpointStep);
        }
    }

    /**
     * Returns a child whose work a rollback to a step would lose, if there is one. Forgets the children that were
     * started after that step's checkpoint, since the repeated steps start them again.
     */
    public Optional<Id> rollBackTo(long step) {
        checkpointStep = step;
        byId.values().removeIf(unsaved -> unsaved.firstCheckpoint > step);
        return byId.entrySet().stream()
                .filter(known -> known.getValue().lastActive.get() >= step)
                .map(Map.Entry::getKey)
                .findFirst();
    }
}
