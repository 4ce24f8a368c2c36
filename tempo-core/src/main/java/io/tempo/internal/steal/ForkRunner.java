package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.scheduler.CoreWaits;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.trace.Channels;
import io.tempo.internal.trace.Recorder;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Turns a fork into a chare on this node, and the end of that chare into what the fork's {@code Pending} gives. */
final class ForkRunner {
    private final NodeContext node;
    private final StealServices services;
    private final Bodies bodies;
    private final BiConsumer<Fork, ForkEnd> onEnd;

    /** The fork that the calling thread runs, if it runs one. */
    @SuppressWarnings("ThreadLocalUsage") // A thread's fork belongs to one job.
    private final ThreadLocal<Fork.@Nullable Lineage> current = new ThreadLocal<>();

    /**
     * It is empty unless the job is profiled or traced, and {@link WorkStealing}'s lock guards it. The keys are weak, since
     * a fork that is stolen or cancelled never begins here.
     */
    private final Map<Fork, Long> queuedAtNanos = new WeakHashMap<>();

    ForkRunner(StealServices services, Bodies bodies, BiConsumer<Fork, ForkEnd> onEnd) {
        this.node = services.node();
        this.services = services;
        this.bodies = bodies;
        this.onEnd = onEnd;
    }

    /** Returns the depth of a fork that the calling thread makes. */
    int nextDepth() {
        Fork.Lineage parent = current.get();
        return parent == null ? 0 : parent.depth() + 1;
    }

    /** Notes that a fork begins to wait for a core of this node. */
    void onQueued(Fork fork) {
        if (node.recorder() != null) {
            queuedAtNanos.put(fork, node.recorder().now());
        }
    }

    private void recordQueueTime(Recorder recorder, Run run) {
        long sinceNanos = requireNonNull(queuedAtNanos.remove(run.fork));
        long nowNanos = recorder.now();
        if (nowNanos - sinceNanos >= CoreWaits.SHORTEST_NANOS) {
            recorder.waitedForCore(run.chare, sinceNanos, nowNanos);
        }
    }

    /** Makes the fork's chare, which stops, checkpoints and rollbacks can find from now on. */
    Run register(Fork fork) {
        ChareSet set = services.spawner().registerHere(fork.lineage.owner(), fork.lineage.note());
        Run run = new Run(fork, set);
        fork.markBegun(run.chare);
        fork.markRunning(set);
        if (node.recorder() != null) {
            recordQueueTime(node.recorder(), run);
        }
        return run;
    }

    /** The chare of one fork. */
    @SuppressWarnings("serial") // It never leaves this node.
    final class Run implements Body<Chare> {
        final Fork fork;
        final ChareRef chare;
        private final ChareSet set;
        private final Bodies.Snapshot body;
        private @Nullable ForkEnd result;

        private Run(Fork fork, ChareSet set) {
            this.fork = fork;
            this.set = set;
            this.chare = requireNonNull(set.chareInSlot(0)).ref;
            this.body = fork.body();
        }

        void start() {
            Signal<Outcome> ending = fork.source == null
                    ? services.deathWatch().ending(chare)
                    : services.deathWatch().endingForOthers(new LocalMembers(set.id, new int[] {0}));
            ending.subscribe(outcome -> onEnd.accept(fork, endOf(outcome)));
            services.launcher().start(set, unused -> this);
        }

        @Override
        public void run(Chare self) throws Exception {
            Fork.Lineage lineage = fork.lineage;
            current.set(lineage);
            Recorder recorder = node.recorder();
            if (recorder != null) {
                long channel = Channels.ofFork(lineage.home(), lineage.number());
                recorder.receivedOn(channel, null, chare, Recorder.START, null, recorder.now());
            }
            Object value = bodies.open(body).run(self);
            result = fork.source == null
                    ? new ForkEnd.Packed(node.codec().pack(value))
                    : new ForkEnd.Encoded(node.codec().encode(value));
            if (recorder != null) {
                recorder.sentOn(Channels.ofForkResult(lineage.home(), lineage.number()), chare, Recorder.REPLY, 0);
            }
        }

        private ForkEnd endOf(Outcome outcome) {
            Failure failure = outcome.failure();
            if (failure != null) {
                return new ForkEnd.Failed(failure);
            }
            // The body of an evicted fork may have caught the interrupt, and returned only a part of its result.
            return fork.isEvicted ? new ForkEnd.CutShort(chare) : result != null ? result : new ForkEnd.Stopped(chare);
        }
    }

    /** Returns the end of a stolen fork of which no report will come, because its thief is lost or the job is over. */
    ForkEnd endWithoutReport(Fork fork) {
        ChareRef chare = services.spawner().newAddressOn(fork.thief());
        if (fork.lineage.retries() > 0) {
            return new ForkEnd.CutShort(chare);
        }
        Failure failure = services.lostNodes().outcomeOf(chare).failure();
        if (failure == null) {
            return new ForkEnd.Stopped(chare);
        }
        services.listener().onLost(fork.lineage.owner(), failure);
        return new ForkEnd.Failed(failure);
    }

    /** Returns a copy of the result, or throws what {@code await} throws. */
    @Nullable
    Object resultOf(ForkEnd end) {
        services.chares().failures().throwIfFailed(Outcome.of(end.failure(), true));
        return switch (end) {
            case ForkEnd.Packed packed -> node.codec().unpack(packed.result());
            case ForkEnd.Encoded encoded -> node.codec().decode(encoded.result());
            case ForkEnd.Dropped dropped -> throw dropped.result().toException();
            case ForkEnd.Stopped stopped -> throw Results.noResult(stopped.chare());
            case ForkEnd.CutShort cutShort -> throw Results.noResult(cutShort.chare());
            case ForkEnd.Cancelled cancelled -> throw PendingResult.cancelled();
            case ForkEnd.Failed failed -> throw failed.failure().toException(node);
        };
    }
}
