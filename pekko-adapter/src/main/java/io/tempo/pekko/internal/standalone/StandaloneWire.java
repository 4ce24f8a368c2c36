package io.tempo.pekko.internal.standalone;

import static java.util.Objects.requireNonNull;

import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.wire.Carrier;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.HeapMonitor;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.NodeProcess;
import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The wire of a node that is not hosted in an application's ActorSystem. It exists from before the node joins the job
 * until it has left, and owns the node's carrier, membership and heap monitor.
 */
public final class StandaloneWire implements Wire {
    private final ClusterSettings settings;

    private final Inbound inbound;
    private final Carrier carrier;
    private final Membership membership;
    private final HeapMonitor heapMonitor = new HeapMonitor();
    private final AtomicBoolean isClosed = new AtomicBoolean();

    /** It is set before the job's first frame. */
    private @Nullable FailureDetector detector;

    private volatile boolean canPoll;
    private int self;
    private int nodesAtStart;

    /** Every node that the job has had, at its index. The carrier reads this list too. */
    private final List<Endpoint> endpoints = new CopyOnWriteArrayList<>();

    private final WireAdmissions admissions = new WireAdmissions(this);

    @SuppressWarnings("NullAway") // The admissions use this object only once it has started.
    public StandaloneWire(ClusterSettings settings, Inbound inbound, Carrier carrier, Membership membership) {
        this.settings = settings;

        this.inbound = inbound;
        this.carrier = carrier;
        this.membership = membership;
    }

    /** See {@link HeapMonitor#addListener}. */
    public void addHeapListener(HeapMonitor.Listener listener) {
        heapMonitor.addListener(listener);
    }

    /** Starts the job's traffic. The list has every node at its index. */
    public void start(int index, List<Endpoint> allNodes, Secret jobSecret) {
        self = index;
        nodesAtStart = allNodes.size();
        endpoints.addAll(allNodes);
        carrier.admit(self, jobSecret);
        inbound.start(self, allNodes.size());
        detector =
                new FailureDetector(self, allNodes.size(), settings.failureTimeout, carrier, inbound, this::onSilent);
        carrier.start(endpoints, detector);
        heapMonitor.addListener(carrier::onOwnHeapState);
        heapMonitor.start();
        decideOnPolling();
    }

    /** If a host has more nodes than cores, a node that polls takes the core from the node that it waits for. */
    private void decideOnPolling() {
        String host = endpoints.get(self).host();
        List<Endpoint> live = IntStream.range(0, endpoints.size())
                .filter(node -> !inbound.isLost(node))
                .mapToObj(endpoints::get)
                .toList();
        long nodesHere = live.stream().filter(node -> node.host().equals(host)).count();
        canPoll = settings.isDirect
                && live.size() > 1
                && nodesHere <= Runtime.getRuntime().availableProcessors();
    }

    /** Returns every node that the job has had, at its index. */
    public List<Endpoint> endpoints() {
        return List.copyOf(endpoints);
    }

    /** Adds the node with the next index, and returns that. */
    synchronized int addPeer(Endpoint endpoint) {
        endpoints.add(endpoint);
        carrier.onPeerAdded(endpoint);
        requireNonNull(detector).addPeer();
        inbound.start(self, endpoints.size());
        decideOnPolling();
        return endpoints.size() - 1;
    }

    synchronized void removePeer(int node) {
        inbound.forget(node);
        if (self == 0 && !isClosed.get()) {
            membership.onGone(endpoints.get(node));
        }
        decideOnPolling();
    }

    @Override
    public NodeProcess process() {
        return NodeProcess.ofThisJvm();
    }

    @Override
    public WireAdmissions admissions() {
        return admissions;
    }

    private void onSilent(int node, FailureDetector.Evidence evidence) {
        if (isClosed.get()) {
            return;
        }
        inbound.onNodeLost(node, describeSilence(node, evidence));
        if (self == 0) {
            membership.onGone(endpoints.get(node));
        }
    }

    private String describeSilence(int node, FailureDetector.Evidence evidence) {
        Endpoint endpoint = endpoints.get(node);
        String dataAddress = endpoint.host() + ":" + endpoint.dataPort();
        String timeout =
                " for " + ClusterSettings.describe(settings.failureTimeout) + " (tempo.cluster.failure-timeout)";
        return switch (inbound.hasReportedFullHeap(node) ? FailureDetector.Evidence.FULL_HEAP : evidence) {
            case FULL_HEAP -> Fault.FULL_HEAP.description;
            case CLOSED_PORT -> "it no longer listens at " + dataAddress;
            case LOST_BY_PARENT -> "another node has lost it, and it does not answer at " + endpoint;
            case LOST_BY_ROOT -> "node 0 no longer hears from it";
            case SILENCE ->
                settings.isDirect && membership.isReachable(endpoint)
                        ? "its direct connection with node " + self + ", at " + dataAddress + ", has carried nothing"
                                + timeout
                        : "it has not answered at " + endpoint + timeout;
        };
    }

    @Override
    public int node() {
        return self;
    }

    @Override
    public int nodes() {
        return nodesAtStart;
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
                requireNonNull(detector).onSent(node);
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
