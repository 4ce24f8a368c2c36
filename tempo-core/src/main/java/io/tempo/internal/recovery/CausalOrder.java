package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Keeps a rollback from delivering an effect before its cause. A chare may send a message to a stepped array because it
 * has learned, directly or through other chares, that some stepped array sent something or ended. After a rollback, the
 * chare's message must wait until the repeated steps have made that send, or reached that end, again.
 */
public final class CausalOrder {
    /*
     * This is a vector clock. A node's CausalEvents fall into numbered epochs, and an epoch closes when the clock is
     * read. The clock holds, for each node, the latest epoch that this node may have heard of. A node sends its clock
     * ahead of the next packet to a peer, if the clock has changed since the last one. Each logged message keeps the
     * clock of its sending. After a rollback, each node's keeper announces how many of that node's epochs have been
     * repeated, and a message passes once those counts have reached its clock.
     *
     * A live node is its own keeper, and node 0 is that of a lost one. So a worker's events travel with the clock until
     * they are known to be on node 0. The invariant: each event that a node's clock covers is on that node or on node
     * 0, unless no rollback can undo it. Every survivor answers node 0 when a rollback stops the arrays, and its clock
     * goes ahead of the answer. Then node 0 has all events that a message can wait for, however many nodes are lost.
     *
     * Waiting cannot deadlock. Every event that a message waits for happened before the message in the first run, so
     * none of those events depends on the message.
     *
     * Lock order: an InputLog, then this, then a link. The progress listeners run with none of them held.
     */

    private final int self;
    private final Rpc rpc;
    private final LogBudget budget;
    private final Map<Id, ArrayRun> runs = new ConcurrentHashMap<>();
    private final List<Runnable> progressListeners = new CopyOnWriteArrayList<>();

    /** For each node, how many of its epochs have been repeated since the latest rollback. */
    private final AtomicLongArray repeated;

    /** For each peer, the {@link #version} of the clock that was last sent to it. */
    private final AtomicLongArray versionSent;

    private volatile long version;
    private volatile boolean isRepeating;

    /** The nodes that were alive at the latest rollback. Their number tells one rollback from another. */
    private volatile int[] liveNodes;

    // The rest is guarded by this.

    /** By node: the events of closed epochs. */
    private final List<RepeatQueue> queues;

    /** The latest event of each channel in this node's open epoch. */
    private final Map<CausalEvent.Key, CausalEvent> openEpoch = new LinkedHashMap<>();

    /** For each peer, the clock that was last sent to it. */
    private final long[][] clockSent;

    /** For each node, the epoch up to which its events are known to be on node 0. Only a worker uses it. */
    private final long[] safe;

    /** The array is replaced and never changed in place, so that logged messages can share it. */
    private long[] clock;

    /** @param events those that {@code epochs} covers, without those that are safe or that the receiver was sent before */
    @SuppressWarnings("ArrayRecordComponent")
    private record Clock(long[] epochs, long[] safe, List<CausalEvent> events) implements ControlMessage {
        @Override
        public boolean isObservation() {
            return true;
        }
    }

    /** Tells a node's keeper that an array has sent to that node after a rollback. */
    private record Repeat(int node, CausalEvent.Key channel, long step) implements ControlMessage {}

    private record Progress(int rollback, int node, long epochs) implements ControlMessage {}

    CausalOrder(int self, int nodes, Rpc rpc, LogBudget budget) {
        this.self = self;
        this.rpc = rpc;
        this.budget = budget;
        this.liveNodes = IntStream.range(0, nodes).toArray();
        this.queues = Stream.generate(() -> new RepeatQueue(budget, this::runOf))
                .limit(nodes)
                .toList();
        this.clock = new long[nodes];
        this.safe = new long[nodes];
        this.clockSent = new long[nodes][];
        Arrays.fill(clockSent, clock);
        this.versionSent = new AtomicLongArray(nodes);
        this.repeated = new AtomicLongArray(
                LongStream.generate(() -> RepeatQueue.ALL_REPEATED).limit(nodes).toArray());
        rpc.on(Clock.class, this::onClock);
        rpc.on(Repeat.class, this::onRepeat);
        rpc.on(Progress.class, this::onProgress);
    }

    /** Runs a listener, which must not block, whenever {@link #isRepeated} may have become true. */
    public void onProgress(Runnable listener) {
        progressListeners.add(listener);
    }

    ArrayRun runOf(Id array) {
        return runs.computeIfAbsent(array, unused -> new ArrayRun());
    }

    /** Notes a new output to this node, before its receiver can see it. {@code count} is as in {@link CausalEvent}. */
    synchronized void noteOutput(Output output, long count) {
        note(output.array(), output.channel(), output.origin().step(), count);
    }

    /** Notes the end of an array, before any chare on this node can see it. */
    synchronized void noteEnd(Id array) {
        note(array, 0, CausalEvent.STEP_OF_END, 0);
    }

