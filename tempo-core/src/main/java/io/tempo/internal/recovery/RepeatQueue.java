package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Keeps the {@link CausalEvent}s of one node, which may be this one or another, and tracks which of them have been
 * repeated since a rollback. The lock of {@link CausalOrder} guards it.
 */
final class RepeatQueue {
    static final long ALL_REPEATED = Long.MAX_VALUE;
    private static final int EVENT_BYTES = LogBudget.ENTRY_BYTES / 2;

    private final LogBudget budget;
    private final Function<Id, ArrayRun> runs;

    // Both are in the order of the epochs.
    private final Deque<CausalEvent> events = new ArrayDeque<>();
    private final Deque<CausalEvent> toRepeat = new ArrayDeque<>();

    /** How far the repeated steps have got on each channel that has an event in {@link #toRepeat}. */
    private final Map<CausalEvent.Key, Channel.Position> repeatedUpTo = new HashMap<>();

    RepeatQueue(LogBudget budget, Function<Id, ArrayRun> runs) {
        this.budget = budget;
        this.runs = runs;
    }

    /** Keeps an event, unless no rollback can undo it any more. */
    void add(CausalEvent event) {
        if (canBeUndone(event)) {
            events.add(event);
            budget.addUntilCheckpoint(EVENT_BYTES);
        }
    }

    private boolean canBeUndone(CausalEvent event) {
        return runs.apply(event.array()).canUndo(event);
    }

    /** Returns the events of the epochs after the given one, oldest first. */
    List<CausalEvent> after(long epoch) {
        List<CausalEvent> newestFirst = new ArrayList<>();
        for (CausalEvent event : events.reversed()) {
            if (event.epoch() <= epoch) {
                break;
            }
            newestFirst.add(event);
        }
        return newestFirst.reversed();
    }

    void forgetUpTo(long epoch) {
        while (!events.isEmpty() && events.getFirst().epoch() <= epoch) {
            events.removeFirst();
            budget.add(-EVENT_BYTES);
        }
    }

    /** Forgets the events that no rollback can undo any more. */
    void trim() {
        long before = events.size();
        events.removeIf(event -> !canBeUndone(event));
        budget.add((events.size() - before) * EVENT_BYTES);
    }

    /** Queues the events that the rollback has undone. Call it once all runs are back at their checkpoints. */
    void beginRepeating() {
        toRepeat.clear();
        repeatedUpTo.clear();
        for (CausalEvent event : events) {
            if (!runs.apply(event.array()).hasPassed(event)) {
                toRepeat.add(event);
                repeatedUpTo.put(event.key(), Channel.Position.START);
            }
        }
    }

    void countRepeat(CausalEvent.Key channel, long step) {
        repeatedUpTo.computeIfPresent(channel, (unused, position) -> position.next(step, 0));
    }

    /** Returns the last epoch up to which every event has happened again, or {@link #ALL_REPEATED}. */
    long repeatedEpochs() {
        while (!toRepeat.isEmpty() && isRepeated(toRepeat.getFirst())) {
            toRepeat.removeFirst();
        }
        if (toRepeat.isEmpty()) {
            repeatedUpTo.clear();
            return ALL_REPEATED;
        }
        return toRepeat.getFirst().epoch() - 1;
    }

    private boolean isRepeated(CausalEvent event) {
        return runs.apply(event.array()).hasPassed(event)
                || !repeatedUpTo
                        .getOrDefault(event.key(), Channel.Position.START)
                        .isBefore(event.position());
    }
}
