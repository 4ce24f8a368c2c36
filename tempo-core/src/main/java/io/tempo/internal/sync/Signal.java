package io.tempo.internal.sync;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Something that happens once, with a value. Any thread may fire it or listen for it. */
public final class Signal<T> {
    /*
     * Listeners run one at a time, in the order in which they subscribed. This includes those that subscribe while the
     * signal is firing. So if a chare watches another and later waits for it, the watch's message is in the mailbox
     * before that receive or join learns of the end.
     */
    private volatile @Nullable T value;
    private volatile boolean isDelivered;
    private @Nullable Subscription first;
    private @Nullable Subscription last;

    /** A listener's place in the queue. A million chares can wait for one signal, so cancelling takes constant time. */
    public final class Subscription {
        private final Consumer<T> listener;
        private @Nullable Subscription previous;
        private @Nullable Subscription next;
        private boolean isQueued;

        private Subscription(Consumer<T> listener) {
            this.listener = listener;
        }

        public void cancel() {
            synchronized (Signal.this) {
                if (!isQueued) {
                    return;
                }
                isQueued = false;
                if (previous == null) {
                    first = next;
                } else {
                    previous.next = next;
                }
                if (next == null) {
                    last = previous;
                } else {
                    next.previous = previous;
                }
                previous = null;
                next = null;
            }
        }
    }

    public static <T> Signal<T> fired(T value) {
        Signal<T> signal = new Signal<>();
        signal.fire(value);
        return signal;
    }

    /** Returns a signal that fires with the values of all {@code signals}, in their order, once each has fired. */
    public static <T> Signal<List<T>> all(List<Signal<T>> signals) {
        Signal<List<T>> all = new Signal<>();
        AtomicInteger missing = new AtomicInteger(signals.size() + 1);
        Runnable countDown = () -> {
            if (missing.decrementAndGet() == 0) {
                all.fire(signals.stream()
                        .map(signal -> requireNonNull(signal.value))
                        .toList());
            }
        };
        signals.forEach(signal -> signal.subscribe(ignored -> countDown.run()));
        countDown.run();
        return all;
    }

    public <U> Signal<U> map(Function<T, U> function) {
        Signal<U> mapped = new Signal<>();
        subscribe(fired -> mapped.fire(function.apply(fired)));
        return mapped;
    }

    @Nullable
    public T value() {
        return value;
    }

    public boolean hasFired() {
        return value != null;
    }

    /** Tells whether it has fired, and every listener so far has run. */
    boolean isDelivered() {
        return isDelivered;
    }

    public synchronized boolean hasListeners() {
        return first != null;
    }

    /** Runs {@code listener} when the signal fires, or now if it has fired. The listener must not block. */
    public Subscription subscribe(Consumer<T> listener) {
        Subscription subscription = new Subscription(listener);
        synchronized (this) {
            if (!isDelivered) {
                subscription.isQueued = true;
                subscription.previous = last;
                if (last == null) {
                    first = subscription;
                } else {
                    last.next = subscription;
                }
                last = subscription;
                return subscription;
            }
        }
        listener.accept(requireNonNull(value));
        return subscription;
    }

    /** Sets the value and runs the listeners. Only the first call has any effect. */
    public void fire(T firedValue) {
        synchronized (this) {
            if (value != null) {
                return;
            }
            value = firedValue;
            if (first == null) {
                isDelivered = true;
                return;
            }
        }
        // If one listener runs out of heap, the others must still run.
        OutOfMemoryError error = null;
        for (Subscription next = dequeue(); next != null; next = dequeue()) {
            try {
                next.listener.accept(firedValue);
            } catch (OutOfMemoryError e) {
                error = e;
            }
        }
        if (error != null) {
            throw error;
        }
    }

    private synchronized @Nullable Subscription dequeue() {
        Subscription oldest = first;
        if (oldest == null) {
            isDelivered = true;
        } else {
            oldest.cancel();
        }
        return oldest;
    }
}