    private void note(Id array, long channel, long step, long count) {
        if (openEpoch.isEmpty()) {
            countChange();
        }
        CausalEvent event = new CausalEvent(self, clock[self] + 1, array, channel, step, count);
        // Timers need not fire in the order in which they were set.
        openEpoch.merge(event.key(), event, (old, next) -> old.position().isBefore(next.position()) ? next : old);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The caller holds the lock.
    private void countChange() {
        version++;
    }

    /** Forgets an array's outputs before a step, or with {@link Long#MAX_VALUE} all of its events. */
    synchronized void forget(Id array, long beforeStep) {
        runOf(array).oldestStep = beforeStep;
        closeEpoch();
        queues.forEach(RepeatQueue::trim);
    }

    /** Returns the clock, which covers every event that a chare on this node can know of by now. Do not change it. */
    public synchronized long[] now() {
        closeEpoch();
        return clock;
    }

    private void closeEpoch() {
        if (!openEpoch.isEmpty()) {
            clock = clock.clone();
            clock[self]++;
            openEpoch.values().forEach(queues.get(self)::add);
            openEpoch.clear();
        }
    }

    /** Sends the clock to a peer, unless the peer already has this version. */
    void beforePacket(int peer) {
        if (versionSent.get(peer) != version) {
            synchronized (this) {
                if (versionSent.get(peer) != version) {
                    closeEpoch();
                    rpc.tell(peer, clockFor(peer));
                    clockSent[peer] = clock;
                    // Set this only after sending. Otherwise another thread could skip the send, and its packet could
                    // overtake the clock.
                    versionSent.set(peer, version);
                }
            }
        }
    }

    private Clock clockFor(int peer) {
        List<CausalEvent> events = new ArrayList<>();
        if (self == Membership.COORDINATOR) {
            return new Clock(clock, clock, events);
        }
        for (int node = 0; node < clock.length; node++) {
            if (node != peer) {
                events.addAll(queues.get(node).after(Math.max(safe[node], clockSent[peer][node])));
            }
        }
        return new Clock(clock, safe, events);
    }

    private void onClock(Clock message) {
        merge(message);
        // Node 0 keeps the events of all workers, so its logs can grow while no message passes through them.
        if (!message.events.isEmpty() && budget.takeCheckpointRequest()) {
            rpc.tellCoordinator(
                    new ArrayEvent.LogsGrown(message.events.getLast().array()));
        }
    }

    private synchronized void merge(Clock message) {
        for (CausalEvent event : message.events) {
            if (event.epoch() > clock[event.node()]) {
                queues.get(event.node()).add(event);
            }
        }
        long[] merged = new long[clock.length];
        for (int node = 0; node < clock.length; node++) {
            merged[node] = Math.max(clock[node], message.epochs[node]);
            safe[node] = Math.max(safe[node], message.safe[node]);
            if (self != Membership.COORDINATOR && node != self) {
                queues.get(node).forgetUpTo(safe[node]);
            }
        }
        if (!Arrays.equals(merged, clock)) {
            clock = merged;
            countChange();
        }
    }

    /** Tells whether every event that a clock from {@link #now} covers has happened in the arrays' current runs. */
    public boolean isRepeated(long[] epochs) {
        for (int node = 0; node < epochs.length; node++) {
            if (repeated.get(node) < epochs[node]) {
                return false;
            }
        }
        return true;
    }

    /** Tells whether some node is still waiting for events from before the latest rollback to be repeated. */
    public boolean isCatchingUp() {
        return IntStream.range(0, repeated.length()).anyMatch(node -> repeated.get(node) != RepeatQueue.ALL_REPEATED);
    }

    /** Begins a rollback, while the arrays are stopped. */
    public synchronized void reset(int[] survivors) {
        liveNodes = survivors;
        isRepeating = false;
        for (int node = 0; node < repeated.length(); node++) {
            repeated.set(node, -1);
        }
    }

    /** Returns the node that tracks the repeats of a node's events. */
    private int keeperOf(int node) {
        return Arrays.binarySearch(liveNodes, node) < 0 ? Membership.COORDINATOR : node;
    }

    /** Ends a rollback. Call it once the logs of all arrays are back at their checkpoints. */
    public void beginRepeating() {
        synchronized (this) {
            closeEpoch();
            for (int node = 0; node < clock.length; node++) {
                if (keeperOf(node) == self) {
                    queues.get(node).beginRepeating();
                }
            }
            isRepeating = true;
        }
        advance();
    }

    /**
     * Notes that a chare on this node has sent an output to {@code host}, which may be lost, or has set a timer that
     * will. The caller must not hold an input log's lock.
     */
    public void noteSent(int host, Output output) {
        if (repeated.get(host) != RepeatQueue.ALL_REPEATED) {
            CausalEvent.Key channel = new CausalEvent.Key(output.array(), output.channel());
            rpc.tell(keeperOf(host), new Repeat(host, channel, output.origin().step()));
        }
    }

    private void onRepeat(Repeat repeat) {
        synchronized (this) {
            queues.get(repeat.node).countRepeat(repeat.channel, repeat.step);
        }
        advance();
    }

    /**
     * Tells all nodes if more epochs have been repeated, of the nodes whose keeper this is. The caller must not hold an
     * input log's lock.
     */
    void advance() {
        if (isRepeating) {
            findProgress().forEach(rpc::tellAll);
        }
    }

    private synchronized List<Progress> findProgress() {
        List<Progress> news = new ArrayList<>();
        boolean hasMore = false;
        for (int node = 0; isRepeating && node < clock.length; node++) {
            if (keeperOf(node) == self) {
                long epochs = queues.get(node).repeatedEpochs();
                hasMore |= epochs != RepeatQueue.ALL_REPEATED;
                if (epochs > repeated.get(node)) {
                    news.add(new Progress(liveNodes.length, node, epochs));
                }
            }
        }
        isRepeating = hasMore;
        return news;
    }

    private void onProgress(Progress progress) {
        synchronized (this) {
            if (progress.rollback == liveNodes.length) {
                repeated.accumulateAndGet(progress.node, progress.epochs, Math::max);
            }
        }
        progressListeners.forEach(Runnable::run);
    }
}
