package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareFailedException;
import io.tempo.DeadlockException;
import io.tempo.PeerFailedException;
import io.tempo.Tempo;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.heap.GuardedThreads;
import io.tempo.internal.link.Oversized;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Sees to it that no failure goes unnoticed. Node 0 keeps those that nobody has been told of, to throw at the end. */
final class FailureRegistry {
    private static final int MAX_SUPPRESSED = 8;

    private final Node node;
    private final AtomicInteger warnings = new AtomicInteger();
    private final Set<Id> told = ConcurrentHashMap.newKeySet();

    /** Guarded by this. */
    private final Map<Id, Failure> untold = new LinkedHashMap<>();

    private volatile @Nullable Failure lostNode;

    // Made at the start, since there may be no room for them when they are needed.
    private volatile @Nullable Failure fullHeap;
    private volatile byte[] fullHeapLine = {};

    FailureRegistry(Node node) {
        this.node = node;
    }

    void start() {
        String summary = node.peers.headroom.describe();
        fullHeap = Failure.ofFullHeap(node, summary);
        fullHeapLine = ("error: " + summary + System.lineSeparator()).getBytes(StandardCharsets.UTF_8);
        if (node.scheduler instanceof GuardedThreads threads) {
            threads.guard(node.peers.headroom, this::onHeapFull);
        }
    }

    /** Tells node 0, and the other nodes of the collection if there is one. */
    void announce(Failure failure, @Nullable CollectionRef collection) {
        if (lostNode != null) {
            // The loss is the failure to report, and every chare hears of it by itself.
            return;
        }
        node.peers.tell(0, new Failed(failure));
        if (collection != null) {
            node.peers.tellOthers(collection.rankMap().nodes(), new SiblingFailed(failure));
        }
    }

