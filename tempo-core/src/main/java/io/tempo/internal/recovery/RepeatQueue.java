package io.tempo.internal.recovery;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the stepped arrays have done that this node's chares may have seen: their sends to this node, and their ends. After a
 * rollback it tells how much of that has happened again. A {@link CausalOrder} guards it.
 *
 * <p>The events fall into numbered <i>epochs</i>. Within an epoch only the last send of each channel is kept.
 */
final class RepeatQueue {
    static final long ALL_REPEATED = Long.MAX_VALUE;
    private static final int EVENT_BYTES = LogBudget.ENTRY_BYTES / 2;

    private final LogBudget budget;
    private final Deque<Event> events = new ArrayDeque<>();
    private final Map<Channel, Event> inOpenEpoch = new HashMap<>();
    private final Deque<Event> toRepeat = new ArrayDeque<>();
    private long closedEpochs;
    private boolean isEpochOpen;

    /** How far one array has got in its current run. A rollback begins a new run. */
    static final class ArrayRun {
        volatile boolean hasEnded;

        /** The steps before this one are over, whatever they have sent this time. */
        volatile long pausedAtStep;
    }

    /** A send, or with no channel the array's end. */
    private static final class Event {
        final long epoch;
        final ArrayRun run;
        final @Nullable Channel channel;
        Channel.Position position = Channel.Position.START;

        Event(long epoch, ArrayRun run, @Nullable Channel channel) {
            this.epoch = epoch;
            this.run = run;
            this.channel = channel;
        }

        boolean isSentBefore(long step) {
            return channel != null && step > 0 && position.step() < step;
        }

        boolean hasHappened() {
            return run.hasEnded
                    || isSentBefore(run.pausedAtStep)
                    || (channel != null && !channel.sent().isBefore(position));
        }
    }

    RepeatQueue(LogBudget budget) {
        this.budget = budget;
    }

    void addSend(ArrayRun run, Channel channel) {
        inOpenEpoch.computeIfAbsent(channel, unused -> add(run, channel)).position = channel.sent();
    }

    void addEnd(ArrayRun run) {
        add(run, null);
    }

    private Event add(ArrayRun run, @Nullable Channel channel) {
        Event event = new Event(closedEpochs + 1, run, channel);
        events.add(event);
        budget.addUntilCheckpoint(EVENT_BYTES);
        isEpochOpen = true;
        return event;
    }

    boolean isEpochOpen() {
        return isEpochOpen;
    }

    /** Returns the number of the epoch that holds the latest event. Later events get a higher one. */
    long closeEpoch() {
        if (isEpochOpen) {
            closedEpochs++;
            isEpochOpen = false;
            inOpenEpoch.clear();
        }
        return closedEpochs;
    }

    /** Forgets an array's sends before a step, or with {@link Long#MAX_VALUE} all of its events. */
    void forget(ArrayRun run, long beforeStep) {
        Predicate<Event> isOld =
                event -> event.run.equals(run) && (beforeStep == Long.MAX_VALUE || event.isSentBefore(beforeStep));
        long before = events.size();
        events.removeIf(isOld);
        inOpenEpoch.values().removeIf(isOld);
        budget.add((events.size() - before) * EVENT_BYTES);
    }

    /** Call it once all channels have been rolled back. */
    void beginRepeating() {
        toRepeat.clear();
        events.stream().filter(event -> !event.hasHappened()).forEach(toRepeat::add);
    }

    /** Returns the last epoch up to which every event has happened again, or {@link #ALL_REPEATED}. */
    long repeatedEpochs() {
        while (!toRepeat.isEmpty() && toRepeat.getFirst().hasHappened()) {
            toRepeat.removeFirst();
        }
        return toRepeat.isEmpty() ? ALL_REPEATED : toRepeat.getFirst().epoch - 1;
    }
}
