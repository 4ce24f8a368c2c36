package io.tempo.pekko.internal.wire;

import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Moves frames between nodes, over direct sockets or over Artery. It may lose frames. It accepts frames only from peers
 * that know the job's secret.
 */
public interface Carrier extends FailureDetector.Heartbeats, AutoCloseable {
    /** Returns the port that the carrier listens on, or 0 if it has none besides Pekko's. */
    int dataPort();

    /** Prepares to accept frames from the nodes of this job. It is called before any node can send one. */
    void admit(int self, Secret jobSecret);

    /**
     * Starts the thread that calls the detector's {@link FailureDetector#tick}. It is called once, after
     * {@link #admit} and before {@link #send}.
     */
    void start(List<Endpoint> endpoints, FailureDetector detector);

    /** Learns that a node has joined, whose endpoint is now the last in the list that {@link #start} was given. */
    default void onPeerAdded(Endpoint endpoint) {}

    /** Passes the state of this node's heap on to the other nodes, if the carrier can do so without allocating. */
    default void onOwnHeapState(boolean isFull) {}

    int maxFrameBytes();

    /** The frame lies between the buffer's start and its limit. */
    void send(int node, ByteBuffer frame);

    /** Reads what has arrived, on the caller's thread and without blocking, and tells whether there was anything. */
    boolean poll();

    /** Is called when a thread that has been polling is about to park. */
    default void stopPolling() {}

    @Override
    void close();
}
