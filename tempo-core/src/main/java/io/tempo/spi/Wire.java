package io.tempo.spi;

/**
 * The seam for traffic: it moves frames between the nodes of one job, and says when a node is gone. It may lose a
 * frame, but never changes one. Order, resending and flow control are the job of the link above it.
 */
public interface Wire extends AutoCloseable {
    /** Returns this node's index. */
    int node();

    /** Returns the number of nodes in the job. */
    int nodes();

    /** Returns the length of the longest frame that {@link #send} takes. */
    int maxFrameBytes();

    /** Names the listener, once. A frame that came earlier may be lost; the loss of a node is still reported. */
    void listen(Listener listener);

    /** Sends a frame to another node, without blocking. Any thread may call it. The array stays unchanged until the frame has arrived. */
    void send(int node, byte[] frame);

    /**
     * Hands the listener what has arrived, on the caller's thread and without blocking, and tells whether there was
     * anything. A thread that spins for a frame saves a thread hop by calling it. Frames arrive without it too.
     */
    default boolean poll() {
        return false;
    }

    /** Tells whether it can pay to call {@link #poll} in a loop, which keeps a core busy. */
    default boolean canPoll() {
        return false;
    }

    /** Says that a thread which has polled is about to park, so the wire's own threads must take over at once. */
    default void stopPolling() {}

    /** Leaves the job. On node 0 it also sees the nodes that it started to their end. */
    @Override
    void close();

    /** Hears from a wire, on the wire's threads. It must not block. */
    interface Listener {
        /** Takes a frame, whose array the wire may use again after the call. Calls for one sending node do not overlap. */
        void onFrame(int node, byte[] frame);

        /** Learns that a node is gone for good. {@code reason} completes "Node 2 is lost: ...". */
        void onNodeLost(int node, String reason);
    }
}
