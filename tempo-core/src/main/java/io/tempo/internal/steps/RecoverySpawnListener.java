package io.tempo.internal.steps;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.recovery.Origin;
import io.tempo.internal.spawn.SpawnListener;
import org.jspecify.annotations.Nullable;

/**
 * Does the bookkeeping for recovery when chares are created. It gives children their origins, stops those that are
 * created during a rollback, and reports chares that fail because their node is lost.
 */
public final class RecoverySpawnListener implements SpawnListener {
    private final StepParticipants participants;
    private final DeathWatch deathWatch;
    private final LostNodes lostNodes;
    private final FailureRegistry failures;

    public RecoverySpawnListener(
            StepParticipants participants, DeathWatch deathWatch, LostNodes lostNodes, FailureRegistry failures) {
        this.participants = participants;
        this.deathWatch = deathWatch;
        this.lostNodes = lostNodes;
        this.failures = failures;
    }

    /** Returns the {@link Origin} of the new chares, if a rollback would undo them. */
    @Override
    public @Nullable Origin beforeCreation(LocalChare creator) {
        return participants.originOfNextCreation(creator);
    }

    @Override
    public void beforeStart(ChareSet set, @Nullable Object note) {
        // The creator may have chosen a node that is lost by now.
        if (!participants.logs().isUndoneByRollback(set)) {
            set.failIfIncomplete(lostNodes);
        }
        if (set.owner == null) {
            return;
        }
        StepParticipant participant = participants.of(set.owner);
        if (note instanceof Origin origin) {
            participant.origins.add(set, origin);
        }
        if (participant.isRollingBack()) {
            set.stop();
        }
    }

    /** A lost node cannot report the failure of its own chares, so their creator does. */
    @Override
    public void afterRemoteCreation(LocalChare creator, Ref created) {
        boolean maySurviveLoss = participants.logs().areKept()
                || creator.node.settings().membership().continuesAfterLoss();
        if (maySurviveLoss && !participants.logs().isUndoneByRollback(creator.set)) {
            deathWatch.ending(created).subscribe(outcome -> {
                Failure failure = outcome.failure();
                if (failure != null && lostNodes.contains(failure.culprit.node())) {
                    failures.report(failure);
                }
            });
        }
    }

    @Override
    public boolean isRepeatedByRollback(LocalChare creator) {
        return participants.logs().isUndoneByRollback(creator.set);
    }

    @Override
    public void onLost(@Nullable Id owner, Failure failure) {
        if (!participants.logs().canRollBack(owner)) {
            failures.report(failure);
        }
    }
}
