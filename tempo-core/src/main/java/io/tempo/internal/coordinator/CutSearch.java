package io.tempo.internal.coordinator;

import io.tempo.internal.steps.StepLoop;
import io.tempo.spi.Scheduler;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** One attempt to bring several stepped arrays to a pause at the same time, so that they can be saved as one cut. */
final class CutSearch {
    /*
     * An array can be saved only between two steps, but its step may be waiting for a message from an array that has
     * paused. So the paused arrays are held as long as the others can run. Once the others are still, one paused array
     * is released, and pauses again after the step in which it sends something. No choice made here can make a cut
     * wrong: the choices only decide whether a cut is found, and how soon.
     */

    private static final long FIRST_POLL_NANOS = 50_000;
    private static final long MIN_TIMEOUT_NANOS = 1_000_000;

    /**
     * An array that polls is never still, so a hold also has a timeout. The timeout doubles each time that it passes,
     * and the search gives up after this many.
     */
    private static final int MAX_TIMEOUTS = 4;

    /**
     * The search gives up when it has switched this often between the arrays that it releases. Arrays whose steps
     * always overlap would take turns for ever.
     */
    private static final int MAX_TURNS = 64;

    private final LiveNodes nodes;
    private final Scheduler scheduler;
    private final ArrayGroups groups;

    /** Seeded, so that a simulated run repeats. */
    private final SplittableRandom random = new SplittableRandom(0);

    /** For each array that has been asked to pause, an estimate of how long one of its steps takes. */
    private final Map<SteppedArray, Long> stepNanos = new HashMap<>();

    private final Set<SteppedArray> askedToPause = new HashSet<>();
    private @Nullable SteppedArray lastReleased;
    private long heldSinceNanos = -1;
    private long pollNanos = FIRST_POLL_NANOS;
    private int timeouts;
    private int turns;

    /** What to do next with the paused arrays. */
    sealed interface Advice {}

    record Hold(long nanos) implements Advice {}

    record Release(SteppedArray array) implements Advice {}

    record GiveUp() implements Advice {}

    CutSearch(LiveNodes nodes, ArrayGroups groups) {
        this.nodes = nodes;
        this.scheduler = nodes.task.node.scheduler();
        this.groups = groups;
    }

    /** Decides what to do next. Neither list may be empty. */
    Advice advise(List<SteppedArray> paused, List<SteppedArray> running) throws IOException {
        askedToPause.removeAll(paused);
        for (SteppedArray array : running) {
            if (array.state == SteppedArray.State.RUNNING && askedToPause.add(array)) {
                measure(array, askToPause(nodes, array));
            }
        }
        if (heldSinceNanos < 0) {
            heldSinceNanos = scheduler.nowNanos();
            pollNanos = FIRST_POLL_NANOS;
        }
        boolean areStill = StillnessProbe.areStill(nodes, running);
        if (running.stream()
                .anyMatch(array -> array.state == SteppedArray.State.RUNNING
                        ? array.reports.hasFired()
                        : array.conclusion.hasFired())) {
            return new Hold(0);
        }
        long longestStep = running.stream()
                .mapToLong(array -> stepNanos.getOrDefault(array, 0L))
                .max()
                .orElseThrow();
        long timeoutNanos = Math.max(MIN_TIMEOUT_NANOS, 2 * longestStep) << timeouts;
        if (!areStill && scheduler.nowNanos() - heldSinceNanos < timeoutNanos) {
            pollNanos = Math.min(2 * pollNanos, timeoutNanos / 8);
            return new Hold(pollNanos);
        }
        SteppedArray next = choose(paused, running);
        timeouts += areStill ? 0 : 1;
        turns += next.equals(lastReleased) ? 0 : 1;
        lastReleased = next;
        heldSinceNanos = -1;
        return timeouts == MAX_TIMEOUTS || turns == MAX_TURNS ? new GiveUp() : new Release(next);
    }

    /** Makes an array pause at the end of its current step, and returns roughly which step that is. */
    static long askToPause(LiveNodes nodes, SteppedArray array) throws IOException {
        return nodes.ask(
                array.id(),
                (participant, task) -> {
                    StepLoop running = participant.loop();
                    return running == null ? 0 : running.pauseSoon();
                },
                Math::max);
    }

    private void measure(SteppedArray array, long reached) {
        // If the array has not finished a step since it proceeded, the time so far is only a lower bound.
        long measured = (scheduler.nowNanos() - array.proceededAtNanos) / Math.max(1, reached - array.step);
        stepNanos.putIfAbsent(array, reached > array.step ? measured : Math.max(measured, array.stepNanos));
    }

    /** Picks a paused array that the running ones may be waiting for. */
    private SteppedArray choose(List<SteppedArray> paused, List<SteppedArray> running) {
        List<SteppedArray> senders = paused.stream()
                .filter(sender -> running.stream().anyMatch(receiver -> groups.hasSent(sender, receiver)))
                .toList();
        // Sometimes pick any paused array: after a resume, an array may wait for one that has not yet sent to it in
        // this job.
        List<SteppedArray> candidates = senders.isEmpty() || random.nextInt(8) == 0 ? paused : senders;
        return candidates.get(random.nextInt(candidates.size()));
    }
}
