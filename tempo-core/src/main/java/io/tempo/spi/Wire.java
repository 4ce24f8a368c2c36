package io.tempo.spi;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Moves frames between the nodes of one job, and reports when a node is gone. It may lose a frame, but never changes
 * one. Ordering, resending and flow control are done by the runtime's link layer above it.
 */
public interface Wire extends AutoCloseable {
    /** Returns this node's index. */
    int node();

    /** Returns the number of nodes that the job began with. On a node that has joined since, it is one more than its own index. */
    int nodes();

    /** Returns where the node's stop signals come from. The node asks once. By default they are left to the application. */
    default NodeProcess process() {
        return NodeProcess.HOSTED;
    }

    /** Returns a store to use in place of the database at {@code tempo.store.url}, as a simulation does. The node asks once. */
    default Optional<Store> store() {
        return Optional.empty();
    }

    /** Returns the part through which nodes join the running job. */
    default Admissions admissions() {
        return Admissions.NONE;
    }

    /** Returns the length of the longest frame that {@link #send} takes. */
    int maxFrameBytes();

    /**
     * Sets the listener. Call it once. A frame that came earlier may be lost, but an earlier loss of a node is still
     * reported.
     */
    void listen(Listener listener);

    /**
     * Sends a frame to another node, without blocking. Any thread may call it. The wire need not copy the array: the
     * caller leaves it unchanged until the frame has arrived.
     */
    void send(int node, byte[] frame);

    /**
     * As {@link #send(int, byte[])}, for a frame that lies in a buffer from its start to its limit. The wire changes
     * neither the buffer's position nor its limit.
     */
    default void send(int node, ByteBuffer frame) {
        if (frame.hasArray() && frame.arrayOffset() == 0 && frame.array().length == frame.limit()) {
            send(node, frame.array());
        } else {
            byte[] copy = new byte[frame.limit()];
            frame.get(0, copy);
            send(node, copy);
        }
    }

    /** Tells whether the wire sends a long frame with no copy if it lies in a direct buffer. */
    default boolean prefersDirectBuffers() {
        return false;
    }

    /**
     * Hands the listener what has arrived, on the caller's thread and without blocking, and tells whether there was
     * anything. A thread that spins for a frame calls it to save the hand-off from the wire's own thread. Frames also
     * arrive if nobody calls it.
     */
    default boolean poll() {
        return false;
    }

    /** Tells whether calling {@link #poll} in a loop, which keeps a core busy, can lower the latency. */
    default boolean canPoll() {
        return false;
    }

    /** Says that a thread which has polled is about to park, so the wire's own threads must take over at once. */
    default void stopPolling() {}

    /** Leaves the job. On node 0 it also waits until the nodes that it started have ended. */
    @Override
    void close();

    /** Gets a wire's events, on the wire's threads or on one that calls {@link #poll}. Its methods must not block. */
    interface Listener {
        /**
         * Takes a frame, whose array the wire may use again after the call. Calls for one sending node do not overlap.
         */
        void onFrame(int node, byte[] frame);

        /**
         * As {@link #onFrame(int, byte[])}, for a frame that is a buffer's remaining bytes. The listener may change the
         * buffer's position, limit and byte order.
         */
        default void onFrame(int node, ByteBuffer frame) {
            byte[] copy = new byte[frame.remaining()];
            frame.get(copy);
            onFrame(node, copy);
        }

        /**
         * Learns that a node is gone for good. {@code reason} completes "Node 2 is lost: ...". Node 0 learns of every
         * loss. A worker is sure to learn only of node 0, and of a node that it sends frames.
         */
        void onNodeLost(int node, String reason);
    }
}
