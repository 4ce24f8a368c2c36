package io.tempo.internal.future;

import static java.util.Objects.requireNonNull;

import io.tempo.LimitExceededException;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.internal.base.JobNodes;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.CurrentChare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.codec.value.NodeBound;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.scheduler.PlainWait;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link Pending} for a {@code CompletionStage}. It belongs to no job, and each call finds the job of its caller. */
public final class StageResult<R extends @Nullable Object> implements Pending<R>, NodeBound {
    /*
     * Any thread may complete the stage at any time. So while a job depends on an open stage, that counts as background work:
     * the job is then neither deadlocked nor quiet. The count ends with whoever depends on the stage, since a stage that a
     * stopped chare has left behind may never complete.
     */

    /** The nodes that run in this JVM. */
    public static final JobNodes<ChareServices> NODES = new JobNodes<>(ChareServices::node);

    private static final Wait WAIT = Wait.in("await", () -> "for a CompletionStage");

    private final Signal<End<R>> done = new Signal<>();

    private record End<R extends @Nullable Object>(
            @Nullable R value, @Nullable Throwable thrown) {
        @SuppressWarnings("NullAway") // It is the stage's R.
        R get() {
            return switch (thrown) {
                case null -> value;
                case RuntimeException unchecked -> throw unchecked;
                case Error error -> throw error;
                default -> throw new CompletionException(thrown);
            };
        }

        void passTo(CompletableFuture<R> future) {
            if (thrown == null) {
                future.complete(get());
            } else {
                future.completeExceptionally(thrown);
            }
        }
    }

    private StageResult() {}

    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes every outcome on.
    public static <R extends @Nullable Object> StageResult<R> of(CompletionStage<? extends R> stage) {
        StageResult<R> pending = new StageResult<>();
        stage.whenComplete((value, thrown) -> pending.done.fire(new End<R>(
                value,
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown)));
        return pending;
    }

    /** Returns what an entry method has returned, with a {@code CompletionStage} turned into a Pending. */
    public static @Nullable Object wrapIfStage(@Nullable Object result) {
        return result instanceof CompletionStage<?> stage ? StageResult.<@Nullable Object>of(stage) : result;
    }

    /** Returns null unless the caller runs a chare's body, or drives the main chare or an inbox. */
    private static @Nullable ChareServices nodeOfCaller() {
        NodeContext node = CurrentChare.node();
        return node != null
                ? NODES.find(node.job(), node)
                : NODES.findAny(services -> services.hostThreads().isAnyDrivenByCaller())
                        .orElse(null);
    }

    private static <R extends @Nullable Object> Pending<R> seenOn(ChareServices services, Signal<End<R>> end) {
        return new PendingResult<End<R>, R>(services, null, end, WAIT, End::get, null);
    }

    @Override
    public R await() {
        return awaitWithin(null);
    }

    @Override
    public R await(Duration timeout) {
        return awaitWithin(requireNonNull(timeout, "timeout"));
    }

    private R awaitWithin(@Nullable Duration timeout) {
        End<R> end = done.value();
        if (end != null) {
            return end.get();
        }
        ChareServices services = nodeOfCaller();
        if (services == null) {
            return awaitOutsideJobs(timeout);
        }
        services.job().countBackgroundWork(true);
        try {
            Pending<R> seen = seenOn(services, done);
            return timeout == null ? seen.await() : seen.await(timeout);
        } finally {
            services.job().countBackgroundWork(false);
        }
    }

    private R awaitOutsideJobs(@Nullable Duration timeout) {
        CompletableFuture<End<R>> future = new CompletableFuture<>();
        Signal<End<R>>.Subscription subscription = done.subscribe(future::complete);
        End<R> end;
        try {
            end = PlainWait.until(future, timeout == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(timeout));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("The thread was interrupted while it waited " + WAIT.describe() + ".");
        } finally {
            subscription.cancel();
        }
        if (end == null) {
            throw new LimitExceededException(
                    "The timeout of " + timeout + " ran out in the wait " + WAIT.describe() + ".");
        }
        return end.get();
    }

    @Override
    public boolean isDone() {
        ChareServices services = done.hasFired() ? null : nodeOfCaller();
        return services == null ? done.hasFired() : seenOn(services, done).isDone();
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Only the first of several ends is kept.
    public boolean cancel() {
        End<R> cancelled = new End<R>(null, PendingResult.cancelled());
        done.fire(cancelled);
        return done.value() == cancelled;
    }

    @Override
    public CompletableFuture<R> toFuture() {
        ChareServices services = nodeOfCaller();
        if (services != null) {
            return seenOn(services, done).toFuture();
        }
        CompletableFuture<R> future = new CompletableFuture<>();
        done.subscribe(end -> end.passTo(future));
        return future;
    }

    /** Returns the result of an entry method that has returned this Pending. Call it on the actor's thread. */
    public CompletableFuture<R> replyOf(LocalChare actor) {
        End<R> ready = done.value();
        if (ready != null) {
            CompletableFuture<R> future = new CompletableFuture<>();
            ready.passTo(future);
            return future;
        }
        JobState job = actor.set.services.job();
        job.countBackgroundWork(true);
        actor.countOpenFuture(true);
        Signal<End<R>> reply = new Signal<>();
        CompletableFuture<R> future = seenOn(actor.set.services, reply).toFuture();
        Signal<Outcome>.Subscription actorsEnd = actor.scope()
                .subscribe(outcome -> reply.fire(new End<R>(
                        null,
                        new PeerFailedException(
                                actor.ref.describe()
                                        + " has ended or restarted before the future that it returned was complete.",
                                actor.ref,
                                null))));
        // Whoever completes the stage may change the value afterwards, so its own thread copies it.
        Signal<End<R>>.Subscription stagesEnd = done.subscribe(end -> reply.fire(copyOf(end, actor.node)));
        reply.subscribe(end -> {
            actorsEnd.cancel();
            stagesEnd.cancel();
            actor.countOpenFuture(false);
            job.countBackgroundWork(false);
        });
        return future;
    }

    @SuppressWarnings("unchecked") // It is a copy of the R.
    private End<R> copyOf(End<R> end, NodeContext node) {
        try {
            return end.thrown != null ? end : new End<R>((R) node.codec().copy(end.value), null);
        } catch (RuntimeException | OutOfMemoryError cannotBeCopied) {
            return new End<R>(null, cannotBeCopied);
        }
    }

    @Override
    public String copyAdvice() {
        return "The Pending of a CompletionStage stays on its node: await it, and pass the result on.";
    }
}
