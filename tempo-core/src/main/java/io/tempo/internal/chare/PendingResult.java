package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.LimitExceededException;
import io.tempo.Pending;
import io.tempo.internal.codec.value.NodeBound;
import io.tempo.internal.job.JobState;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Pending} that is done when a signal fires. */
public final class PendingResult<S, R extends @Nullable Object> implements Pending<R>, NodeBound {
    private final LocalChare owner;
    private final Signal<S> done;
    private final Wait wait;
    private final Function<S, R> finish;
    private final AtomicReference<@Nullable Finished<R>> finished = new AtomicReference<>();

    private record Finished<R extends @Nullable Object>(R value) {}

    /** {@code finish} makes the result or throws, on the thread that waits. Racing threads may each call it. */
    public PendingResult(LocalChare owner, Signal<S> done, Wait wait, Function<S, R> finish) {
        this.owner = owner;
        this.done = done;
        this.wait = wait;
        this.finish = finish;
    }

    @Override
    public R await() {
        return finish(requireNonNull(awaitDone(Scheduler.NO_DEADLINE)));
    }

    @Override
    public R await(Duration timeout) {
        S value = awaitDone(owner.node.deadlineAfter(timeout));
        if (value == null) {
            throw new LimitExceededException(
                    "The timeout of " + timeout + " ran out in the wait " + wait.describe() + ".");
        }
        return finish(value);
    }

    private @Nullable S awaitDone(long deadlineNanos) {
        LocalChare caller = CurrentChare.on(owner.node);
        if (caller != null) {
            caller.enter();
            if (deadlineNanos == Scheduler.NO_DEADLINE && wait instanceof DependentWait dependent) {
                dependent.checkNotWaitingForItself(caller.ref);
            }
            return caller.await(done, wait, deadlineNanos, "await");
        }
        if (done.hasFired() && !job().hasFailed()) {
            // What was ready before the job closed can be read after it.
            return done.value();
        }
        try (ExternalWaiter waiter = new ExternalWaiter(owner)) {
            return waiter.await(done, wait, deadlineNanos);
        }
    }

    private JobState job() {
        return owner.set.services.job();
    }

    public Wait reason() {
        return wait;
    }

    private R finish(S value) {
        if (finished.get() == null) {
            finished.compareAndSet(null, new Finished<>(finish.apply(value)));
        }
        return requireNonNull(finished.get()).value();
    }

    @Override
    public boolean isDone() {
        if (done.hasFired()) {
            return true;
        }
        if (owner.strand().isCurrent()) {
            owner.enter();
            owner.strand().idle();
        } else if (owner.node.scheduler().isSimulated() && !job().aborted.hasFired()) {
            // In a simulation only one thread runs at a time, so a caller that polls must let the others run.
            owner.node.scheduler().borrowedStrand().idle();
        }
        return job().aborted.hasFired();
    }

    @Override
    public CompletableFuture<R> toFuture() {
        CompletableFuture<R> future = new CompletableFuture<>();
        job().countFuture(true);
        Signal<Boolean> settled = new Signal<>();
        Signal<Boolean>.Subscription aborted = job().aborted.subscribe(settled::fire);
        done.subscribe(value -> settled.fire(true));
        // The program's callbacks may block, so they cannot run on the thread that fires the signal.
        settled.subscribe(ignored -> owner.node
                .scheduler()
                .newStrand("future@node" + owner.node.index(), () -> {
                    aborted.cancel();

                    try {
                        future.complete(await());
                    } catch (Throwable thrown) {
                        future.completeExceptionally(thrown);
                    } finally {
                        job().countFuture(false);
                    }
                })
                .start());
        return future;
    }

    @Override
    public String copyAdvice() {
        return "A Pending stays on its node: await it, and pass the result on.";
    }
}
