package io.tempo.internal.monitor;

import io.tempo.internal.actor.Replies;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareStopper;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.HostThreads;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.JobState;
import io.tempo.internal.messaging.Timers;

/** The parts of a node that are watched, and those that are needed to break a deadlock. */
public record MonitorServices(
        NodeContext node,
        Membership membership,
        Network network,
        Rpc rpc,
        JobState job,
        FailureRegistry failures,
        Directory directory,
        HostThreads hostThreads,
        ChareStopper stopper,
        Timers timers,
        Replies replies) {}
