package io.tempo.internal.sync;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that waits for the runtime. Every wait goes through this class, and subclasses say what cuts a wait short.
 */
public abstract class Waiter {
    public final NodeContext node;

    /** The low bits of the strand's count of parks, as of the last scan for long waits that found it waiting. */
    private short parksAtLastScan;

    protected Waiter(NodeContext node) {
        this.node = node;
    }

    /**
     * Returns the strand that waits. The result can change between waits, so a listener that may fire after its wait
     * has ended must keep the strand and not ask again.
     */
    public abstract Strand strand();

    /** Throws if the waiter has been stopped. A stop ends a wait even if the awaited event has happened. */
    public abstract void checkStopped();

    /** Throws if a failure elsewhere means that the awaited event may never happen. */
    public abstract void checkPeers();

    protected void onInterrupt(Wait wait) {
        throw new CancellationException("The thread was interrupted while it waited " + wait.describe() + ".");
    }

    public boolean spinUntil(BooleanSupplier ready) {
        return node.poller().spinUntil(strand(), ready);
    }

    /** Call it before each park. Throws if the wait is cut short, and returns false if the deadline has passed. */
    public final boolean mayPark(Wait wait, long deadlineNanos) {
        // Read the interrupt flag first. A stop marks the waiter and then interrupts it, and must not be mistaken for a
        // plain interrupt.
        boolean isInterrupted = Thread.currentThread().isInterrupted();
        node.poller().onWait();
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

    /** As {@link #await(Signal, Wait, long)}. A profile lists the wait under the name {@code operation}. */
    public final <T> @Nullable T await(Signal<T> signal, Wait wait, long deadlineNanos, String operation) {
        Recorder recorder = node.recorder();
        ChareRef chare = recorder == null ? null : recordedAs();
        if (recorder == null || chare == null) {
            return awaitUnrecorded(signal, wait, deadlineNanos);
        }
        long startNanos = recorder.now();
        try {
            return awaitUnrecorded(signal, wait, deadlineNanos);
        } finally {
            recorder.waited(chare, wait, operation, startNanos);
        }
    }

    /** Returns the chare whose wait a profile should show, or null if it should show none. */
    protected @Nullable ChareRef recordedAs() {
        return null;
    }

    /** As {@link #await(Signal, Wait)}, for a call that makes its own entry in the profile. */
    public final <T> T awaitUnrecorded(Signal<T> signal, Wait wait) {
        return requireNonNull(awaitUnrecorded(signal, wait, Scheduler.NO_DEADLINE));
    }

    private <T> @Nullable T awaitUnrecorded(Signal<T> signal, Wait wait, long deadlineNanos) {
        if (signal.isDelivered()) {
            checkStopped();
            return signal.value();
        }
        AtomicReference<@Nullable T> result = new AtomicReference<>();
        Strand strand = strand();
        Signal<T>.Subscription subscription = signal.subscribe(value -> {
            result.set(value);
            strand.wake();
        });
        try {
            while (result.get() == null) {
                if (!mayPark(wait, deadlineNanos)) {
                    return null;
                }
                strand.park(wait, deadlineNanos);
            }
            checkStopped();
            return result.get();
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

    /**
     * Tells whether the last scan saw the same count of parks, which means that the waiter is still in the same wait.
     */
    public final boolean wasSeenWith(int parks) {
        return parksAtLastScan == (short) parks;
    }

    public final void markSeenWith(int parks) {
        parksAtLastScan = (short) parks;
    }
}
