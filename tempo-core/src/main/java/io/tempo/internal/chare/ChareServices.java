package io.tempo.internal.chare;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.JobAborter;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.TerminationDetector;
import java.util.concurrent.atomic.LongAdder;

/**
 * The parts of a node that its chares use and report to. A million chares share this one object.
 *
 * @param unreadBytes the sum over all of the node's mailboxes
 */
public record ChareServices(
        NodeContext node,
        Rpc rpc,
        JobState job,
        FailureRegistry failures,
        JobAborter aborter,
        TerminationDetector termination,
        HostThreads hostThreads,
        UnreadMessages unreadMessages,
        MessageTotals totals,
        LongAdder unreadBytes) {
    /** Also creates the parts that only chares write to. */
    public ChareServices(
            NodeContext node,
            Rpc rpc,
            JobState job,
            FailureRegistry failures,
            JobAborter aborter,
            TerminationDetector termination) {
        this(
                node,
                rpc,
                job,
                failures,
                aborter,
                termination,
                new HostThreads(),
                new UnreadMessages(),
                new MessageTotals(),
                new LongAdder());
    }
}
