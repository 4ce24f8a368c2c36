package io.tempo.internal.context;

import static java.util.Objects.requireNonNull;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.spawn.NameRegistry;
import io.tempo.internal.sync.Sleep;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Runs a body again when it throws.
 *
 * @param within how long a restart counts against {@code restarts}, or null for ever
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
        ChareContext context = (ChareContext) self;
        LocalChare chare = context.chare;
        NameRegistry names = context.services.names();
        while (true) {
            long claimsBefore = names.claimsMade();
            try {
                chare.runInOwnScope(() -> body.run(self));
                return;
            } catch (Exception thrown) {
                // This throws if the chare is stopped or its collection has failed. Neither is cured by a restart.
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
                chare.node
                        .log()
                        .logWarning(
                                self.proxy() + " on node " + self.node() + " threw. Restart " + counted.size() + " of "
                                        + restarts + " follows in " + pause.toMillis() + " ms.",
                                thrown);
                chare.ignoringInterrupts(() -> names.endRun(chare, claimsBefore));
                long restartNanos = chare.node.deadlineAfter(pause);
                chare.ignoringInterrupts(() -> chare.pause(new Sleep(pause), restartNanos));
            }
        }
    }
}
