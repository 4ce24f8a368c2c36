package io.tempo.internal.chare;

import io.tempo.internal.address.Id;
import io.tempo.internal.codec.value.Fingerprint;
import io.tempo.spi.Strand;
import java.io.IOException;
import java.util.List;

/** Finds out whether some stepped arrays, with the chares that they have started, can go on only after a new message. */
final class StillnessProbe {
    /**
     * Each reading drains the links. So a message that is under way shows in the second reading, and a logged reply
     * that it releases on another node in the third.
     */
    private static final int READINGS = 3;

    private static final long RUNNING = -1;

    private StillnessProbe() {}

    static boolean areStill(PhaseRunner phases, List<SteppedArray> arrays) throws IOException {
        List<Id> ids = arrays.stream().map(SteppedArray::id).toList();
        List<Long> first = null;
        for (int reading = 0; reading < READINGS; reading++) {
            List<Long> parks = phases.ask(ids.getFirst(), (participant, task) -> read(ids, task));
            if (parks.contains(RUNNING) || (first != null && !first.equals(parks))) {
                return false;
            }
            first = parks;
        }
        return true;
    }

    /** Returns a number that changes whenever one of the chares here has run, or {@link #RUNNING}. */
    private static long read(List<Id> arrays, BackgroundTask task) {
        long reading = 0;
        for (Id array : arrays) {
            StepParticipant participant = task.node.stepping.participant(array);
            if (participant.timers.get() > 0) {
                return RUNNING;
            }
            for (ChareSet set : participant.sets()) {
                for (Strand strand : DeadlockDetector.strandsOf(set, true)) {
                    int parks = strand.parksIfStuck();
                    if (parks < 0) {
                        return RUNNING;
                    }
                    reading += Fingerprint.mix(set.id.hashCode(), parks);
                }
            }
        }
        task.awaitDrain();
        return reading & Long.MAX_VALUE;
    }
}
