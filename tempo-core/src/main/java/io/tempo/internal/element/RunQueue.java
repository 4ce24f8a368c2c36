package io.tempo.internal.element;

import static java.util.Objects.requireNonNullElse;

import io.tempo.internal.trace.Recorder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The elements of one lane that have a call to run, and the runners that take them. The lane's lock guards it. */
final class RunQueue {
    /*
     * A call may block in any way, and Tempo cannot always see that it does. So while an element is ready, some runner is
     * always searching: it is outside any call, and awake or about to be. If no core is free, that runner only waits in the
     * JDK's scheduler. So there are about as many runners as cores, plus one for each call that is blocked.
     * The one exception is a Burst, whose calls may wait up to a millisecond for a runner.
     */

    private static final int MOST_IDLE_RUNNERS = 2;

    private final Supplier<Runner> newRunner;
    private final @Nullable QueueTimes times;
    private final Deque<LocalElement> ready = new ArrayDeque<>();
    private final Set<Runner> runners = new LinkedHashSet<>();
    private final Deque<Runner> idle = new ArrayDeque<>(MOST_IDLE_RUNNERS);

    /** For each broadcast that has not reached all nodes, the elements whose next call it is. */
    private final Map<Long, List<LocalElement>> unreleased = new LinkedHashMap<>();

    /** The elements that begin no further call until {@link #endDeferral}, and those of them that have one. */
    private final Set<LocalElement> deferring = new HashSet<>(0);

    private final List<LocalElement> deferred = new ArrayList<>(0);

    private int searching;

    /** A runner reads it without the lock, between the calls of a series. */
    private volatile int pauses;

    /** A spinning runner reads it without the lock. */
    private volatile boolean hasWork;

    RunQueue(Supplier<Runner> newRunner, @Nullable Recorder recorder) {
        this.newRunner = newRunner;
        this.times = recorder == null ? null : new QueueTimes(recorder);
    }

    boolean hasWork() {
        return hasWork;
    }

    private void update() {
        boolean now = pauses == 0 && !ready.isEmpty();
        if (hasWork != now) {
            hasWork = now;
        }
    }

    /** Takes an element that has a call, and is not running. */
    void add(LocalElement element) {
        List<LocalElement> waiting = !unreleased.isEmpty() && element.nextCall() instanceof Call.Invocation next
                ? unreleased.get(next.broadcast())
                : null;
        if (!deferring.isEmpty() && deferring.contains(element)) {
            deferred.add(element);
        } else if (waiting != null) {
            waiting.add(element);
        } else {
            makeReady(element);
        }
        element.isScheduled = true;
    }

    private void makeReady(LocalElement element) {
        ready.add(element);
        update();
        if (times != null) {
            times.add(element);
        }
    }

    /** Gives a searching runner an element, which ends its search. Returns null if there is none. */
    @Nullable
    LocalElement take(Runner runner) {
        LocalElement element = null;
        // An element that has moved away is still in the queue, but has no calls.
        while (hasWork && (element == null || element.nextCall() == null)) {
            element = ready.remove();
            update();
            if (times != null) {
                runner.queuedAtNanos = times.remove(element);
            }
        }
        if (element == null || element.nextCall() == null) {
            return null;
        }
        searching--;
        return element;
    }

    void onCallEnded() {
        searching++;
    }

    /** Returns a runner that the caller must {@link Runner#wake} after it has left the lock, or null if none is needed. */
    @Nullable
    Runner recruit() {
        if (!hasWork || searching > 0) {
            return null;
        }
        Runner runner = idle.pollLast();
        if (runner == null) {
            runner = newRunner.get();
            runners.add(runner);
        }
        searching++;
        return runner;
    }

    /** Ends a runner's search. Returns true if it should wait to be recruited, and false if it should exit. */
    boolean rest(Runner runner, boolean mayStay) {
        searching--;
        if (mayStay && idle.size() < MOST_IDLE_RUNNERS) {
            idle.add(runner);
            return true;
        }
        runners.remove(runner);
        return false;
    }

    int searching() {
        return searching;
    }

    Set<Runner> runners() {
        return runners;
    }

    /** No call begins while there are more pauses than resumptions. */
    void setPaused(boolean isPaused) {
        int before = pauses;
        pauses = before + (isPaused ? 1 : -1);
        if (times != null && pauses == 0) {
            times.restartAll();
        }
        update();
    }

    boolean isPaused() {
        return pauses > 0;
    }

    void holdBack(long broadcast) {
        unreleased.putIfAbsent(broadcast, new ArrayList<>());
    }

    void release(long broadcast) {
        requireNonNullElse(unreleased.remove(broadcast), List.<LocalElement>of())
                .forEach(this::makeReady);
    }

    /** Lets the elements that are running now begin no further call. */
    void deferRunning() {
        runners.stream().filter(runner -> runner.element != null).forEach(runner -> deferring.add(runner.element));
    }

    void endDeferral() {
        deferring.clear();
        deferred.forEach(this::add);
        deferred.clear();
    }

    boolean isDeferring(LocalElement element) {
        return deferring.contains(element);
    }

    boolean hasDeferredCalls() {
        return !deferred.isEmpty();
    }

    /** Returns the elements that have calls and are not running. */
    Stream<LocalElement> waiting() {
        return Stream.concat(Stream.of(ready, deferred), unreleased.values().stream())
                .flatMap(Collection::stream);
    }

    /** Drops all elements, and returns the idle runners, which the caller must wake so that they exit. */
    List<Runner> clear() {
        ready.clear();
        unreleased.clear();
        deferring.clear();
        deferred.clear();
        if (times != null) {
            times.clear();
        }
        update();
        List<Runner> woken = List.copyOf(idle);
        searching += idle.size();
        idle.clear();
        return woken;
    }

    void releaseAll() {
        List.copyOf(unreleased.keySet()).forEach(this::release);
    }
}
