package io.tempo.internal.actor;

import io.tempo.Chare;
import io.tempo.Computation;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.context.ChareContext;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.spawn.Spawner;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds the calls of {@code Actors.after} until they are due. Each waits in a fork of its caller, which then makes an ordinary
 * call. So it outlives the caller, and quiescence and rollbacks treat it as they treat any fork. On a leaving node, that fork
 * passes the call on to node 0.
 */
public final class DelayedCalls {
    /** A call that is due this soon stays on a leaving node. From node 0 it could overtake one that has just been made. */
    private static final long SHORTEST_MOVED_NANOS = 1_000_000_000;

    private final Spawner spawner;
    private final DeathWatch deathWatch;
    private final Membership membership;

    /** For each series that has an open call, the end of its latest. It fires with whether that call has moved to node 0. */
    private final Map<Series, Signal<Boolean>> latest = new ConcurrentHashMap<>();

    /**
     * The calls that must keep their order.
     *
     * @param origin the node on which they were made
     * @param caller null for all threads of the program, since those have a new address in each call
     */
    private record Series(int origin, @Nullable ChareRef caller, Id target, Duration delay) {}

    /** One method of one typed proxy. It can be copied to another node. */
    interface Callee {
        Ref address();

        String methodName();

        void call(@Nullable Object @Nullable [] arguments);
    }

    /** @param arguments a snapshot of the codec */
    private record Call(
            Series series, Callee callee, @Nullable Object arguments, long dueNanos) {}

    public DelayedCalls(Spawner spawner, DeathWatch deathWatch, Membership membership) {
        this.spawner = spawner;
        this.deathWatch = deathWatch;
        this.membership = membership;
    }

    /** Makes a call after the delay, unless its target has ended by then. */
    void start(LocalChare caller, Callee callee, Duration delay, @Nullable Object @Nullable [] arguments) {
        ChareRef sender = caller.driver == null ? caller.ref : null;
        hold(caller, new Series(caller.node.index(), sender, callee.address().id(), delay), callee, arguments, delay);
    }

    private void hold(
            LocalChare caller, Series series, Callee callee, @Nullable Object @Nullable [] arguments, Duration left) {
        Call call = new Call(series, callee, caller.node.codec().pack(arguments), caller.node.deadlineAfter(left));
        Signal<Boolean> over = new Signal<>();
        Signal<Boolean> previous = latest.put(call.series, over);
        over.subscribe(ignored -> latest.remove(call.series, over));
        Computation<Chare, Boolean> body = self -> {
            over.fire(runOrMove((ChareContext) self, call, previous));
            return true;
        };
        try {
            Ref fork = spawner.chare(caller, caller.node.index(), new Spawner.Program(body, true), ref -> {});
            deathWatch.ending(fork).subscribe(outcome -> over.fire(false));
        } catch (RuntimeException | Error refused) {
            over.fire(false);
            throw refused;
        }
    }

    /** Returns true if the call has moved to node 0. */
    private boolean runOrMove(ChareContext self, Call call, @Nullable Signal<Boolean> previous) {
        LocalChare chare = self.chare;
        Ref target = call.callee.address();
        Wait wait = Wait.in(
                "sleep",
                () -> "to call " + call.callee.methodName() + "() of " + target + " after " + call.series.delay);
        // Waiting for the target's end, and not just for the time, keeps awaitAll from waiting for a call to nobody.
        Signal<Outcome> targetsEnd = deathWatch.ending(target);
        // A step's call stays, since the logs of a rollback would take it for a new one if another chare made it.
        boolean mayMove = chare.set.owner == null && awaitLeave(chare, targetsEnd, wait, call.dueNanos);
        boolean followsMoved = previous != null && chare.await(previous, wait);
        if (mayMove && (followsMoved || nanosLeft(chare, call) > SHORTEST_MOVED_NANOS)) {
            move(self, call);
            return true;
        }
        if (chare.await(targetsEnd, wait, call.dueNanos) == null) {
            call.callee.call(argumentsOf(chare, call));
        }
        return false;
    }

    /** Returns true if this node is leaving before the call is due and before its target has ended. */
    private boolean awaitLeave(LocalChare chare, Signal<Outcome> targetsEnd, Wait wait, long dueNanos) {
        Signal<Boolean> isLeaving = new Signal<>();
        Signal<Outcome>.Subscription end = targetsEnd.subscribe(outcome -> isLeaving.fire(false));
        Signal<Boolean>.Subscription leave =
                membership.leaving(chare.node.index()).subscribe(isLeaving::fire);
        try {
            return Boolean.TRUE.equals(chare.await(isLeaving, wait, dueNanos));
        } finally {
            end.cancel();
            leave.cancel();
        }
    }

    /** Returns once node 0 holds the call, so that the next of its series comes after it there. */
    private static void move(ChareContext self, Call call) {
        Series series = call.series;
        Callee callee = call.callee;
        @Nullable Object[] arguments = argumentsOf(self.chare, call);
        Duration left = Duration.ofNanos(nanosLeft(self.chare, call));
        self.<Boolean>fork(Membership.COORDINATOR, there -> {
                    LocalChare chare = ((ChareContext) there).chare;
                    NodeRegistry.of(chare).delayed().hold(chare, series, callee, arguments, left);
                    return true;
                })
                .await();
    }

    private static long nanosLeft(LocalChare chare, Call call) {
        return call.dueNanos - chare.node.scheduler().nowNanos();
    }

    private static @Nullable Object @Nullable [] argumentsOf(LocalChare chare, Call call) {
        return (Object[]) chare.node.codec().unpack(call.arguments);
    }
}
