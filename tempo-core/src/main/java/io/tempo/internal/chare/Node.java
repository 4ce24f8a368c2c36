package io.tempo.internal.chare;

import com.typesafe.config.Config;
import io.tempo.Tempo;
import io.tempo.TempoProxy;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.settings.Settings;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Environment;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wire;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One JVM's share of a job. It ties the parts together, and they reach each other through it. */
public final class Node {
    final int job;
    final int index;
    final int count;
    final Config config;
    final ClassLoader classLoader;
    final Scheduler scheduler;
    final Codec codec;
    final AlgorithmTable algorithms;
    final Duration stopTimeout;
    final long stopTimeoutNanos;

    /** Fires when the job is closed or a node is lost, either of which ends every wait. */
    final Signal<Boolean> aborted = new Signal<>();

    /** Null unless the job is profiled or traced. */
    final @Nullable Recorder recorder;

    final Peers peers;
    final Directory directory = new Directory(this);
    final DirectRouter post;
    final Router router;
    final FlowControl pressure;
    final UnreadMail unreadMail = new UnreadMail();
    final DeadlockDetector sentry = new DeadlockDetector(this);
    final CycleDetector cycles = new CycleDetector(this);
    final Pinning pinning = new Pinning(directory);
    final ScheduledSends scheduledSends = new ScheduledSends();
    final Replies replies = new Replies(this);
    final NameRegistry names = new NameRegistry();
    final Timer.Counts timers = new Timer.Counts();
    final LoadProbe scout = new LoadProbe(this);
    final Metrics meter = new Metrics(this);
    final Spawner spawner = new Spawner(this);
    final Results results = new Results(this);
    final DeathWatch ends = new DeathWatch(this);
    final FailureRegistry failures = new FailureRegistry(this);
    final Losses losses = new Losses(this);
    final Stepping stepping;
    final TerminationDetector census;
    final Shutdown shutdown = new Shutdown(this);

    final int maxArraySize;
    final boolean detectsDeadlock;

    private final Wire wire;
    private volatile @Nullable LocalChare main;
    private volatile @Nullable Management management;

    private Node(Environment environment, Settings settings) {
        wire = environment.wire();
        job = environment.jobId();
        index = wire.node();
        count = wire.nodes();
        config = environment.config();
        classLoader = environment.classLoader();
        scheduler = environment.scheduler();
        codec = new Codec(classLoader, settings.maxMessageBytes(), settings.maxNestingDepth());
        algorithms = new AlgorithmTable(config);
        stopTimeout = settings.stopTimeout();
        stopTimeoutNanos = TimeUnit.NANOSECONDS.convert(stopTimeout);
        maxArraySize = settings.maxArraySize();
        detectsDeadlock = settings.detectsDeadlock();
        recorder = settings.recording().isOn()
                ? new Recorder(scheduler::nowNanos, settings.recording().eventsOn(count))
                : null;
        census = new TerminationDetector(this, count);
        stepping = new Stepping(this, settings);
        pressure = new FlowControl(this, settings);
        post = new DirectRouter(this, count);
        router = new StepRouter(this, post, stepping);
        peers = new Peers(this, environment);
    }

    /** Starts node 0, and returns its main chare. */
    public static Tempo startMain(Environment environment, Settings settings) {
        Node node = new Node(environment, settings);
        LocalChare main = node.spawner.host(Id.Kind.MAIN);
        node.main = main;
        node.open(settings);
        if (node.recorder != null) {
            node.shutdown.beforeFarewell(TraceCollector.open(node, node.recorder, settings.recording()));
            node.recorder.began(main.ref);
        }
        if (settings.detectsDeadlock()) {
            node.sentry.watchOver(main);
        }
        return new MainContext(main);
    }

    /** Returns the main chare on node 0, and null on the others. */
    @Nullable
    LocalChare main() {
        return main;
    }

    /** Spins on a strand, and meanwhile takes in what the wire has, which saves a thread hop. */
    boolean spinUntil(Strand strand, BooleanSupplier ready) {
        if (!wire.canPoll()) {
            return strand.spinUntil(ready);
        }
        boolean isReady = strand.spinUntil(ready, wire::poll);
        if (!isReady) {
            wire.stopPolling();
        }
        return isReady;
    }

    /** Runs any other node until the job is over, and tells whether node 0 closed it. */
    public static boolean serve(Environment environment, Settings settings) {
        Node node = new Node(environment, settings);
        node.open(settings);
        return node.shutdown.serve();
    }

    private void open(Settings settings) {
        NodeRegistry.add(this);
        management = settings.usesJmx() && !scheduler.isSimulated() ? new Management(this) : null;
        peers.start();
        if (settings.detectsDeadlock()) {
            cycles.start();
        }
    }

    int checkNode(int target) {
        if (target < 0 || target >= count) {
            throw new IllegalArgumentException(
                    "There is no node " + target + " in this job, whose nodes are 0 to " + (count - 1) + ".");
        }
        return target;
    }

    /** Returns the address behind a proxy that the program gave. */
    Ref resolve(TempoProxy proxy) {
        Ref ref = Ref.of(proxy);
        if (ref.id().job() != job || ref.id().kind() == Id.Kind.NODE) {
            throw new IllegalArgumentException(
                    ref + " is no chare of this job. A proxy is good only in the job that made it.");
        }
        return ref;
    }

    /** A negative timeout counts as zero. The longest one is still a timeout, and never passes for none. */
    long deadlineAfter(Duration timeout) {
        long nowNanos = scheduler.nowNanos();
        return nowNanos + Math.clamp(TimeUnit.NANOSECONDS.convert(timeout), 0, Scheduler.NO_DEADLINE - 1 - nowNanos);
    }

    void release() {
        NodeRegistry.remove(this);
        try (scheduler;
                wire;
                Management shown = management) {
            peers.close();
            stepping.release();
        }
    }
}
