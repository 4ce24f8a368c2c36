package io.tempo.internal.phases;

import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.keyed.KeyedArrays;
import io.tempo.internal.keyed.KeyedBalancer;
import io.tempo.internal.shared.SharedCheckpoints;
import io.tempo.internal.stop.CheckpointRequests;
import io.tempo.internal.task.BackgroundTask;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * The parts of node 0 that phases use.
 *
 * @param awaitQuiescence blocks the main chare until no chare can run and no message is under way
 * @param hasRunningSteps tells whether a stepped array runs
 */
public record PhaseServices(
        KeyedArrays arrays,
        KeyedBalancer balancer,
        PhaseParticipant participant,
        SharedCheckpoints shared,
        BackgroundTask.Starter tasks,
        CheckpointRequests checkpointRequests,
        Consumer<LocalChare> awaitQuiescence,
        BooleanSupplier hasRunningSteps) {}
