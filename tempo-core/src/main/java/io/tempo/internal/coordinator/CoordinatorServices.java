package io.tempo.internal.coordinator;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.job.TerminationDetector;
import io.tempo.internal.shared.SharedCheckpoints;
import io.tempo.internal.spawn.NameRegistry;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.stop.CheckpointRequests;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.NodeTasks;

/** The parts of node 0 that the coordinator uses. */
public record CoordinatorServices(
        NodeContext node,
        Membership membership,
        LostNodes lostNodes,
        Rpc rpc,
        JobState job,
        FailureRegistry failures,
        TerminationDetector termination,
        NameRegistry names,
        BackgroundTask.Starter tasks,
        NodeTasks nodeTasks,
        StepParticipants participants,
        SharedCheckpoints shared,
        CheckpointRequests checkpointRequests) {}
