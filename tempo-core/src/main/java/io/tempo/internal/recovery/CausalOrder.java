package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.link.PeerTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;

/**
 * Keeps a rollback from delivering an effect before its cause. A chare may send a message to a stepped array because it
 * has learned, directly or through other chares, that some stepped array sent something or ended. After a rollback, the
 * chare's message must wait until the repeated steps have made that send, or reached that end, again.
 */
public final class CausalOrder {
    /*
     * This is a vector clock. A node's CausalEvents fall into numbered epochs, and an epoch closes when the clock is
     * read. The clock holds, for each node, the latest epoch that this node may have heard of. A node sends its clock
     * ahead of the next packet to a peer, if the clock has changed since the last one, and then only the entries that have. Each logged message keeps the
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

    /**
     * For each node of the latest rollback, how many of its epochs have been repeated since. The array is replaced under the lock,
     * and never changed in place.
     */
    private volatile long[] repeated = {};

    private final PeerTable<Sent> sentByPeer;

    private volatile long version;
    private volatile boolean isRepeating;

    private volatile Rollback latest = new Rollback(0, new int[0], 0);

    // The rest is guarded by this.

    /** By node: the events of closed epochs. A node that has had none has no entry. */
    private final Map<Integer, RepeatQueue> queues = new TreeMap<>();

    /** The latest event of each channel in this node's open epoch. */
    private final Map<CausalEvent.Key, CausalEvent> openEpoch = new LinkedHashMap<>();

    /** News of a rollback that this node does not know yet, since it is joining. */
    private final List<Progress> early = new ArrayList<>();

    /** For each node, the epoch up to which its events are known to be on node 0. Only a worker uses it. The array is never changed in place. */
    private long[] safe;

    /** The array is replaced and never changed in place, so that logged messages can share it. */
    private long[] clock;

    /**
     * One rollback of the job.
     *
     * @param number rises with each rollback
     * @param survivors the nodes that take part, in ascending order
     * @param nodes one more than the highest index of a node so far
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Rollback(int number, int[] survivors, int nodes) {}

    /** What a node that joins must know of the latest rollback. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Snapshot(Rollback rollback, long[] repeated) {}

    /** What was last sent to one peer. */
    private static final class Sent {
        volatile long version;
        long[] clock = {};
        long[] safe = {};
    }

    /** One node's entries in {@link #clock} and {@link #safe}. */
    private record Entry(int node, long epoch, long safe) {}

    /**
     * @param entries those that have changed since the last message to the same receiver
     * @param events those that the clock covers, without those that are safe or that the receiver was sent before
     */
    private record Clock(List<Entry> entries, List<CausalEvent> events) implements ControlMessage {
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

        this.clock = new long[nodes];
        this.safe = new long[nodes];
        this.sentByPeer = new PeerTable<>(nodes, peer -> new Sent());
        rpc.on(Clock.class, this::onClock);
        rpc.on(Repeat.class, this::onRepeat);
        rpc.on(Progress.class, this::onProgress);
    }

    /** Runs a listener, which must not block, whenever {@link #isRepeated} may have become true. */
    public void onProgress(Runnable listener) {
        progressListeners.add(listener);
    }

