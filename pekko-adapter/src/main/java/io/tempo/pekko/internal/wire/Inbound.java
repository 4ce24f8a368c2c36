package io.tempo.pekko.internal.wire;

import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes a wire's frames and lost nodes to the runtime's listener. It buffers them until the listener is set, and
 * reports each lost node once.
 *
 * <p>A node is <i>leaving</i> once its own wire has failed, or once it is a worker that has lost node 0. From then on
 * its wire sends nothing. Otherwise its runtime would announce the other nodes as lost, although they may be healthy.
 */
public final class Inbound implements Wire.Listener {
    private static final int MAX_ATTEMPTS = 100;
    private static final long RETRY_NANOS = 50_000_000;

    /**
     * Completes with a sentence about the first lost node. If that happens while nodes are joining, the job fails to
     * start.
     */
    public final CompletableFuture<String> firstLoss = new CompletableFuture<>();

    /** Loads the class early, since the heap may have no room for that when it is needed. */
    private final Fault fullHeap = Fault.FULL_HEAP;

    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();
    private final Set<Integer> departed = ConcurrentHashMap.newKeySet();
    private final Set<Integer> fullHeaps = ConcurrentHashMap.newKeySet();
    private final List<Consumer<Wire.Listener>> held = new ArrayList<>();
    private volatile Wire.@Nullable Listener listener;
    private volatile boolean isClosed;
    private volatile boolean isLeaving;
    private volatile @Nullable Fault fault;
    private volatile boolean wasHeapFull;
    private volatile int self;
    private volatile int nodes;

    /** Sets this node's index and the number of nodes. It is called before any frame is sent, and again when a node joins. */
    public void start(int index, int nodeCount) {
        self = index;
        nodes = nodeCount;
    }

    public boolean isLeaving() {
        return isLeaving;
    }

    /** Returns the problem on this node that has made it leave, or null if there was none. */
    public @Nullable Fault fault() {
        return fault;
    }

    /**
     * Leaves the job, by reporting all other nodes as lost to this node's listener. The other nodes are not told. If a
     * call runs out of heap, calling again finishes the work.
     */
    public void leave(String reason) {
        isLeaving = true;
        for (int node = 0; node < nodes; node++) {
            if (node != self) {
                onNodeLost(node, reason);
            }
        }
    }

    /**
     * As {@link #leave(String)}, but does not throw if it runs out of heap. The caller repeats the call at each tick.
     */
    public void leave(Fault cause) {
        Fault first = fault != null ? fault : cause;
        if (!isLeaving && !isClosed) {
            fault = first;
        }
        isLeaving = true;
        try {
            leave("node " + self + " cannot go on, because " + first.description);
        } catch (OutOfMemoryError stillFull) {
            wasHeapFull = true;
        }
    }

    /** Notes that the wire has dropped a frame, or left other work undone, for lack of heap. */
    public void onHeapFull() {
        wasHeapFull = true;
    }

    /** Tells whether {@link #onHeapFull} was called since the last call. */
    public boolean takeHeapFull() {
        boolean was = wasHeapFull;
        wasHeapFull = false;
        return was;
    }

    /** The field is set last, so that no new event overtakes the buffered ones. */
    public synchronized void listen(Wire.Listener newListener) {
        held.forEach(event -> event.accept(newListener));
        held.clear();
        listener = newListener;
    }

    public boolean isLost(int node) {
        return lost.contains(node);
    }

    /** Counts a node as lost without telling the listener, which knows already. The node is expected to end by itself. */
    public void forget(int node) {
        if (lost.add(node)) {
            departed.add(node);
        }
    }

    /** Tells whether the node was lost without a goodbye, and so may never end by itself. */
    public boolean isLostWithoutGoodbye(int node) {
        return isLost(node) && !departed.contains(node);
    }

    /** Records the state of another node's heap, which may explain the loss of that node later. */
    public void onHeapReport(int node, boolean isFull) {
        if (isFull) {
            fullHeaps.add(node);
        } else {
            fullHeaps.remove(node);
        }
    }

    public boolean hasReportedFullHeap(int node) {
        return fullHeaps.contains(node);
    }

    /** {@code cause} is the fault that made the node leave, if there was one. */
    public void onGoodbye(int node, @Nullable Fault cause) {
        departed.add(node);
        onNodeLost(node, cause == null ? "it has left the job" : cause.description);
    }

    public boolean isClosed() {
        return isClosed;
    }

    public void close() {
        isClosed = true;
    }

    @Override
    public void onFrame(int node, byte[] frame) {
        onFrame(node, ByteBuffer.wrap(frame));
    }

    @Override
    public void onFrame(int node, ByteBuffer frame) {
        Wire.Listener known = listener;
        if (known == null) {
            byte[] kept = new byte[frame.remaining()];
            frame.get(kept);
            deliverOrHold(late -> late.onFrame(node, kept));
        } else if (!isClosed) {
            try {
                known.onFrame(node, frame);
            } catch (OutOfMemoryError e) {
                leave(fullHeap);
            } catch (RuntimeException | Error e) {
                // The frame was only partly processed, and a resend cannot repair that. Its receiver would wait for
                // ever.
                onNodeLost(node, "what it sent could not be taken in: " + e);
            }
        }
    }

    @Override
    public void onNodeLost(int node, String reason) {
        if (isClosed) {
            return;
        }
        if (node == 0) {
            isLeaving = true;
        }
        if (lost.add(node)) {
            tellLoss(node, reason);
        }
    }

    /** Retries if the heap is full for a moment, because the loss would not be reported a second time. */
    private void tellLoss(int node, String reason) {
        for (int attempt = 1; ; attempt++) {
            try {
                firstLoss.complete("Node " + node + " is lost: " + reason + ".");
                deliverOrHold(late -> late.onNodeLost(node, reason));
                return;
            } catch (OutOfMemoryError e) {
                if (attempt == MAX_ATTEMPTS) {
                    lost.remove(node);
                    throw e;
                }
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }

    private void deliverOrHold(Consumer<Wire.Listener> event) {
        Wire.Listener known;
        synchronized (this) {
            known = listener;
            if (known == null) {
                held.add(event);
                return;
            }
        }
        event.accept(known);
    }
}
