package io.tempo.internal.stop;

import io.tempo.ChareStoppedError;
import io.tempo.TempoException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.ExternalWaiter;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.UninterruptibleWaiter;
import io.tempo.spi.NodeProcess;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stops the job when node 0 gets a stop signal. */
public final class JobStop {
    /*
     * If no thread waits in awaitShutdown, node 0 saves a checkpoint and exits. It does not close the job, since the main
     * chare would then throw, and its program would report a failure. If a thread does wait there, the program drains, and
     * node 0 exits after the program has closed the job. In both cases the workers end only when node 0 has.
     */

    private final NodeContext node;
    private final ChareServices chares;
    private final NodeProcess process;
    private final CheckpointRequests checkpoints;
    private final Set<Thread> waiting = ConcurrentHashMap.newKeySet();

    /** Fires with true at the signal, or with false when the job begins to close without one. */
    private final Signal<Boolean> shutdown = new Signal<>();

    /** The steps or phases that a stop has saved wait for this. */
    private final Signal<Boolean> mayGoOn = new Signal<>();

    /** Null until the signal has come. */
    private volatile @Nullable Stop stop;

    /**
     * @param draining the threads that were in {@code awaitShutdown} when the signal came
     * @param answer fires when the checkpoint that the signal asks for is saved or refused
     */
    private record Stop(long deadlineNanos, List<Thread> draining, Signal<Optional<String>> answer) {}

    public JobStop(ChareServices chares, NodeProcess process, CheckpointRequests checkpoints) {
        this.node = chares.node();
        this.chares = chares;
        this.process = process;
        this.checkpoints = checkpoints;
        chares.rpc().onRequest(WorkerStop.JobStops.class, request -> Signal.fired(true));
    }

    public void listen() {
        process.listen(node.settings().leaveTimeout(), () -> node.scheduler().after(0, this::onSignal));
    }

    /** Tells whether node 0 has had the signal, or the job has begun to close. */
    boolean isEnding() {
        return shutdown.hasFired();
    }

    /** Returns a small share of the leave timeout: a tenth, but at most a second. */
    static Duration marginOf(Duration leaveTimeout) {
        return leaveTimeout.toSeconds() < 10 ? leaveTimeout.dividedBy(10) : Duration.ofSeconds(1);
    }

    private void onSignal() {
        // Give up a little early, so that the JVM is gone in time, and before a worker that got the signal too.
        Duration timeout = node.settings().leaveTimeout();
        List<Thread> draining = new ArrayList<>(waiting);
        // In a drain the steps go on, and this checkpoint is for the case that it takes too long.
        Stop begun = new Stop(
                node.deadlineAfter(timeout.minus(marginOf(timeout))),
                draining,
                draining.isEmpty() ? checkpoints.requestAndHold(mayGoOn) : checkpoints.request());
        stop = begun;
        Signal<Boolean> workersKnow = chares.rpc().askAll(new WorkerStop.JobStops());
        Runnable cancel =
                node.scheduler().after(begun.deadlineNanos - node.scheduler().nowNanos(), () -> giveUp(begun));
        if (draining.isEmpty()) {
            begun.answer.subscribe(refusal -> {
                if (node.scheduler().nowNanos() < begun.deadlineNanos) {
                    report(refusal);
                }
                workersKnow.subscribe(all -> {
                    cancel.run();
                    allowExit();
                });
            });
        }
        shutdown.fire(true);
    }

    private void report(Optional<String> refusal) {
        if (node.settings().steps().savesCheckpoints()) {
            refusal.ifPresentOrElse(
                    reason -> node.log().warn("the job is stopped by a signal. " + reason),
                    () -> node.log().info("stopped by a signal; run the same command to resume"));
        }
    }

    private void giveUp(Stop begun) {
        node.log()
                .warn("the job is stopped by a signal, and did not "
                        + (begun.draining.isEmpty() ? "save a checkpoint" : "close")
                        + " within tempo.cluster.leave-timeout.");
        allowExit();
    }

    /** If the JVM is still there a little later, a shutdown hook of the program may be waiting for the steps to end. */
    private void allowExit() {
        Duration hold = node.settings().leaveTimeout().dividedBy(10);
        node.scheduler().after(TimeUnit.NANOSECONDS.convert(hold), () -> mayGoOn.fire(true));
        process.allowExit(List.of());
    }

    /** As {@link io.tempo.Tempo#awaitShutdown}. */
    public void awaitShutdown() {
        if (isEnding()) {
            return;
        }
        waiting.add(Thread.currentThread());
        try (ExternalWaiter waiter = ExternalWaiter.ofCaller(chares)) {
            // With a deadline, however late, the wait is no part of a deadlock. Only a virtual clock gets there.
            Wait wait = Wait.in("awaitShutdown", () -> "for SIGTERM or SIGINT");
            if (waiter.await(shutdown, wait, Scheduler.NO_DEADLINE - 1) == null) {
                throw new TempoException("awaitShutdown would wait for ever, since nothing else can happen in this"
                        + " simulation. Add a sigterm for node 0 to tempo.simulation.faults.");
            }
        } catch (IllegalStateException | ChareStoppedError thrown) {
            if (!chares.job().isClosing()) {
                throw thrown;
            }
        } finally {
            waiting.remove(Thread.currentThread());
        }
    }

    /** Runs the action that closes the job. After a signal, it first saves what still runs. */
    public void close(Runnable closeJob) {
        shutdown.fire(false);
        try {
            try {
                saveAfterSignal();
            } finally {
                closeJob.run();
            }
        } finally {
            Stop begun = stop;
            List<Thread> draining = begun == null ? List.of() : begun.draining;
            process.allowExit(Stream.concat(draining.stream(), Stream.of(Thread.currentThread()))
                    .toList());
        }
    }

    private void saveAfterSignal() {
        Stop begun = stop;
        if (begun != null && !chares.job().isClosing()) {
            Signal<Optional<String>> answer =
                    begun.draining.isEmpty() ? begun.answer : checkpoints.requestAndHold(mayGoOn);
            new UninterruptibleWaiter(node).awaitThroughInterrupts(answer, "for a checkpoint", begun.deadlineNanos);
        }
    }
}