    private RepeatQueue queueOf(int node) {
        return queues.computeIfAbsent(node, unused -> new RepeatQueue(budget, this::runOf));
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
        queues.values().forEach(RepeatQueue::trim);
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
            openEpoch.values().forEach(queueOf(self)::add);
            openEpoch.clear();
        }
    }

    /** Sends the clock to a peer, unless the peer already has this version. */
    void beforePacket(int peer) {
        Sent sent = sentByPeer.get(peer);
        if (sent.version != version) {
            synchronized (this) {
                if (sent.version != version) {
                    closeEpoch();
                    rpc.tell(peer, clockFor(peer, sent));
                    sent.clock = clock;
                    sent.safe = safe;
                    // Set this only after sending. Otherwise another thread could skip the send, and its packet could
                    // overtake the clock.
                    sent.version = version;
                }
            }
        }
    }

    /** A clock has no entries for the nodes that have joined since it was read. */
    private static long entryOf(long[] epochs, int node) {
        return node < epochs.length ? epochs[node] : 0;
    }

    private Clock clockFor(int peer, Sent sent) {
        boolean keepsAll = self == Membership.COORDINATOR;
        List<Entry> entries = new ArrayList<>();
        List<CausalEvent> events = new ArrayList<>();
        for (int node = 0; node < clock.length; node++) {
            if (clock[node] != entryOf(sent.clock, node) || (!keepsAll && safe[node] != entryOf(sent.safe, node))) {
                entries.add(new Entry(node, clock[node], keepsAll ? clock[node] : safe[node]));
                if (!keepsAll && node != peer) {
                    events.addAll(queueOf(node).after(Math.max(safe[node], entryOf(sent.clock, node))));
                }
            }
        }
        return new Clock(entries, events);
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
            if (event.epoch() > entryOf(clock, event.node())) {
                queueOf(event.node()).add(event);
            }
        }
        // The entries are in the order of their nodes.
        int nodes = Math.max(clock.length, message.entries.isEmpty() ? 0 : message.entries.getLast().node + 1);
        long[] merged = Arrays.copyOf(clock, nodes);
        safe = Arrays.copyOf(safe, nodes);
        for (Entry entry : message.entries) {
            merged[entry.node] = Math.max(merged[entry.node], entry.epoch);
            safe[entry.node] = Math.max(safe[entry.node], entry.safe);
            if (self != Membership.COORDINATOR && entry.node != self) {
                queueOf(entry.node).forgetUpTo(safe[entry.node]);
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
            if (repeatedOf(node) < epochs[node]) {
                return false;
            }
        }
        return true;
    }

    /** Tells whether some node is still waiting for events from before the latest rollback to be repeated. */
    public boolean isCatchingUp() {
        return Arrays.stream(repeated).anyMatch(epochs -> epochs != RepeatQueue.ALL_REPEATED);
    }

    /** Tells whether this node still tracks the repeats of its own events, which no other node can take over. */
    public boolean isAwaitingRepeats() {
        return repeatedOf(self) != RepeatQueue.ALL_REPEATED;
    }

    private long repeatedOf(int node) {
        long[] known = repeated;
        return node < known.length ? known[node] : RepeatQueue.ALL_REPEATED;
    }

    public synchronized Snapshot snapshot() {
        return new Snapshot(latest, repeated);
    }

    /** On a node that joins, takes node 0's snapshot. */
    public synchronized void adopt(Snapshot snapshot) {
        latest = snapshot.rollback;
        repeated = snapshot.repeated;
        List<Progress> due = List.copyOf(early);
        early.clear();
        due.forEach(this::take);
    }

    /** Begins a rollback, while the arrays are stopped. */
    public synchronized void reset(Rollback rollback) {
        latest = rollback;
        isRepeating = false;
        repeated = LongStream.generate(() -> -1).limit(rollback.nodes).toArray();
    }

    /** Returns the node that tracks the repeats of a node's events. */
    private int keeperOf(int node) {
        return Arrays.binarySearch(latest.survivors, node) < 0 ? Membership.COORDINATOR : node;
    }

    /** Ends a rollback. Call it once the logs of all arrays are back at their checkpoints. */
    public void beginRepeating() {
        synchronized (this) {
            closeEpoch();
            for (int node = 0; node < latest.nodes; node++) {
                if (keeperOf(node) == self) {
                    queueOf(node).beginRepeating();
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
        if (repeatedOf(host) != RepeatQueue.ALL_REPEATED) {
            CausalEvent.Key channel = new CausalEvent.Key(output.array(), output.channel());
            rpc.tell(keeperOf(host), new Repeat(host, channel, output.origin().step()));
        }
    }

    private void onRepeat(Repeat repeat) {
        synchronized (this) {
            queueOf(repeat.node).countRepeat(repeat.channel, repeat.step);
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
        for (int node = 0; isRepeating && node < latest.nodes; node++) {
            if (keeperOf(node) == self) {
                long epochs = queueOf(node).repeatedEpochs();
                hasMore |= epochs != RepeatQueue.ALL_REPEATED;
                if (epochs > repeatedOf(node)) {
                    news.add(new Progress(latest.number, node, epochs));
                }
            }
        }
        isRepeating = hasMore;
        return news;
    }

    private void onProgress(Progress progress) {
        take(progress);
        progressListeners.forEach(Runnable::run);
    }

    private synchronized void take(Progress progress) {
        if (progress.rollback > latest.number) {
            early.add(progress);
        } else if (progress.rollback == latest.number && progress.epochs > repeated[progress.node]) {
            long[] more = repeated.clone();
            more[progress.node] = progress.epochs;
            repeated = more;
        }
    }
}
