package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.LimitExceededException;
import io.tempo.Pending;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.codec.value.Exportable;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.JobState;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.UninterruptibleWaiter;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Pending} that is done when a signal fires. */
public final class PendingResult<S, R extends @Nullable Object> implements Pending<R>, Exportable {
    private static final String OPERATION = "await";

    private final ChareServices services;
    private final @Nullable LocalChare owner;
    private final Signal<S> done;
    private final Wait wait;
    private final Function<S, R> finish;
    private final AtomicReference<@Nullable Finished<R>> finished = new AtomicReference<>();

    /** Null unless the Pending may be sent. */
    private final @Nullable Work<S> work;

    /** Null until the Pending is first sent. */
    private volatile @Nullable Export export;

    private record Finished<R extends @Nullable Object>(R value) {}

    /** The fork or call behind a Pending that may be sent. Its end is an {@code S}. */
    public interface Work<S> {
        /** Cancels without blocking. The signal fires with the answer of {@link Pending#cancel}, once that holds. */
        default Signal<Boolean> cancel() {
            return Signal.fired(false);
        }

        /** Returns the failure that {@code await} would throw and so mark as told, if there is one. */
        default @Nullable Failure failureIn(S end) {
            return null;
        }
    }

    /** Serves the copies of a Pending that has been sent. */
    public interface Export {
        /** Gets the result before the program does, which may change it. Racing threads may each call it. */
        void onResult(@Nullable Object result);
    }

    /** {@code finish} makes the result or throws, on the thread that waits. Racing threads may each call it. */
    public PendingResult(LocalChare owner, Signal<S> done, Wait wait, Function<S, R> finish) {
        this(owner.set.services, owner, done, wait, finish, null);
    }

    /** With {@code work}, the Pending may be sent. It has no {@code owner} if no chare has made it. */
    public PendingResult(
            ChareServices services,
            @Nullable LocalChare owner,
            Signal<S> done,
            Wait wait,
            Function<S, R> finish,
            @Nullable Work<S> work) {
        this.services = services;
        this.work = work;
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
        S value = awaitDone(services.node().deadlineAfter(timeout));
        if (value == null) {
            throw new LimitExceededException(
                    "The timeout of " + timeout + " ran out in the wait " + wait.describe() + ".");
        }
        return finish(value);
    }

    private @Nullable S awaitDone(long deadlineNanos) {
        LocalChare caller = CurrentChare.on(services.node());
        if (caller != null) {
            caller.enter();
            if (deadlineNanos == Scheduler.NO_DEADLINE && wait instanceof DependentWait dependent) {
                dependent.checkNotWaitingForItself(caller.ref);
            }
            return caller.await(done, wait, deadlineNanos, OPERATION);
        }
        if (done.hasFired() && !job().hasFailed()) {
            // What was ready before the job closed can be read after it.
            recordReadyResult();
            return done.value();
        }
        try (ExternalWaiter waiter = new ExternalWaiter(services, owner)) {
            return waiter.await(done, wait, deadlineNanos, OPERATION);
        }
    }

    /** The caller depends on the result even though it has not waited, and in a faster run it might have. */
    private void recordReadyResult() {
        Recorder recorder = services.node().recorder();
        LocalChare driven = recorder == null ? null : services.hostThreads().drivenByCaller(owner);
        if (recorder != null && driven != null) {
            recorder.waited(driven.ref, wait, OPERATION, recorder.now());
        }
    }

    private JobState job() {
        return services.job();
    }

    public Wait reason() {
        return wait;
    }

    private R finish(S value) {
        if (finished.get() == null) {
            R result = finish.apply(value);
            Export sent = export;
            if (sent != null) {
                sent.onResult(result);
            }
            finished.compareAndSet(null, new Finished<>(result));
        }
        return requireNonNull(finished.get()).value();
    }

    @Override
    public boolean isDone() {
        if (done.hasFired()) {
            return true;
        }
        LocalChare poller = owner != null && owner.strand().isCurrent() ? owner : CurrentChare.on(services.node());
        if (poller != null) {
            poller.enter();
            poller.strand().idle();
        } else if (services.node().scheduler().isSimulated() && !job().aborted.hasFired()) {
            // In a simulation only one thread runs at a time, so a caller that polls must let the others run.
            services.node().scheduler().borrowedStrand().idle();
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
        settled.subscribe(ignored -> services.node()
                .scheduler()
                .newStrand("future@node" + services.node().index(), () -> {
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

    /** A stopped chare may call it, so that a cancelled fork can cancel its own forks in a {@code finally} block. */
    @Override
    public boolean cancel() {
        Signal<Boolean> answer = beginCancel();
        if (answer.hasFired()) {
            return requireNonNull(answer.value());
        }
        Signal<Boolean>.Subscription aborted = job().aborted.subscribe(over -> answer.fire(false));
        try {
            return requireNonNull(new UninterruptibleWaiter(services.node())
                    .awaitThroughInterrupts(answer, "for a fork to be cancelled", Scheduler.NO_DEADLINE));
        } finally {
            aborted.cancel();
        }
    }

    /** Returns what {@code await} throws after a {@code cancel}. */
    public static CancellationException cancelled() {
        return new CancellationException("The Pending was cancelled.");
    }

    /** As {@link Work#cancel}. */
    public Signal<Boolean> beginCancel() {
        return work == null || done.hasFired() || job().aborted.hasFired() ? Signal.fired(false) : work.cancel();
    }

    /** Returns null unless the Pending may be sent within the job of {@code node}. */
    @SuppressWarnings("ReferenceEquality") // Two jobs in one JVM can have equal settings and numbers.
    public @Nullable Work<S> workOn(NodeContext node) {
        return services.node() == node ? work : null;
    }

    /** Returns the Pending's export, and makes it if there is none. */
    public synchronized Export export(Supplier<Export> make) {
        Export known = export;
        if (known == null) {
            known = make.get();
            export = known;
        }
        return known;
    }

    /** Runs {@code listener} when the work has ended, or now if it has. It must not block. */
    public void whenDone(Runnable listener) {
        done.subscribe(end -> listener.run());
    }

    public boolean hasEnded() {
        return done.hasFired();
    }

    /** As {@link Work#failureIn}, once the work has ended. */
    public @Nullable Failure failure() {
        return work == null ? null : work.failureIn(requireNonNull(done.value()));
    }

    /** Gives or throws what {@code await} does, once the work has ended. It is no Tempo call of the calling chare. */
    public R result() {
        return finish(requireNonNull(done.value()));
    }

    @Override
    public String copyAdvice() {
        return work == null
                ? "This Pending stays on its node, since it is of no fork or call: await it, and pass the result on."
                : "A Pending is good only in messages and bodies of its own job. No checkpoint, store or shared value can"
                        + " hold one: await it, and keep the result.";
    }
}
