package io.tempo.internal.phases;

import static java.util.Objects.requireNonNull;

import io.tempo.CheckpointException;
import io.tempo.TempoException;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.job.JobState;
import io.tempo.internal.keyed.KeyedServices;
import io.tempo.internal.steps.UnreadCopies;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.UninterruptibleWaiter;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeLostException;
import io.tempo.internal.task.NodeTasks;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Leads the nodes through the saves, the resume and the rollbacks of one run of phases. Only the main chare's thread
 * uses it. Each method throws {@link NodeLostException} if a node is lost meanwhile, and then a rollback must follow.
 */
final class PhaseRecovery implements Closeable {
    private final PhaseServices services;
    private final KeyedServices keyed;
    private final LocalChare main;
    private final PhaseCheckpoints checkpoints;

    /** Whether the job held nothing when the phases began, so that a rollback needs no checkpoint. */
    private boolean canStartOver;

    /** How many nodes were lost when the phases began or last went back. */
    private int losses;

    /** Work for a background strand. */
    private interface Work<T> {
        T run(NodeTasks.On<PhaseParticipant> nodes, BackgroundTask task) throws IOException;
    }

    PhaseRecovery(PhaseServices services, LocalChare main, Path folder, PhaseProgram<?> program) {
        this.services = services;
        this.keyed = services.arrays().services;
        this.main = main;
        this.losses = keyed.membership().losses();
        this.checkpoints = new PhaseCheckpoints(services, folder, program);
    }

    boolean canStartOver() {
        return canStartOver;
    }

    /** Notes what the job holds as the phases begin, and tells whether there is a checkpoint to resume from. */
    boolean begin() {
        return lead("for the checkpoints of its phases", (nodes, task) -> {
            services.arrays().storedRules.beginPhases();
            checkpoints.open(task);
            nodes.run(PhaseParticipant::begin);
            canStartOver = nodes.ask((participant, there) -> participant.isEmpty(), Boolean::logicalAnd)
                    && UnreadCopies.of(main).isEmpty();
            return !checkpoints.newestFirst().isEmpty();
        });
    }

    /** Loads the newest checkpoint, at a quiescence. Returns nothing, and changes nothing, if there is none. */
    Optional<PhaseCheckpoints.Restored> resume() {
        return lead(
                "for the checkpoints of its phases",
                (nodes, task) ->
                        Optional.ofNullable(checkpoints.loadNewest(nodes, task)).map(this::restoreMailbox));
    }

    /** Stops all that runs, and goes back to the newest checkpoint. Returns nothing if the phases must start over. */
    Optional<PhaseCheckpoints.Restored> rollBack() {
        return lead("for its phases to roll back", (nodes, task) -> {
            losses = keyed.membership().losses();
            // The second round catches what was on its way during the first. Such chares are stopped before they begin.
            nodes.run(PhaseParticipant::stopAll);
            nodes.run(PhaseParticipant::stopAll);
            keyed.chares().failures().forgetAll();
            PhaseCheckpoints.Restored restored = checkpoints.loadNewest(nodes, task);
            if (restored != null) {
                return Optional.of(restoreMailbox(restored));
            }
            if (!canStartOver) {
                throw new CheckpointException(
                        "A worker was lost before the phases had a checkpoint, and they cannot start over,"
                                + " because it may have held elements or chares from before they began.");
            }
            checkpoints.resetToStart(nodes, task);
            main.mailbox.clear();
            return Optional.empty();
        });
    }

    private PhaseCheckpoints.Restored restoreMailbox(PhaseCheckpoints.Restored restored) {
        main.mailbox.clear();
        restored.main().unread().forEach(message -> UnreadCopies.deliver(message, main));
        return restored;
    }

    /**
     * Saves a checkpoint at a quiescence. Returns false if the job has proved not to be quiet any more.
     *
     * @param isRequired whether it is an error if the job holds something that cannot be saved
     */
    boolean save(long phase, @Nullable Object state, boolean isRequired) {
        return lead("for the checkpoint of its phases", (nodes, task) -> {
            if (keyed.membership().losses() > losses) {
                // The node was lost before it could be asked, so the checkpoint would lack its elements.
                throw new NodeLostException();
            }
            // The second round drains the calls that the first has brought to a forward.
            nodes.run(PhaseParticipant::hold);
            nodes.run(PhaseParticipant::hold);
            PhaseParticipant.Readiness readiness =
                    nodes.ask((participant, there) -> participant.readiness(), PhaseParticipant.Readiness::plus);
            if (!readiness.isBusy() && readiness.obstacle().isEmpty()) {
                checkpoints.save(phase, new SavedMember(state, 0, UnreadCopies.of(main)), nodes, task);
            } else if (!readiness.isBusy() && isRequired) {
                throw checkpoints.cannotSave(phase, readiness.obstacle());
            }
            return !readiness.isBusy();
        });
    }

    /** Throws if the state cannot be saved, so that this shows at the start and not hours later. */
    void checkState(@Nullable Object state) throws IOException {
        try {
            services.participant().codec().write(new SavedMember(state, 0, List.of()), OutputStream.nullOutputStream());
        } catch (TempoException e) {
            throw checkpoints.cannotSave(0, ErrorText.describe(e));
        }
    }

    /** Returns once this node knows of every loss that has happened before this call. */
    void awaitNewsOfLosses() {
        lead("for the nodes", (nodes, task) -> true);
    }

    /**
     * Runs work on a background strand while no elements move, and lets the arrays go on afterwards. An interrupt does not
     * cut it short, since the arrays would stay held.
     */
    private <T> T lead(String reason, Work<T> work) {
        JobState job = keyed.chares().job();
        Signal<Supplier<T>> done = new Signal<>();
        job.countBackgroundWork(true);
        services.tasks().start("phase coordinator", task -> {
            try {
                T result = runAndRelease(work, task, () -> reason);
                done.fire(() -> result);
            } catch (RuntimeException | Error thrown) {
                done.fire(() -> {
                    thrown.fillInStackTrace();
                    throw thrown;
                });
            } finally {

                job.countBackgroundWork(false);
            }
        });
        Supplier<T> outcome =
                new UninterruptibleWaiter(main.node).awaitThroughInterrupts(done, reason, Scheduler.NO_DEADLINE);
        keyed.chares().failures().throwIfJobFailed(true);
        return requireNonNull(outcome).get();
    }

    private <T> T runAndRelease(Work<T> work, BackgroundTask task, Wait wait) {
        try {
            return services.balancer().exclusively(task, wait, () -> {
                NodeTasks.On<PhaseParticipant> nodes =
                        keyed.tasks().on(keyed.membership().active(), PhaseParticipant.class, task, wait);
                try {
                    return work.run(nodes, task);
                } finally {
                    nodes.run((participant, there) -> participant.release());
                }
            });
        } catch (IOException e) {
            throw new CheckpointException("The phases cannot go on: " + ErrorText.describe(e) + ".");
        }
    }

    @Override
    public void close() throws IOException {
        services.arrays().storedRules.endPhases();
        checkpoints.close();
    }
}
