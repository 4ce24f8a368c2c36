package io.tempo.internal.phases;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareFailedException;
import io.tempo.ChareStoppedError;
import io.tempo.CheckpointException;
import io.tempo.Select;
import io.tempo.Tempo;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.settings.StepSettings;
import io.tempo.internal.stop.CheckpointRequests;
import io.tempo.internal.task.NodeLostException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs phases on the main chare's thread, decides when they are saved, and starts them again after the loss of a worker. */
public final class PhaseLoop {
    private final PhaseServices services;
    private final NodeContext node;
    private final ChareServices chares;
    private final StepSettings settings;

    // Only the main chare's thread uses these.
    private int runs;
    private boolean isRunning;

    /** The main chare's thread, while it runs phases. */
    private volatile @Nullable Thread runner;

    // Guarded by this.
    private boolean isRecoverable;
    private boolean hasRecoverableRun;
    private boolean hasLoss;

    /** The main chare, while it runs the program's code or waits for a quiescence. A loss must then unwind it. */
    private @Nullable LocalChare inProgram;

    public PhaseLoop(PhaseServices services) {
        this.services = services;
        this.chares = services.arrays().services.chares();
        this.node = chares.node();
        this.settings = node.settings().steps();
        services.checkpointRequests().addSaver(() -> runner != null, () -> {});
    }

    /** As {@link Tempo#compute(Phases)}. */
    public <S extends @Nullable Object> S run(Tempo self, LocalChare main, PhaseProgram<S> program) {
        if (isRunning) {
            throw new IllegalStateException("Phases cannot be nested, but this is called inside a phase.");
        }
        Path directory = settings.directory();
        if (directory != null && services.hasRunningSteps().getAsBoolean()) {
            throw mixedWithSteps();
        }
        isRunning = true;
        runner = Thread.currentThread();
        try (PhaseRecovery recovery = directory == null
                ? null
                : new PhaseRecovery(services, main, directory.resolve("phases-" + ++runs), program)) {
            return new Run<S>(self, main, program, recovery).toEnd();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            isRunning = false;
            runner = null;
            services.checkpointRequests().refuseIfNothingRuns();
        }
    }

    /** Throws if a stepped array that the main chare makes now would have checkpoints inside a phase. */
    public void checkMayTakeSteps() {
        if (isRunning && settings.savesCheckpoints()) {
            throw mixedWithSteps();
        }
    }

    /** Throws if the caller is inside a phase, and so would wait for a checkpoint that has to wait for the caller. */
    public void checkMayAwaitCheckpoint() {
        if (Thread.currentThread().equals(runner)) {
            throw new IllegalStateException("checkpoint() waits for the end of the phase, so a phase cannot call it."
                    + " Call it from another thread, or set tempo.checkpoint.every-steps.");
        }
    }

    private static CheckpointException mixedWithSteps() {
        return new CheckpointException(
                "A stepped array cannot run during phases while tempo.checkpoint.directory is set, since"
                        + " the two would roll back to different points. Run one after the other.");
    }

    /** Tells node 0 that a worker is lost. Returns true if phases will roll back, and so undo all that this breaks. */
    public synchronized boolean recoverFromLoss() {
        hasLoss |= isRecoverable;
        if (isRecoverable && inProgram != null) {
            requireNonNull(inProgram.driver).setUnwinding("This phase is unwound, because a worker is lost.");
            inProgram.currentWaiter().strand().wake();
        }
        return isRecoverable;
    }

    /** Tells whether phases have run with checkpoints and the job is closing, so that a loss no longer matters. */
    public synchronized boolean isOver() {
        return hasRecoverableRun && chares.job().isClosing();
    }

    private synchronized void beginRecoverableRun() {
        isRecoverable = true;
        hasRecoverableRun = true;
        hasLoss = false;
    }

    /** Returns true, and lets the run go on, if a loss has to be recovered from first. */
    private synchronized boolean takeLossOrEnd() {
        isRecoverable = hasLoss;
        hasLoss = false;
        return isRecoverable;
    }

    private synchronized void enterProgram(LocalChare main) {
        if (hasLoss) {
            throw new NodeLostException();
        }
        inProgram = main;
    }

    private synchronized void leaveProgram(LocalChare main) {
        inProgram = null;
        requireNonNull(main.driver).setUnwinding(null);
    }

    /** One call of {@code compute}. */
    private final class Run<S extends @Nullable Object> {
        private final Tempo self;
        private final LocalChare main;
        private final PhaseProgram<S> program;
        private final @Nullable PhaseRecovery recovery;
        private @Nullable S state;
        private long phase;
        private long savedAtNanos;

        Run(Tempo self, LocalChare main, PhaseProgram<S> program, @Nullable PhaseRecovery recovery) {
            this.self = self;
            this.main = main;
            this.program = program;
            this.recovery = recovery;
        }

