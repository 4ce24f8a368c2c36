package io.tempo.internal.coordinator;

import io.tempo.Tempo;
import java.io.IOException;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Makes {@link Tempo#awaitQuiescence} hold across a rollback. Each quiescence is noted in the input logs. After a
 * rollback, the messages that were sent after a quiescence are delivered again only once the arrays are quiet again.
 */
final class QuiescenceReplay {
    private static final long FIRST_POLL_NANOS = 50_000;
    private static final long LONGEST_POLL_NANOS = 10_000_000;

    private final LiveNodes nodes;
    private final ArrayGroups groups;
    private final NavigableSet<Long> toRepeat = new TreeSet<>();
    private long noted;
    private long pollNanos = FIRST_POLL_NANOS;

    QuiescenceReplay(LiveNodes nodes, ArrayGroups groups) {
        this.nodes = nodes;
        this.groups = groups;
    }

    /** Logs a new quiescence in the input logs of all arrays. */
    void note() throws IOException {
        long number = ++noted;
        for (SteppedArray array : groups.all()) {
            nodes.run(array.id(), (participant, task) -> participant.boundary.log.noteQuiescence(number));
        }
    }

    /** Adds quiescences that a rollback has undone, and that must be reached again. */
    void expect(List<Long> quiescences) {
        toRepeat.addAll(quiescences);
    }

    boolean isReplaying() {
        return !toRepeat.isEmpty();
    }

    /**
     * Repeats the next quiescence if the arrays are quiet, which releases the messages behind it. Returns the
     * nanoseconds until the next call is due.
     */
    long advance() throws IOException {
        List<SteppedArray> arrays = groups.all();
        if (arrays.isEmpty()) {
            toRepeat.clear();
            return 0;
        }
        // Members in a pause seem still, but they will go on without any message, so they are not quiet.
        if (!StillnessProbe.areStill(nodes, arrays) || !arrays.stream().allMatch(QuiescenceReplay::waitsForMessage)) {
            pollNanos = Math.min(2 * pollNanos, LONGEST_POLL_NANOS);
            return pollNanos;
        }
        long number = toRepeat.removeFirst();
        for (SteppedArray array : arrays) {
            nodes.run(array.id(), (participant, task) -> participant.boundary.log.repeatQuiescence(number));
        }
        pollNanos = FIRST_POLL_NANOS;
        return pollNanos;
    }

    private static boolean waitsForMessage(SteppedArray array) {
        return array.hasEnded() || (array.state == SteppedArray.State.RUNNING && !array.reports.hasFired());
    }
}
