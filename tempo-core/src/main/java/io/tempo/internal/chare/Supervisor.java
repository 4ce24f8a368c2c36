package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs a body again when it throws.
 *
 * @param within how long a restart counts, or null for ever
 */
public record Supervisor<C extends Chare>(
        Body<C> body,
        int restarts,
        Duration backOff,
        @Nullable Duration within) implements Body<C> {
    private static final int MAX_DOUBLINGS = 6;

    public Supervisor {
        requireNonNull(body, "body");
        if (restarts < 0 || backOff.isNegative()) {
            throw new IllegalArgumentException(
                    "Restarts and back-off must be 0 or more, but are " + restarts + " and " + backOff + ".");
        }
    }

    @Override
    public void run(C self) throws Exception {
        Deque<Duration> counted = new ArrayDeque<>(0);
        LocalChare chare = ((ChareContext) self).chare;
        while (true) {
            long claimsBefore = chare.node.names.claimsMade();
            try {
                chare.runInOwnScope(() -> body.run(self));
                return;
            } catch (Exception thrown) {
                // A chare that is stopped, or whose collection has failed, is beyond a restart.
                chare.enter();
                Duration now = self.now();
                while (within != null
                        && !counted.isEmpty()
                        && now.minus(counted.getFirst()).compareTo(within) > 0) {
                    counted.removeFirst();
                }
                if (counted.size() == restarts) {
                    throw thrown;
                }
                Duration pause = backOff.multipliedBy(1L << Math.min(MAX_DOUBLINGS, counted.size()));
                counted.add(now);
                LoggerFactory.getLogger(Tempo.class)
                        .warn(
                                "{} on node {} threw. Restart {} of {} follows in {} ms.",
                                self.proxy(),
                                self.node(),
                                counted.size(),
                                restarts,
                                pause.toMillis(),
                                thrown);
                chare.ignoringInterrupts(() -> NameRegistry.endRun(chare, claimsBefore));
                long restartNanos = chare.node.deadlineAfter(pause);
                chare.ignoringInterrupts(() -> chare.pause(new LocalChare.Sleep(pause), restartNanos));
            }
        }
    }
}
