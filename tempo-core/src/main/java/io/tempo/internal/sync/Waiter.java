package io.tempo.internal.sync;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.base.NodeContext;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A thread that waits for the runtime. Subclasses say what cuts a wait short. Every wait goes through this class. */
public abstract class Waiter {
    public final NodeContext node;

    /** The low bits of the strand's count of parks, when the last search for long waits found it waiting. */
    private short parksAtLastScan;

    protected Waiter(NodeContext node) {
        this.node = node;
    }

    /** A listener that may fire after the wait has ended must keep this strand, and not call this method again. */
    public abstract Strand strand();

    /** Throws if the waiter has been stopped. That ends a wait even if what it waited for has come. */
    public abstract void checkStopped();

    /** Throws if a failure elsewhere means that what it waits for may never come. */
    public abstract void checkPeers();

    protected void onInterrupt(Wait wait) {
        throw new CancellationException("The thread was interrupted while it waited " + wait.describe() + ".");
    }

    public final boolean spinUntil(BooleanSupplier ready) {
        return node.poller().spinUntil(strand(), ready);
    }

    /** Throws if the wait is cut short, and tells whether there is time left. The caller has just found that it must wait. */
    public final boolean mayPark(Wait wait, long deadlineNanos) {
        // Read the flag first: a stop sets its mark and then interrupts, and must not pass for a plain interrupt.
        boolean isInterrupted = Thread.currentThread().isInterrupted();
        checkStopped();
        checkPeers();
        if (isInterrupted) {
            onInterrupt(wait);
        }
        if (deadlineNanos != Scheduler.NO_DEADLINE && node.scheduler().nowNanos() >= deadlineNanos) {
            strand().idle();
            return false;
        }
        return true;
    }

    /** Returns the signal's value, or null at the deadline. */
    public final <T> @Nullable T await(Signal<T> signal, Wait wait, long deadlineNanos) {
        return await(signal, wait, deadlineNanos, wait.operation());
    }

    /** As above, under the name that a profile gives the wait. */
    public <T> @Nullable T await(Signal<T> signal, Wait wait, long deadlineNanos, String operation) {
        AtomicReference<@Nullable T> heard = new AtomicReference<>();
        Strand strand = strand();
        Signal<T>.Subscription subscription = signal.subscribe(value -> {
            heard.set(value);
            strand.wake();
        });
        try {
            while (heard.get() == null) {
                if (!mayPark(wait, deadlineNanos)) {
                    return null;
                }
                strand.park(wait, deadlineNanos);
            }
            checkStopped();
            return heard.get();
        } finally {
            subscription.cancel();
        }
    }

    public final <T> T await(Signal<T> signal, Wait wait) {
        return requireNonNull(await(signal, wait, Scheduler.NO_DEADLINE));
    }

    public final void pause(Wait wait, long deadlineNanos) {
        await(new Signal<>(), wait, deadlineNanos);
    }

    /** Tells whether the last scan saw the same count of parks, so that the waiter has been in one wait since then. */
    public final boolean wasSeenWith(int parks) {
        return parksAtLastScan == (short) parks;
    }

    public final void markSeenWith(int parks) {
        parksAtLastScan = (short) parks;
    }
}
