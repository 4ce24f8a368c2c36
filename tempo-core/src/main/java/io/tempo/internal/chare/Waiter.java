package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Somebody who can wait, and the reasons for which a wait is cut short. Every wait in the runtime goes through here. */
abstract class Waiter {
    final Node node;

    /** The low bits of the strand's count of parks when {@link WaitScan} last found it waiting. */
    short parksAtLastLook;

    Waiter(Node node) {
        this.node = node;
    }

    /** Only the waiter's own thread may count on it: a listener that may fire late keeps the strand, not the waiter. */
    abstract Strand strand();

    /** Throws if the waiter must unwind, even though what it waits for has come. */
    abstract void checkStopped();

    /** Throws if waiting longer is of no use. */
    abstract void checkPeers();

    void onInterrupt(Wait wait) {
        throw new CancellationException("The thread was interrupted while it waited " + wait.describe() + ".");
    }

    final boolean spinUntil(BooleanSupplier ready) {
        return node.spinUntil(strand(), ready);
    }

    /** Throws if the wait is cut short, and tells whether there is time left. The caller has just found that it must wait. */
    final boolean mayPark(Wait wait, long deadlineNanos) {
        // Read the flag first: a stop sets its mark and then interrupts, and must not pass for a plain interrupt.
        boolean isInterrupted = Thread.currentThread().isInterrupted();
        checkStopped();
        checkPeers();
        if (isInterrupted) {
            onInterrupt(wait);
        }
        if (deadlineNanos != Scheduler.NO_DEADLINE && node.scheduler.nowNanos() >= deadlineNanos) {
            strand().idle();
            return false;
        }
        return true;
    }

    /** Returns the signal's value, or null at the deadline. */
    final <T> @Nullable T await(Signal<T> signal, Wait wait, long deadlineNanos) {
        return await(signal, wait, deadlineNanos, wait.operation());
    }

    /** As above, under the name that a profile gives the wait. */
    <T> @Nullable T await(Signal<T> signal, Wait wait, long deadlineNanos, String operation) {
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

    final <T> T await(Signal<T> signal, Wait wait) {
        return requireNonNull(await(signal, wait, Scheduler.NO_DEADLINE));
    }

    final void pause(Wait wait, long deadlineNanos) {
        await(new Signal<>(), wait, deadlineNanos);
    }
}
