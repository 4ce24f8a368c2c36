package io.tempo.internal.recovery;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which events have been repeated since a rollback. An event is something that a stepped array did and that this
 * node's chares may have seen: a send to this node, or the array's end. The lock of {@link CausalOrder} guards it.
 *
 * <p>The events fall into numbered <i>epochs</i>. An epoch closes when the clock is read. Within an epoch only the last
 * send of each channel is kept.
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

        /** The steps before this one are over. Their sends count as repeated, even if this run left some out. */
        volatile long pausedAtStep;
    }

    /** A send, or the array's end if {@code channel} is null. */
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

    /** Queues the events that the rollback has undone. Call it once all channels have been rolled back. */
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