    private record Failed(Failure failure) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.failures.keep(failure);
        }
    }

    private record SiblingFailed(Failure failure) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.directory.ifLive(failure.culprit.id(), set -> set.fail(failure));
        }
    }

    private synchronized void keep(Failure failure) {
        Id id = failure.culprit.id();
        if (!told.contains(id)) {
            if (!untold.containsKey(id) && id.kind() != Id.Kind.NODE) {
                node.scheduler.after(node.stopTimeoutNanos, () -> warnIfUntold(id));
            }
            untold.merge(id, failure, Failure::first);
        }
    }

    /** The job may never come to the end at which the failure would be thrown. */
    private void warnIfUntold(Id id) {
        Failure failure;
        synchronized (this) {
            failure = untold.get(id);
        }
        if (failure != null && !node.shutdown.hasBegun() && warnings.incrementAndGet() <= MAX_SUPPRESSED) {
            try {
                LoggerFactory.getLogger(Tempo.class).warn("Nobody has been told yet that {}", failure.summary);
            } catch (OutOfMemoryError e) {
                // A lost warning is no reason to fail the job.
            }
        }
    }

    synchronized @Nullable Failure firstUntold() {
        return untold.values().stream().findFirst().orElse(null);
    }

    /** Notes that the program has been told of a failure, so that nothing throws it again at the end. */
    void markTold(Failure failure) {
        // Several chares of one node may say so, and each must be sure that node 0 hears it before that chare ends.
        node.peers.tell(0, new Told(failure.culprit.id()));
    }

    private record Told(Id id) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.failures.forget(id);
        }
    }

    private synchronized void forget(Id id) {
        told.add(id);
        untold.remove(id);
    }

    /** Forgets the failures in the steps that a stepped array takes again. */
    synchronized void forgive(Id array) {
        told.remove(array);
        untold.values().removeIf(failure -> array.equals(failure.owner));
    }

    /** Throws, for a {@code join} or an {@code await}, if the outcome is a failure. */
    void throwIfFailed(Outcome outcome) {
        checkNoNodeLost(true);
        Failure failure = outcome.failure();
        if (failure != null) {
            markTold(failure);
            throw exceptionFor(failure);
        }
    }

    /** Other chares may still be filling the heap, and the JVM's bare error would hide the failure. */
    private ChareFailedException exceptionFor(Failure failure) {
        for (int attempt = 1; ; attempt++) {
            try {
                return failure.toException(node);
            } catch (OutOfMemoryError e) {
                if (!node.peers.headroom.awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    /** Explains a wait for a chare that has ended. {@code waiting} begins the sentence. */
    PeerFailedException peerEnded(String waiting, ChareRef peer, Outcome outcome) {
        Failure failure = outcome.failure();
        if (failure == null) {
            return new PeerFailedException(waiting + ", but " + peer.describe() + " has ended.", peer, null);
        }
        markTold(failure);
        return new PeerFailedException(waiting + ", but " + failure.summary, peer, failure.cause(node));
    }

    /** On node 0, throws the first failure that nobody has been told of, with a few of the others suppressed. */
    void throwUntold() {
        throwUntold(null);
    }

    /** As above, where the failure may have led to a deadlock. */
    void throwUntold(@Nullable DeadlockException consequence) {
        List<Failure> all;
        synchronized (this) {
            all = List.copyOf(untold.values());
            told.addAll(untold.keySet());
            untold.clear();
        }
        if (!all.isEmpty()) {
            ChareFailedException first = all.getFirst().toException(node);
            all.stream().skip(1).limit(MAX_SUPPRESSED).forEach(other -> first.addSuppressed(other.toException(node)));
            if (consequence != null) {
                first.addSuppressed(new DeadlockException(requireNonNull(consequence.getMessage())));
            }
            throw first;
        }
    }

    /** A lost node takes chares and messages with it that nobody can account for, so it fails every wait in the job. */
    void onNodeLost(int lost, String reason) {
        if (lostNode != null || node.shutdown.hasStoppedChares()) {
            return;
        }
        Failure failure = Failure.ofLostNode(node, lost, reason);
        if (lost == 0) {
            // The other workers may still reach node 0, and the job may go on without this one.
            node.peers.tell(0, new Leaving(node.index, reason));
        } else {
            node.peers.tellOthers(node.peers.allNodes(), new NodeLost(failure));
        }
        abort(failure);
    }

    /** A worker has given node 0 up. If node 0 hears that, it is the worker that is gone. */
    private record Leaving(int worker, String reason) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.peers.lose(worker, "it has left the job, since it took node 0 for lost (" + reason + ")");
        }
    }

    /** Fails the job, because a lack of heap has left work of the runtime undone that no chare can be told of. */
    void onHeapFull() {
        failJob(requireNonNull(fullHeap));
    }

    /** Fails the job, because a message that no receive can report was dropped. */
    void onMessageDropped(Oversized message) {
        failJob(Failure.ofFullHeap(node, message.describe()));
    }

    private void failJob(Failure failure) {
        if (lostNode != null || node.shutdown.hasStoppedChares()) {
            return;
        }
        node.peers.headroom.release();
        for (int attempt = 1; attempt == 1 || node.peers.headroom.awaitRoom(attempt - 1); attempt++) {
            try {
                node.peers.tellOthers(node.peers.allNodes(), new NodeLost(failure));
                abort(failure);
                wakeAll();
                return;
            } catch (OutOfMemoryError e) {
                // Each of these steps may be taken twice.
            }
        }
        // Nothing below needs heap. The other nodes will find this one silent.
        lostNode = failure;
        System.err.write(fullHeapLine, 0, fullHeapLine.length);
        LocalChare main = node.main();
        if (main != null) {
            main.strand().wake();
        }
    }

    private record NodeLost(Failure failure) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.failures.abort(failure);
        }
    }

    private void abort(Failure failure) {
        synchronized (this) {
            if (lostNode != null) {
                return;
            }
            keep(failure);
            lostNode = failure;
        }
        wakeAll();
    }

    private void wakeAll() {
        node.directory.forEach(ChareSet::wakeAll);
        node.aborted.fire(true);
    }

    /**
     * Throws if a node is lost, or if the caller is a chare and this node's heap is full. {@code tellsHost} says that the
     * host program sees the exception, and so need not get it again from close.
     */
    void checkNoNodeLost(boolean tellsHost) {
        Failure lost = lostNode;
        if (lost != null) {
            if (tellsHost) {
                forget(lost.culprit.id());
            }
            throw lost.toPeerException(node);
        }
        // The host's threads are spared, since it is they who must hear of the failure.
        if (node.peers.headroom.isInDoubt() && node.scheduler.currentTask() instanceof LocalChare caller) {
            node.peers.headroom.check(() -> caller.set.failure() != null || caller.isStopped());
        }
    }

    boolean isNodeLost() {
        return lostNode != null;
    }
}
