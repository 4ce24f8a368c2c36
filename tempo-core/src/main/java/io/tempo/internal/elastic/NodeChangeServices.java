package io.tempo.internal.elastic;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.context.ContextServices;
import io.tempo.internal.coordinator.SteppedArrays;
import io.tempo.internal.future.SentPendings;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.keyed.KeyedBalancer;
import io.tempo.internal.keyed.KeyedServices;
import io.tempo.internal.keyed.Repartitioner;
import io.tempo.internal.monitor.TraceCollector;
import io.tempo.internal.phases.PhaseParticipant;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.shared.SharedValues;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.spi.Admissions;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a node that a join or a leave concerns.
 *
 * @param traces null unless the job is profiled or traced
 */
public record NodeChangeServices(
        KeyedServices base,
        Admissions admissions,
        LostNodes lostNodes,
        BackgroundTask.Starter tasks,
        ContextServices contexts,
        MessageLogs logs,
        SteppedArrays steppedArrays,
        SharedValues shared,
        SentPendings pendings,
        KeyedBalancer balancer,
        Repartitioner keyedArrays,
        PhaseParticipant phases,
        @Nullable TraceCollector traces) {
    NodeContext node() {
        return base.node();
    }

    Rpc rpc() {
        return base.rpc();
    }

    Membership membership() {
        return base.membership();
    }

    JobState job() {
        return base.chares().job();
    }

    /** Runs work that moves elements or changes the active nodes. Meanwhile the job is neither quiet nor done. */
    <T> T exclusively(BackgroundTask task, KeyedBalancer.ExclusiveWork<T> work) throws IOException {
        job().countBackgroundWork(true);
        base.chares().termination().countStart();
        try {
            return balancer.exclusively(task, () -> "for the keyed arrays", work);
        } finally {
            base.chares().termination().countEnd();
            job().countBackgroundWork(false);
        }
    }
}
