package io.tempo.internal.actor;

import io.tempo.Chare;
import io.tempo.Computation;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.context.ChareContext;
import io.tempo.internal.spawn.Spawner;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds the calls of {@code Actors.after} until they are due. Each waits in a fork of its caller, which then makes an ordinary
 * call. So it outlives the caller, and quiescence, rollbacks and leaving nodes treat it as they treat any fork.
 */
public final class DelayedCalls {
    private final Spawner spawner;
    private final DeathWatch deathWatch;

    /** The end of the latest call of each series that has an open one. */
    private final Map<Series, Signal<Boolean>> latest = new ConcurrentHashMap<>();

    /**
     * The calls that must keep their order.
     *
     * @param caller null for all threads of the program, since those have a new address in each call
     */
    private record Series(@Nullable ChareRef caller, Id target, Duration delay) {}

    public DelayedCalls(Spawner spawner, DeathWatch deathWatch) {
        this.spawner = spawner;
        this.deathWatch = deathWatch;
    }

    /** Runs {@code call} after the delay, unless its target has ended by then. */
    void start(LocalChare caller, Ref target, Duration delay, Method method, Runnable call) {
        long dueNanos = caller.node.deadlineAfter(delay);
        Wait wait = Wait.in("sleep", () -> "to call " + method.getName() + "() of " + target + " after " + delay);
        Series series = new Series(caller.driver == null ? caller.ref : null, target.id(), delay);
        Signal<Boolean> over = new Signal<>();
        Signal<Boolean> previous = latest.put(series, over);
        over.subscribe(ignored -> latest.remove(series, over));
        Computation<Chare, Boolean> body = self -> {
            LocalChare chare = ((ChareContext) self).chare;
            // Waiting for the target's end, and not just for the time, keeps awaitAll from waiting for a call to
            // nobody.
            if (chare.await(deathWatch.ending(target), wait, dueNanos) != null) {
                return false;
            }
            if (previous != null) {
                chare.await(previous, wait);
            }
            call.run();
            return true;
        };
        try {
            Ref fork = spawner.chare(caller, caller.node.index(), new Spawner.Program(body, true), ref -> {});
            deathWatch.ending(fork).subscribe(outcome -> over.fire(true));
        } catch (RuntimeException | Error refused) {
            over.fire(true);
            throw refused;
        }
    }
}
