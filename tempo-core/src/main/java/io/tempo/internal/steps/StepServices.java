package io.tempo.internal.steps;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.JobState;
import io.tempo.internal.messaging.Timers;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.spawn.ChareLauncher;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.steal.OwnedForks;

/** The parts of a node that the stepped arrays on it use. */
public record StepServices(
        NodeContext node,
        Network network,
        Rpc rpc,
        JobState job,
        Directory directory,
        Timers timers,
        ChareLauncher launcher,
        Results results,
        MessageLogs logs,
        ArrayEndings endings,
        OwnedForks forks) {}
