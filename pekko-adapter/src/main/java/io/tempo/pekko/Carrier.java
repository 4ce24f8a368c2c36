package io.tempo.pekko;

import java.util.List;

/** One way to move frames between nodes. It may lose frames, and takes them only from peers with the job's secret. */
interface Carrier extends FailureDetector.Heartbeats, AutoCloseable {
    /** Returns the port of its own that it listens on, or 0. */
    int dataPort();

    /** Begins to take frames. It is called before any node can have started. */
    void admit(int self, Secret jobSecret);

    /**
     * Learns where the nodes are, and begins to tick the detector. It is called once, after {@link #admit} and before
     * {@link #send}.
     */
    void start(List<Endpoint> endpoints, FailureDetector detector);

    /** Tells whether the last that the node has said about itself is that its heap is full. */
    default boolean hasReportedFullHeap(int node) {
        return false;
    }

    /** Passes the state of this node's heap on to the other nodes, if the carrier can do so without allocating. */
    default void onOwnHeapState(boolean isFull) {}

    int maxFrameBytes();

    void send(int node, byte[] frame);

    /** Reads what has arrived, on the caller's thread and without blocking, and tells whether there was anything. */
    boolean poll();

    /** Learns that a thread which has polled is about to park. */
    default void stopPolling() {}

    @Override
    void close();
}
