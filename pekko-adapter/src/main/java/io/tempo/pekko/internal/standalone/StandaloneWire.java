package io.tempo.pekko.internal.standalone;

import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.wire.Carrier;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.HeapMonitor;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The wire of a node that is not hosted in an application's ActorSystem. It exists from before the node joins the job
 * until it has left, and owns the node's carrier, membership and heap monitor.
 */
public final class StandaloneWire implements Wire {
    private final ClusterSettings settings;
    private final int self;
    private final Inbound inbound;
    private final Carrier carrier;
    private final Membership membership;
    private final HeapMonitor heapMonitor = new HeapMonitor();
    private final AtomicBoolean isClosed = new AtomicBoolean();

    private volatile boolean canPoll;
    private volatile List<Endpoint> endpoints = List.of();

    public StandaloneWire(ClusterSettings settings, int self, Inbound inbound, Carrier carrier, Membership membership) {
        this.settings = settings;
        this.self = self;
        this.inbound = inbound;
        this.carrier = carrier;
        this.membership = membership;
    }

    /** See {@link HeapMonitor#addListener}. */
    public void addHeapListener(HeapMonitor.Listener listener) {
        heapMonitor.addListener(listener);
    }

    /** Starts the job's traffic. The list has every node at its index. */
    public void start(List<Endpoint> allNodes) {
        endpoints = allNodes;
        inbound.start(self, allNodes.size());
        carrier.start(
                allNodes,
                new FailureDetector(self, allNodes.size(), settings.failureTimeout, carrier, inbound, this::onSilent));
        heapMonitor.addListener(carrier::onOwnHeapState);
        heapMonitor.start();
        // If a host has more nodes than cores, a node that polls takes the core from the node that it waits for.
        String host = allNodes.get(self).host();
        long nodesHere =
                allNodes.stream().filter(node -> node.host().equals(host)).count();
        canPoll = settings.isDirect
                && allNodes.size() > 1
                && nodesHere <= Runtime.getRuntime().availableProcessors();
    }

    private void onSilent(int node) {
        String silence;
        if (carrier.hasReportedFullHeap(node) || inbound.hasReportedFullHeap(node)) {
            silence = "its heap has been full";
        } else if (settings.isDirect && membership.isReachable(endpoints.get(node))) {
            Endpoint listener = endpoints.get(Math.min(node, self));
            silence = "its direct connection with node " + self + ", at " + listener.host() + ":" + listener.dataPort()
                    + ", has carried nothing";
        } else {
            silence = "it has not answered at " + endpoints.get(node);
        }
        inbound.onNodeLost(
                node,
                silence + " for " + ClusterSettings.describe(settings.failureTimeout)
                        + " (tempo.cluster.failure-timeout)");
        if (self == 0) {
            membership.onSilent(endpoints.get(node));
        }
    }

    @Override
    public int node() {
        return self;
    }

    @Override
    public int nodes() {
        return endpoints.size();
    }

    @Override
    public int maxFrameBytes() {
        return carrier.maxFrameBytes();
    }

    @Override
    public boolean prefersDirectBuffers() {
        return settings.isDirect;
    }

    @Override
    public void listen(Listener listener) {
        inbound.listen(listener);
    }

    @Override
    public void send(int node, byte[] frame) {
        send(node, ByteBuffer.wrap(frame));
    }

    @Override
    public void send(int node, ByteBuffer frame) {
        if (frame.limit() > maxFrameBytes()) {
            throw new IllegalArgumentException(
                    "A frame has at most " + maxFrameBytes() + " bytes, and this one has " + frame.limit() + ".");
        }
        try {
            if (!inbound.isLeaving()) {
                carrier.send(node, frame);
            }
        } catch (OutOfMemoryError frameIsLost) {
            inbound.onHeapFull();
        }
    }

    @Override
    public void stopPolling() {
        carrier.stopPolling();
    }

    @Override
    public boolean canPoll() {
        return canPoll;
    }

    @Override
    public boolean poll() {
        return carrier.poll();
    }

    @Override
    public void close() {
        if (isClosed.getAndSet(true)) {
            return;
        }
        inbound.close();
        try (heapMonitor;
                membership;
                carrier) {
            membership.leave(endpoints, heapMonitor.isFull() ? Fault.FULL_HEAP : inbound.fault());
        }
    }
}
