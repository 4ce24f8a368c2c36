package io.tempo.internal.coordinator;

import io.tempo.internal.steps.StepLoop;
import io.tempo.spi.Scheduler;
import java.io.IOException;
import java.util.Collections;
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
     * An array can be saved only between two steps, and its step may be waiting for an array that has paused. So the
     * paused arrays are held while the others still run. Once those only wait, one paused array goes on, until it has
     * sent something. No choice made here can make a cut wrong: it only decides whether one is found, and how soon.
     */

    private static final long FIRST_POLL_NANOS = 50_000;
    private static final long LEAST_PATIENCE_NANOS = 1_000_000;

    /** An array that polls never looks still, so a hold also ends after a time, which doubles this often. */
    private static final int MOST_TIMEOUTS = 4;

    /** Arrays whose steps overlap only take turns to pause. */
    private static final int MOST_TURNS = 64;

    private final PhaseRunner phases;
    private final Scheduler scheduler;
    private final ArrayGroups groups;

    /** Seeded, so that a simulated run repeats. */
    private final SplittableRandom random = new SplittableRandom(0);

    /** The running arrays that have been asked to pause, with about how long one of their steps takes. */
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

    CutSearch(PhaseRunner phases, ArrayGroups groups) {
        this.phases = phases;
        this.scheduler = phases.task.node.scheduler();
        this.groups = groups;
    }

    /** Neither list is empty. */
    Advice advise(List<SteppedArray> paused, List<SteppedArray> running) throws IOException {
        askedToPause.removeAll(paused);
        for (SteppedArray array : running) {
            if (array.state == SteppedArray.State.RUNNING && askedToPause.add(array)) {
                measure(array, askToPause(phases, array));
            }
        }
        if (heldSinceNanos < 0) {
            heldSinceNanos = scheduler.nowNanos();
            pollNanos = FIRST_POLL_NANOS;
        }
        boolean areStill = StillnessProbe.areStill(phases, running);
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
        long patienceNanos = Math.max(LEAST_PATIENCE_NANOS, 2 * longestStep) << timeouts;
        if (!areStill && scheduler.nowNanos() - heldSinceNanos < patienceNanos) {
            pollNanos = Math.min(2 * pollNanos, patienceNanos / 8);
            return new Hold(pollNanos);
        }
        SteppedArray next = choose(paused, running);
        timeouts += areStill ? 0 : 1;
        turns += next.equals(lastReleased) ? 0 : 1;
        lastReleased = next;
        heldSinceNanos = -1;
        return timeouts == MOST_TIMEOUTS || turns == MOST_TURNS ? new GiveUp() : new Release(next);
    }

    /** Has an array pause at the end of its current step, and returns about which step that is. */
    static long askToPause(PhaseRunner phases, SteppedArray array) throws IOException {
        return Collections.max(phases.ask(array.id(), (participant, task) -> {
            StepLoop running = participant.loop();
            return running == null ? 0 : running.pauseSoon();
        }));
    }

    private void measure(SteppedArray array, long reached) {
        // An array that has only just gone on has shown nothing yet of how long its step takes.
        long measured = (scheduler.nowNanos() - array.proceededAtNanos) / Math.max(1, reached - array.step);
        stepNanos.putIfAbsent(array, reached > array.step ? measured : Math.max(measured, array.stepNanos));
    }

    /** Picks an array that the running ones may be waiting for. */
    private SteppedArray choose(List<SteppedArray> paused, List<SteppedArray> running) {
        List<SteppedArray> senders = paused.stream()
                .filter(sender -> running.stream().anyMatch(receiver -> groups.hasSent(sender, receiver)))
                .toList();
        // After a resume, an array may wait for one that has not sent to it yet in this job.
        List<SteppedArray> candidates = senders.isEmpty() || random.nextInt(8) == 0 ? paused : senders;
        return candidates.get(random.nextInt(candidates.size()));
    }
}