        @SuppressWarnings("NullAway") // The program's own types say whether the state may be null.
        S toEnd() {
            if (recovery != null) {
                beginRecoverableRun();
            }
            for (boolean isAfterLoss = false; ; isAfterLoss = true) {
                try {
                    attempt(isAfterLoss);
                    if (!takeLossOrEnd()) {
                        return state;
                    }
                } catch (Exception | Error thrown) {
                    if (!isDueToLoss()) {
                        throw asUnchecked(thrown);
                    }
                }
            }
        }

        /** A loss can make the program throw a moment before this node hears of it. */
        private boolean isDueToLoss() {
            boolean isJobOver = chares.job().aborted.hasFired();
            try {
                if (recovery != null && !isJobOver && !node.isAlone()) {
                    recovery.awaitNewsOfLosses();
                }
            } catch (RuntimeException | ChareStoppedError lossOrEndOfJob) {
                isJobOver = chares.job().aborted.hasFired();
            }
            return takeLossOrEnd() && !isJobOver;
        }

        private RuntimeException asUnchecked(Throwable thrown) {
            if (thrown instanceof Error error) {
                throw error;
            }
            return thrown instanceof RuntimeException unchecked
                    ? unchecked
                    : new ChareFailedException("main failed in its phases: " + thrown, main.ref, thrown);
        }

        @SuppressWarnings({"unchecked", "NullAway"}) // The state is a copy of the program's S.
        private void attempt(boolean isAfterLoss) throws Exception {
            long beganNanos = node.scheduler().nowNanos();
            Optional<PhaseCheckpoints.Restored> restored =
                    recovery == null ? Optional.empty() : isAfterLoss ? recovery.rollBack() : begin(recovery);
            phase = restored.map(PhaseCheckpoints.Restored::phase).orElse(0L);
            savedAtNanos = node.scheduler().nowNanos();
            node.jobEvents().started(null, phase, isAfterLoss, beganNanos);
            if (isAfterLoss || restored.isPresent()) {
                int live = services.arrays().services.membership().active().length;
                node.log()
                        .info("resuming from phase " + phase
                                + (isAfterLoss ? " on " + live + " of " + node.count() + " nodes" : ""));
            }
            if (restored.isPresent()) {
                state = (S) restored.get().main().state();
            } else {
                runToQuiescence(() -> state = program.start().run(self));
                saveAfterStart();
            }
            while (phase < program.count() && !isDone()) {
                runToQuiescence(() -> state = program.phase().run(self, state, phase));
                phase++;
                if (recovery != null) {
                    saveIfWanted(recovery);
                }
            }
        }

        private Optional<PhaseCheckpoints.Restored> begin(PhaseRecovery saver) throws Exception {
            if (!saver.begin()) {
                return Optional.empty();
            }
            // The checkpoint holds the effects of all work from before the phases, so none may reach its elements
            // again.
            runToQuiescence(() -> {});
            return saver.resume();
        }

        /** The condition may call Tempo, so a loss must unwind it as it does a phase. */
        @SuppressWarnings("NullAway") // The program's own types say whether the state may be null.
        private boolean isDone() throws Exception {
            enterProgram(main);
            try {
                return program.isDone().holds(state);
            } finally {
                leaveProgram(main);
            }
        }

        private void saveAfterStart() throws Exception {
            if (recovery != null) {
                recovery.checkState(state);
                if (!saveIfWanted(recovery) && !recovery.canStartOver() && !node.isAlone()) {
                    save(recovery, false);
                }
            }
        }

        /**
         * Saves a checkpoint if one is due or requested, and tells whether it has. If one that was only requested cannot be
         * saved, the phases go on.
         */
        private boolean saveIfWanted(PhaseRecovery saver) throws Exception {
            List<CheckpointRequests.Request> requests =
                    services.checkpointRequests().unanswered();
            boolean isDue = isCheckpointDue();
            if (!isDue && requests.isEmpty()) {
                return false;
            }
            try {
                save(saver, true);
            } catch (CheckpointException e) {
                requests.forEach(request -> request.refuse(requireNonNull(e.getMessage())));
                if (isDue) {
                    throw e;
                }
                return false;
            }
            CheckpointRequests.confirm(requests, main);
            return true;
        }

        private boolean isCheckpointDue() {
            long periodNanos = TimeUnit.NANOSECONDS.convert(settings.checkpointPeriod());
            return (phase > 0 && settings.everySteps() > 0 && phase % settings.everySteps() == 0)
                    || (periodNanos > 0 && node.scheduler().nowNanos() - savedAtNanos >= periodNanos);
        }

        private void save(PhaseRecovery saver, boolean isRequired) throws Exception {
            while (!saver.save(phase, state, isRequired)) {
                runToQuiescence(() -> {});
            }
            savedAtNanos = node.scheduler().nowNanos();
        }

        private void runToQuiescence(Select.Action code) throws Exception {
            enterProgram(main);
            try {
                main.runInClosedScope(() -> {
                    code.run();
                    main.enter();
                    services.awaitQuiescence().accept(main);
                    chares.failures().throwUntold();
                });
            } finally {
                leaveProgram(main);
            }
        }
    }
}
