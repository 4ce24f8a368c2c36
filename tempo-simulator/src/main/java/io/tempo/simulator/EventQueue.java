package io.tempo.simulator;

import static java.util.Objects.requireNonNull;

import io.tempo.spi.Scheduler;
import java.util.ArrayDeque;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;

/**
 * The virtual clock, and the events that are scheduled on it. The engine's lock guards it.
 *
 * <p>It also holds <i>idle tasks</i>, such as the check for a deadlock, which the runtime wants to run when nothing
 * else happens. The clock is <i>paced</i> while it is kept from running faster than real time.
 */
final class EventQueue {
    /**
     * How far a paced clock may run ahead of real time, so that a short delay need not wait for the watchdog's next
     * check.
     */
    private static final long PACE_SLACK_NANOS = 5_000_000;

    /**
     * After this many idle tasks have woken no thread, only a thread outside the simulation can, so the clock is paced.
     */
    private static final int IDLE_TASKS_BEFORE_PACING = 4;

    /** An idle task with at least this delay is slow: it runs when it is due, even if other events are waiting. */
    private static final long SLOW_IDLE_TASK_NANOS = 1_000_000_000;

    /** Slow idle tasks stop once no thread has run for this long, so that a sleep of a year runs only a few of them. */
    private static final long SLOW_IDLE_TASKS_STOP_AFTER_NANOS = 8 * SLOW_IDLE_TASK_NANOS;

    private final NavigableSet<Event> slowIdleTasks = new TreeSet<>();
    private long progressNanos;
    private final NavigableSet<Event> events = new TreeSet<>();
    private final Queue<IdleTask> idleTasks = new ArrayDeque<>();
    private volatile long nowNanos;
    private long eventsMade;
    private int idleTasksWithoutProgress;
    private boolean wasPaced;
    private long aheadOfRealNanos;

    /** Events with the same time run in the order in which they were added. */
    record Event(long atNanos, long number, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atNanos != other.atNanos ? Long.compare(atNanos, other.atNanos) : Long.compare(number, other.number);
        }
    }

    private record IdleTask(long delayNanos, Runnable action) {}

    long now() {
        return nowNanos;
    }

    /**
     * Returns the time after a delay. The result is capped, so that it is never taken for {@link
     * Scheduler#NO_DEADLINE}.
     */
    long after(long delayNanos) {
        return nowNanos + Math.clamp(delayNanos, 0, Scheduler.NO_DEADLINE - 1 - nowNanos);
    }

    void skip(long nanos) {
        nowNanos = after(nanos);
    }

    Event add(long atNanos, Runnable action) {
        Event event = new Event(atNanos, eventsMade++, action);
        events.add(event);
        return event;
    }

    void remove(Event event) {
        events.remove(event);
    }

    /**
     * A quick idle task is scheduled only when no event is left. A slow one is scheduled when the clock reaches its
     * time.
     */
    void addIdleTask(long delayNanos, Runnable action) {
        if (delayNanos >= SLOW_IDLE_TASK_NANOS) {
            slowIdleTasks.add(new Event(after(delayNanos), eventsMade++, action));
        } else {
            idleTasks.add(new IdleTask(delayNanos, action));
        }
    }

    void noteProgress() {
        idleTasksWithoutProgress = 0;
        progressNanos = nowNanos;
    }

    boolean hasDue() {
        return !events.isEmpty() && events.first().atNanos <= nowNanos;
    }

    Runnable takeDue() {
        return requireNonNull(events.pollFirst()).action;
    }

    /**
     * Moves the clock towards the next event, and tells whether an event is now due. While an unscheduled thread runs,
     * the clock goes no faster than real time. Otherwise every timeout would expire before that thread could act.
     */
    boolean advance(boolean hasUnscheduledThreads) {
        if (events.isEmpty() && !idleTasks.isEmpty()) {
            IdleTask idleTask = idleTasks.remove();
            idleTasksWithoutProgress = Math.min(idleTasksWithoutProgress + 1, IDLE_TASKS_BEFORE_PACING + 1);
            add(after(idleTask.delayNanos), idleTask.action);
        }
        if (events.isEmpty()) {
            return false;
        }
        if (!slowIdleTasks.isEmpty()
                && slowIdleTasks.first().atNanos <= events.first().atNanos
                && nowNanos - progressNanos <= SLOW_IDLE_TASKS_STOP_AFTER_NANOS) {
            events.add(requireNonNull(slowIdleTasks.pollFirst()));
        }
        long nextNanos = events.first().atNanos;
        boolean isPaced = hasUnscheduledThreads || idleTasksWithoutProgress > IDLE_TASKS_BEFORE_PACING;
        if (isPaced) {
            aheadOfRealNanos = wasPaced ? aheadOfRealNanos : nowNanos - System.nanoTime();
            long pacedNanos = System.nanoTime() + aheadOfRealNanos;
            nextNanos = nextNanos - PACE_SLACK_NANOS <= pacedNanos ? nextNanos : pacedNanos;
        }
        wasPaced = isPaced;
        nowNanos = Math.max(nowNanos, nextNanos);
        return hasDue();
    }

    void clear() {
        events.clear();
        idleTasks.clear();
        slowIdleTasks.clear();
    }
}
