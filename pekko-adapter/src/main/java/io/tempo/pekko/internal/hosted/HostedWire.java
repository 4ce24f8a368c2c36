package io.tempo.pekko.internal.hosted;

import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.pekko.actor.ActorRef;

/**
 * A wire that sends frames through the application's Artery, between the {@link HostedNode} actors of a job. Only this
 * node's actor calls the methods whose names begin with {@code on}.
 *
 * <p>A node is lost when its actor ends, or when it has been silent for too long. The application decides whether to
 * down that member of its cluster.
 */
final class HostedWire implements Wire, FailureDetector.Heartbeats {
    /** A header holds the sender's index, the kind of message, and the frame count of the {@link SendWindow} or what a heartbeat says. */
    private static final int HEADER_BYTES = Integer.BYTES + 1 + Long.BYTES;

    private static final byte FRAME = 0;
    private static final byte FRAME_WITH_ACK_REQUEST = 1;
    private static final byte ACK = 2;
    private static final byte HEARTBEAT = 3;
    private static final byte GOODBYE = 4;
    private static final byte[] EMPTY = {};

    private final HostSystem host;
    private final int self;
    private final List<ActorRef> nodeActors;
    private final int messageBytes;
    private final Duration failureTimeout;
    private final FailureDetector detector;
    private final Inbound inbound;
    private final SendWindow[] windows;
    private final boolean[] heard;
    private volatile boolean isClosed;

    HostedWire(
            HostSystem host,
            int self,
            List<ActorRef> nodeActors,
            int messageBytes,
            Duration failureTimeout,
            Inbound inbound) {
        this.host = host;
        this.self = self;
        this.nodeActors = nodeActors;
        this.messageBytes = messageBytes;
        this.failureTimeout = failureTimeout;
        this.inbound = inbound;
        inbound.start(self, nodeActors.size());
        heard = new boolean[nodeActors.size()];
        Duration timeout = nodeActors.size() == 1 ? failureTimeout : failureTimeout.plus(host.acceptablePause());
        detector = new FailureDetector(
                self, nodeActors.size(), timeout, this, inbound, (node, evidence) -> onSilent(node));
        windows = new SendWindow[nodeActors.size()];
        Arrays.setAll(
                windows,
                node -> new SendWindow(
                        host.sendWindowFrames(),
                        (count, wantsAck, frame) ->
                                tell(node, wantsAck ? FRAME_WITH_ACK_REQUEST : FRAME, count, frame)));
    }

    private void tell(int node, byte kind, long count, byte[] frame) {
        if (inbound.isLeaving()) {
            return;
        }
        ByteBuffer message = ByteBuffer.allocate(HEADER_BYTES + frame.length);
        nodeActors
                .get(node)
                .tell(message.putInt(self).put(kind).putLong(count).put(frame).array(), ActorRef.noSender());
    }

    void onMessage(byte[] message) {
        ByteBuffer header = ByteBuffer.wrap(message);
        int sender = header.getInt();
        byte kind = header.get();
        long count = header.getLong();
        heard[sender] = true;
        switch (kind) {
            case ACK -> windows[sender].onAck(count);
            case FRAME_WITH_ACK_REQUEST -> tell(sender, ACK, count, EMPTY);
            case HEARTBEAT -> detector.onHeartbeat(sender, (int) count);
            case GOODBYE -> onEnded(nodeActors.get(sender));
            default -> {}
        }
        if (header.hasRemaining()) {
            inbound.onFrame(sender, Arrays.copyOfRange(message, HEADER_BYTES, message.length));
        }
    }

    /**
     * When this member leaves the cluster, Pekko reports every actor that it watches as ended, although they still run.
     */
    void onEnded(ActorRef peer) {
        if (!leaveIfOutOfCluster()) {
            inbound.onNodeLost(nodeActors.indexOf(peer), peer.path().address() + " has left the job or the cluster");
        }
    }

    /**
     * Leaves the job because this node's actor has stopped. If the job was still running, it also says goodbye to the
     * nodes that watch this one, because Pekko ignores a watch on a member that is not yet up in the cluster.
     */
    void onStopped() {
        for (int node = 0; node < nodeActors.size() && !isClosed; node++) {
            if ((node == 0) != (self == 0) && !inbound.isLost(node)) {
                tell(node, GOODBYE, 0, EMPTY);
            }
        }
        inbound.leave("node " + self + " has left the job, or its ActorSystem has ended");
    }

    /** Sends the heartbeats, once in each {@link FailureDetector#TICK}. */
    void onHeartbeatDue() {
        if (nodeActors.size() > 1 && !leaveIfOutOfCluster()) {
            detector.tick();
        }
    }

    void onTick() {
        for (int node = 0; node < nodeActors.size(); node++) {
            if (!inbound.isLost(node)) {
                windows[node].requestAckIfStalled();
            }
        }
    }

    private boolean leaveIfOutOfCluster() {
        boolean isOut = host.cluster().isTerminated();
        if (isOut) {
            inbound.leave("node " + self + " is no longer in the cluster");
        }
        return isOut;
    }

    private void onSilent(int node) {
        inbound.onNodeLost(
                node,
                nodeActors.get(node).path().address() + " has been unreachable for "
                        + ClusterSettings.describe(failureTimeout) + " (tempo.cluster.failure-timeout)");
    }

    @Override
    public void sendHeartbeat(int node, int heartbeat) {
        tell(node, HEARTBEAT, heartbeat, EMPTY);
    }

    @Override
    public boolean takeSignOfLife(int node) {
        boolean wasHeard = heard[node];
        heard[node] = false;
        return wasHeard;
    }

    @Override
    public int node() {
        return self;
    }

    @Override
    public int nodes() {
        return nodeActors.size();
    }

    @Override
    public int maxFrameBytes() {
        return messageBytes - HEADER_BYTES;
    }

    @Override
    public void listen(Listener listener) {
        inbound.listen(listener);
    }

    @Override
    public void send(int node, byte[] frame) {
        detector.onSent(node);
        windows[node].send(frame);
    }

    /** The other nodes find out because they watch this node's actor. */
    @Override
    public void close() {
        isClosed = true;
        inbound.close();
        host.system().stop(nodeActors.get(self));
    }
}
