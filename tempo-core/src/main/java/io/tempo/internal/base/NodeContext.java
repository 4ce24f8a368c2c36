package io.tempo.internal.base;

import com.typesafe.config.Config;
import io.tempo.TempoProxy;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.heap.Headroom;
import io.tempo.internal.settings.RecordingSettings;
import io.tempo.internal.settings.Settings;
import io.tempo.internal.trace.Recorder;
import io.tempo.internal.trace.job.JobEventLog;
import io.tempo.spi.Environment;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The identity, settings and basic tools of one node, which every part of the node is given. It refers to none of those
 * parts.
 *
 * @param job the number that tells this job's addresses from those of other jobs
 * @param indices how many node indices the job has used, as this node knows it
 * @param codec copies the program's values, within the program's limits
 * @param controlCodec copies control messages and failures, which must get through whatever those limits are
 * @param recorder null unless the job is profiled or traced
 * @param jobEvents keeps nothing, except on node 0 of a traced job
 */
public record NodeContext(
        int job,
        int index,
        AtomicInteger indices,
        Config config,
        Settings settings,
        ClassLoader classLoader,
        Scheduler scheduler,
        WirePoller poller,
        Codec codec,
        Codec controlCodec,
        Headroom headroom,
        UserLog log,
        @Nullable Recorder recorder,
        JobEventLog jobEvents) {
    private static final int CONTROL_NESTING_DEPTH = 500;

    /**
     * A chare that meets another at a stripe can lose its carrier, and its trace shows that time as computing. So even a
     * host with few cores has many. A simulation runs one chare at a time, and needs only one.
     */
    private static final int RECORDER_STRIPES = 64;

    public static NodeContext of(Environment environment, Settings settings) {
        Wire wire = environment.wire();
        Scheduler scheduler = environment.scheduler();
        ClassLoader classLoader = environment.classLoader();
        RecordingSettings recording = settings.recording();
        return new NodeContext(
                environment.jobId(),
                wire.node(),
                new AtomicInteger(wire.nodes()),
                environment.config(),
                settings,
                classLoader,
                scheduler,
                new WirePoller(wire),
                new Codec(classLoader, settings.maxMessageBytes(), settings.maxNestingDepth()),
                new Codec(classLoader, Integer.MAX_VALUE - 8, CONTROL_NESTING_DEPTH),
                new Headroom(scheduler, wire.node()),
                new UserLog(settings.sendsMessagesToSlf4j()),
                recording.isOn() ? newRecorder(scheduler, recording.eventsOn(wire.nodes())) : null,
                new JobEventLog(scheduler::nowNanos, wire.node() == 0 && recording.traceFile() != null));
    }

    private static Recorder newRecorder(Scheduler scheduler, int maxEvents) {
        return new Recorder(
                scheduler::eventNanos,
                scheduler.parallelism(),
                maxEvents,
                scheduler.isSimulated() ? 1 : RECORDER_STRIPES);
    }

    /** Returns one more than the highest index of a node so far. It rises when a node joins, and never falls. */
    public int count() {
        return indices.get();
    }

    /** Returns a bound on the number of nodes that are alive at the same time. */
    public int mostNodes() {
        return Math.max(count(), settings.membership().maxNodes());
    }

    /** Tells whether this is the job's only node, and no other can join. */
    public boolean isAlone() {
        return mostNodes() == 1;
    }

    public long stopTimeoutNanos() {
        return TimeUnit.NANOSECONDS.convert(settings.stopTimeout());
    }

    /** Returns a node index that came from the program, or throws if the job has no such node. */
    public int checkNode(int target) {
        if (target < 0 || target >= count()) {
            throw new IllegalArgumentException(
                    "There is no node " + target + " in this job, whose nodes are 0 to " + (count() - 1) + ".");
        }
        return target;
    }

    /** Returns the address behind a proxy that came from the program, or throws if the proxy is from another job. */
    public Ref resolve(TempoProxy proxy) {
        Ref ref = Ref.of(proxy);
        if (ref.id().job() != job || ref.id().kind() == Id.Kind.NODE) {
            throw new IllegalArgumentException(
                    ref + " is no chare of this job. A proxy is good only in the job that made it.");
        }
        return ref;
    }

    /**
     * Returns the time at which a timeout from now runs out. A negative timeout counts as zero, and even the longest
     * one gives a deadline before {@code NO_DEADLINE}.
     */
    public long deadlineAfter(Duration timeout) {
        long nowNanos = scheduler.nowNanos();
        return nowNanos + Math.clamp(TimeUnit.NANOSECONDS.convert(timeout), 0, Scheduler.NO_DEADLINE - 1 - nowNanos);
    }
}
