package io.tempo.pekko.internal.standalone;

import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.tcp.DirectCarrier;
import io.tempo.pekko.internal.wire.Carrier;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Carries frames on the direct link, and on Artery while two nodes have no direct connection. So a job
 * under TLS still runs, though slower, where a firewall lets only Pekko's port through.
 */
final class FallbackCarrier implements Carrier {
    /** After this many heartbeats in a row with no direct connection, the user is told. */
    private static final int HEARTBEATS_BEFORE_WARNING = 20;

    private final DirectCarrier direct;
    private final ArteryCarrier artery;
    private final Consumer<String> warn;
    private List<Endpoint> endpoints = List.of();
    private int[] heartbeatsOnArtery = {};
    private int self;

    FallbackCarrier(ClusterSettings settings, Binding binding, PekkoNode pekko, Inbound inbound) {
        Object[] locks = Stream.generate(Object::new).limit(settings.nodes).toArray();
        Wire.Listener oneAtATime = new Wire.Listener() {
            @Override
            public void onFrame(int node, byte[] frame) {
                onFrame(node, ByteBuffer.wrap(frame));
            }

            @Override
            public void onFrame(int node, ByteBuffer frame) {
                // The job may have more nodes than this node's own settings say.
                synchronized (locks[node % locks.length]) {
                    inbound.onFrame(node, frame);
                }
            }

            @Override
            public void onNodeLost(int node, String reason) {
                inbound.onNodeLost(node, reason);
            }
        };
        direct = new DirectCarrier(binding, settings.failureTimeout, inbound, oneAtATime, pekko.tlsEngines());
        artery = new ArteryCarrier(pekko, inbound, oneAtATime);
        warn = settings::warn;
    }

    @Override
    public int dataPort() {
        return direct.dataPort();
    }

    @Override
    public void admit(int index, Secret jobSecret) {
        self = index;
        direct.admit(index, jobSecret);
        artery.admit(index, jobSecret);
    }

    @Override
    public void start(List<Endpoint> allNodes, FailureDetector detector) {
        endpoints = allNodes;
        heartbeatsOnArtery = new int[allNodes.size()];
        artery.connect(allNodes, detector);
        direct.start(allNodes, detector);
    }

    @Override
    public void onPeerAdded(Endpoint endpoint) {
        artery.onPeerAdded(endpoint);
    }

    private Carrier to(int node) {
        if (direct.isConnected(node)) {
            return direct;
        }
        direct.requestConnection(node);
        return artery;
    }

    @Override
    public void sendHeartbeat(int node, int heartbeat) {
        to(node).sendHeartbeat(node, heartbeat);
        if (node >= heartbeatsOnArtery.length) {
            heartbeatsOnArtery = Arrays.copyOf(heartbeatsOnArtery, endpoints.size());
        }
        heartbeatsOnArtery[node] = direct.isConnected(node) ? 0 : heartbeatsOnArtery[node] + 1;
        if (node < self && heartbeatsOnArtery[node] == HEARTBEATS_BEFORE_WARNING) {
            Endpoint peer = endpoints.get(node);
            warn.accept("Node " + self + " has no direct connection to node " + node + " at " + peer.host() + ":"
                    + peer.dataPort()
                    + ", and sends through Pekko's port, which is slower. Set tempo.cluster.data-port to a port that is open,"
                    + " or tempo.cluster.link to artery.");
        }
    }

    @Override
    public boolean takeSignOfLife(int node) {
        boolean isHeardOnArtery = artery.takeSignOfLife(node);
        return direct.takeSignOfLife(node) || isHeardOnArtery;
    }

    @Override
    public boolean hasReportedFullHeap(int node) {
        return direct.hasReportedFullHeap(node);
    }

    @Override
    public void onOwnHeapState(boolean isFull) {
        direct.onOwnHeapState(isFull);
    }

    @Override
    public int maxFrameBytes() {
        return Math.min(direct.maxFrameBytes(), artery.maxFrameBytes());
    }

    @Override
    public void send(int node, ByteBuffer frame) {
        to(node).send(node, frame);
    }

    @Override
    public boolean poll() {
        return direct.poll();
    }

    @Override
    public void stopPolling() {
        direct.stopPolling();
    }

    @Override
    public void close() {
        try (artery) {
            direct.close();
        }
    }
}
