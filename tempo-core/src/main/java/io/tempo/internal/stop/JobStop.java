package io.tempo.internal.stop;

import static java.util.Objects.requireNonNullElse;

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
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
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
    private final BooleanSupplier hasRunningSteps;
    private final Supplier<Signal<OptionalLong>> quiescenceStamp;
    private final Set<Thread> waiting = ConcurrentHashMap.newKeySet();

    /** Fires with true at the signal, or with false when the job begins to close without one. */
    private volatile Signal<Boolean> shutdown = new Signal<>();

    /** Null until the signal has come, and again once the process has survived it. */
    private volatile @Nullable Stop stop;

    /** It is set under this object's lock, so that a job which closes never listens again. */
    private volatile boolean isClosing;

    /**
     * @param draining the threads that were in {@code awaitShutdown} when the signal came
     * @param answer fires when the checkpoint that the signal asks for is saved or refused
     * @param mayGoOn what the steps or phases wait for once this stop has saved them
     */
    private record Stop(
            long deadlineNanos, List<Thread> draining, Signal<Optional<String>> answer, Signal<Boolean> mayGoOn) {}

    /** {@code quiescenceStamp} gives a number that stays the same while a quiescence lasts, and none outside of one. */
    public JobStop(
            ChareServices chares,
            NodeProcess process,
            CheckpointRequests checkpoints,
            BooleanSupplier hasRunningSteps,
            Supplier<Signal<OptionalLong>> quiescenceStamp) {
        this.node = chares.node();
        this.chares = chares;
        this.process = process;
        this.checkpoints = checkpoints;
        this.hasRunningSteps = hasRunningSteps;
        this.quiescenceStamp = quiescenceStamp;
        chares.rpc().onRequest(WorkerStop.JobStops.class, request -> Signal.fired(true));
        chares.rpc().onRequest(WorkerStop.JobGoesOn.class, request -> Signal.fired(true));
    }

    public void listen() {
        process.listen(
                node.settings().leaveTimeout(), () -> onTimerThread(this::onSignal), () -> onTimerThread(this::goOn));
    }

    private void onTimerThread(Runnable action) {
        node.scheduler().after(0, action);
    }

    /** Tells whether node 0 is stopping after a signal, or the job has begun to close. */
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
        Signal<Boolean> mayGoOn = new Signal<>();
        // In a drain the steps go on, and this checkpoint is for the case that it takes too long.
        Stop begun = new Stop(
                node.deadlineAfter(timeout.minus(marginOf(timeout))),
                draining,
                draining.isEmpty() ? checkpoints.requestAndHold(mayGoOn) : checkpoints.request(),
                mayGoOn);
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
                    // A close that has begun allows the exit when it is done.
                    if (!isClosing) {
                        cancel.run();
                        allowExit(begun);
                    }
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
        allowExit(begun);
    }

    /** If the JVM is still there a little later, a shutdown hook of the program may be waiting for the steps to end. */
    private void allowExit(Stop begun) {
        if (!begun.equals(stop)) {
            // This stop was given up, and the process has survived it. The job listens for the next signal by now.
            return;
        }
        Duration hold = node.settings().leaveTimeout().dividedBy(10);
        node.scheduler().after(TimeUnit.NANOSECONDS.convert(hold), () -> begun.mayGoOn.fire(true));
        process.allowExit(List.of());
    }

    /** Undoes a stop, after the program's own handler of the signal has returned. */
    private void goOn() {
        Stop undone = stop;
        synchronized (this) {
            if (undone == null || isClosing) {
                return;
            }
            stop = null;
            shutdown = new Signal<>();
            listen();
        }
        chares.rpc().askAll(new WorkerStop.JobGoesOn());
        node.log().info("the job goes on, since the program's own handler of the signal has not ended it");
        undone.mayGoOn.fire(true);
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
        synchronized (this) {
            isClosing = true;
        }
        shutdown.fire(false);
        try {
            try {
                saveAfterSignal();
            } finally {
                closeJob.run();
            }
        } finally {
            Stop begun = stop;
            List<Thread> finishing = new ArrayList<>(begun == null ? List.of() : begun.draining);
            if (begun == null || !begun.draining.isEmpty()) {
                finishing.add(Thread.currentThread());
            }
            process.allowExit(finishing);
        }
    }

    private void saveAfterSignal() {
        Stop begun = stop;
        if (begun == null || chares.job().isClosing()) {
            return;
        }
        Signal<Optional<String>> answer =
                begun.draining.isEmpty() ? begun.answer : checkpoints.requestAndHold(begun.mayGoOn);
        if (areStepsStuckBefore(answer, begun.deadlineNanos)) {
            Optional<String> refusal = Optional.of(
                    "No new checkpoint is saved, because the steps wait for a message that no chare will send.");
            // Without a drain, the listener of the answer reports it.
            answer.fire(refusal);
            if (!begun.draining.isEmpty()) {
                report(refusal);
            }
        }
    }

    /**
     * Waits for the answer, and returns true if the job falls quiet first. The main chare sends nothing once it closes the
     * job, so a step that still waits then will not end. Two looks are some time apart, since a periodic timer may yet wake it.
     */
    private boolean areStepsStuckBefore(Signal<Optional<String>> answer, long deadlineNanos) {
        UninterruptibleWaiter closer = new UninterruptibleWaiter(node);
        Duration period = marginOf(node.settings().leaveTimeout()).dividedBy(2);
        OptionalLong previous = OptionalLong.empty();
        while (!answer.hasFired() && node.scheduler().nowNanos() < deadlineNanos) {
            // Phases run on the main chare, which a quiescence leaves out.
            if (hasRunningSteps.getAsBoolean()) {
                Signal<OptionalLong> look = quiescenceStamp.get();
                answer.subscribe(refusal -> look.fire(OptionalLong.empty()));
                OptionalLong stamp = requireNonNullElse(
                        closer.awaitThroughInterrupts(look, "for a checkpoint", deadlineNanos), OptionalLong.empty());
                if (stamp.isPresent() && stamp.equals(previous)) {
                    return !answer.hasFired();
                }
                previous = stamp;
            }
            closer.awaitThroughInterrupts(
                    answer, "for a checkpoint", Math.min(deadlineNanos, node.deadlineAfter(period)));
        }
        return false;
    }
}
