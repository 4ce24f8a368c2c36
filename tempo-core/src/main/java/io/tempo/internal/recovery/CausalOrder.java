package io.tempo.internal.recovery;

import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Keeps a rollback from delivering an effect before its cause. A chare may send a message to a stepped array because it
 * has learned, directly or through other chares, that some stepped array sent something or ended. After a rollback, the
 * chare's message must wait until the repeated steps have made that send, or reached that end, again.
 */
public final class CausalOrder {
    /*
     * This is a vector clock with one entry for each node: the latest epoch of that node's RepeatQueue that this node
     * may have heard of. A node sends its clock ahead of the next packet to a peer, if the clock has changed since the
     * last one. Each logged message keeps the clock of its sending. After a rollback, each node announces how many of
     * its epochs have been repeated, and a message passes once those counts have reached its clock.
     *
     * Waiting cannot deadlock. Every event that a message waits for happened before the message in the first run, so
     * none of those events depends on the message.
     *
     * Lock order: an InputLog, then this, then a link. The progress listeners run with none of them held.
     */

    private final int self;
    private final Rpc rpc;
    private final List<Runnable> progressListeners = new CopyOnWriteArrayList<>();

    /** For each node, how many of its epochs have been repeated since the latest rollback. */
    private final AtomicLongArray repeated;

    /** For each peer, the {@link #version} of the clock that was last sent to it. */
    private final AtomicLongArray versionSent;

    private volatile long version;
    private volatile boolean isRepeating;

    // Guarded by this.
    private final RepeatQueue queue;

    /** The array is replaced and never changed in place, so that logged messages can share it. */
    private long[] clock;

    /** The number of live nodes at the latest rollback, which tells one rollback from another. */
    private int rollback;

    @SuppressWarnings("ArrayRecordComponent")
    private record Clock(long[] epochs) implements ControlMessage {
        @Override
        public boolean isObservation() {
            return true;
        }
    }

    private record Progress(int rollback, int node, long epochs) implements ControlMessage {}

    CausalOrder(int self, int nodes, Rpc rpc, LogBudget budget) {
        this.self = self;
        this.rpc = rpc;
        this.queue = new RepeatQueue(budget);
        this.clock = new long[nodes];
        this.versionSent = new AtomicLongArray(nodes);
        this.repeated = new AtomicLongArray(
                LongStream.generate(() -> RepeatQueue.ALL_REPEATED).limit(nodes).toArray());
        rpc.on(Clock.class, message -> merge(message.epochs));
        rpc.on(Progress.class, this::onProgress);
    }

    /** Runs a listener, which must not block, whenever {@link #isRepeated} may have become true. */
    public void onProgress(Runnable listener) {
        progressListeners.add(listener);
    }

    /** Notes a new send to this node, before its receiver can see it. */
    synchronized void noteSend(RepeatQueue.ArrayRun run, Channel channel) {
        boolean wasOpen = queue.isEpochOpen();
        queue.addSend(run, channel);
        if (!wasOpen) {
            countChange();
        }
    }

    /** Notes the end of an array, before any chare on this node can see it. */
    synchronized void noteEnd(RepeatQueue.ArrayRun run) {
        queue.addEnd(run);
        countChange();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The caller holds the lock.
    private void countChange() {
        version++;
    }

    synchronized void forget(RepeatQueue.ArrayRun run, long beforeStep) {
        queue.forget(run, beforeStep);
    }

    /** Returns the clock, which covers every event that a chare on this node can know of by now. Do not change it. */
    public synchronized long[] now() {
        if (queue.isEpochOpen()) {
            clock = clock.clone();
            clock[self] = queue.closeEpoch();
        }
        return clock;
    }

    /** Sends the clock to a peer, unless the peer already has this version. */
    void beforePacket(int peer) {
        if (versionSent.get(peer) != version) {
            synchronized (this) {
                if (versionSent.get(peer) != version) {
                    rpc.tell(peer, new Clock(now()));
                    // Set this only after sending. Otherwise another thread could skip the send, and its packet could
                    // overtake the clock.
                    versionSent.set(peer, version);
                }
            }
        }
    }

    private synchronized void merge(long[] peerClock) {
        long[] merged = clock.clone();
        Arrays.setAll(merged, node -> Math.max(clock[node], peerClock[node]));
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

    /** Begins a rollback, while the arrays are stopped. From now on no message waits for the events of a lost node. */
    public synchronized void reset(int[] liveNodes) {
        rollback = liveNodes.length;
        isRepeating = false;
        for (int node = 0; node < repeated.length(); node++) {
            repeated.set(node, Arrays.binarySearch(liveNodes, node) < 0 ? RepeatQueue.ALL_REPEATED : -1);
        }
    }

    /** Ends a rollback. Call it once the logs of all arrays are back at their checkpoints. */
    public void beginRepeating() {
        synchronized (this) {
            queue.beginRepeating();
            isRepeating = true;
        }
        advance();
    }

    /**
     * Tells all nodes if more of this node's epochs have been repeated. The caller must not hold an input log's lock.
     */
    void advance() {
        if (!isRepeating) {
            return;
        }
        Progress progress;
        synchronized (this) {
            long epochs = queue.repeatedEpochs();
            if (!isRepeating || epochs <= repeated.get(self)) {
                return;
            }
            isRepeating = epochs != RepeatQueue.ALL_REPEATED;
            progress = new Progress(rollback, self, epochs);
        }
        rpc.tellAll(progress);
    }

    private void onProgress(Progress progress) {
        synchronized (this) {
            if (progress.rollback == rollback) {
                repeated.accumulateAndGet(progress.node, progress.epochs, Math::max);
            }
        }
        progressListeners.forEach(Runnable::run);
    }
}
