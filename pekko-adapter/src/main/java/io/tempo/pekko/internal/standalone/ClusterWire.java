package io.tempo.pekko.internal.standalone;

import com.typesafe.config.Config;
import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.join.Fingerprint;
import io.tempo.pekko.internal.join.JoinClient;
import io.tempo.pekko.internal.join.JoinMessage;
import io.tempo.pekko.internal.join.JoinTransport;
import io.tempo.pekko.internal.tcp.DirectCarrier;
import io.tempo.pekko.internal.wire.Carrier;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.HeapMonitor;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Environment;
import io.tempo.spi.Wire;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/**
 * The wire of a node that has an ActorSystem of its own. It exists from before the node joins the job until it has
 * left, and owns the node's ActorSystem, sockets and threads.
 */
public final class ClusterWire implements Wire, JoinTransport {
    private final PekkoNode pekko;
    private final Endpoint endpoint;
    private final Inbound inbound;
    private final HeapMonitor heapMonitor = new HeapMonitor();

    private final ClusterSettings settings;
    private final int self;
    private final Secret secret;
    private final Carrier carrier;
    private final Runnable afterLeaving;
    private final AtomicBoolean isClosed = new AtomicBoolean();
    private volatile boolean canPoll;
    private volatile String salt = "";
    private volatile List<Endpoint> endpoints = List.of();

    /** {@code afterLeaving} runs during {@link #close}, after the goodbyes are sent and before Pekko stops. */
    public ClusterWire(ClusterSettings settings, int self, Secret secret, Inbound inbound, Runnable afterLeaving) {
        this.settings = settings;
        this.self = self;
        this.secret = secret;
        this.inbound = inbound;
        this.afterLeaving = afterLeaving;
        Binding binding = Binding.of(settings);
        pekko = new PekkoNode(settings, binding, secret);
        try {
            carrier = settings.isDirect
                    ? new DirectCarrier(binding, settings.failureTimeout, inbound)
                    : new ArteryCarrier(pekko, inbound);
        } catch (RuntimeException | Error e) {
            pekko.close();
            throw e;
        }
        endpoint = new Endpoint(binding.host(), pekko.port(), carrier.dataPort());
    }

    /** Joins the job as a worker, blocks until it starts, and returns the environment in which to serve it. */
    public Environment joinAsWorker(Endpoint seed, ClassLoader classLoader) {
        JoinMessage.Start start = new JoinClient(settings, this, seed).join(Fingerprint.of(settings, classLoader));
        Config config = start.config() == null ? settings.config : ClusterSettings.parse(start.config());
        return start.job().environment(config, classLoader, this);
    }

    /** See {@link HeapMonitor#addListener}. */
    public void addHeapListener(HeapMonitor.Listener listener) {
        heapMonitor.addListener(listener);
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public void receive(Consumer<JoinMessage> handler) {
        pekko.receiveJoinMessages(message -> {
            if (!(message instanceof JoinMessage.Goodbye goodbye)) {
                handler.accept(message);
            } else if (goodbye.salt().equals(salt)) {
                inbound.onGoodbye(goodbye.index(), goodbye.fault());
            }
        });
    }

    @Override
    public void tell(Endpoint node, JoinMessage message) {
        pekko.tell(node, message);
    }

    @Override
    public Set<Endpoint> clusterMembersAmong(List<Endpoint> nodes) {
        Set<Address> members = new HashSet<>();
        pekko.cluster.state().getMembers().forEach(member -> members.add(member.address()));
        return nodes.stream()
                .filter(node -> members.contains(pekko.addressOf(node)))
                .collect(Collectors.toSet());
    }

    @Override
    public @Nullable String firstLoss() {
        return inbound.firstLoss.getNow(null);
    }

    @Override
    public void joinCluster(Endpoint seed, String jobSalt) {
        salt = jobSalt;
        carrier.admit(self, secret.forJob(jobSalt));
        pekko.cluster.join(pekko.addressOf(seed));
    }

    @Override
    public void start(List<Endpoint> allNodes) {
        endpoints = allNodes;
        inbound.start(self, allNodes.size());
        carrier.start(
                allNodes,
                new FailureDetector(self, allNodes.size(), settings.failureTimeout, carrier, inbound, this::onSilent));
        heapMonitor.addListener(carrier::onOwnHeapState);
        heapMonitor.start();
        // If a host has more nodes than cores, a node that polls takes the core from the node that it waits for.
        long nodesHere = allNodes.stream()
                .filter(node -> node.host().equals(endpoint.host()))
                .count();
        canPoll = settings.isDirect
                && allNodes.size() > 1
                && nodesHere <= Runtime.getRuntime().availableProcessors();
    }

    /** Reports a silent node as lost. Node 0 also downs it, without a vote, so that Pekko stops trying to reach it. */
    private void onSilent(int node) {
        Address address = pekko.addressOf(endpoints.get(node));
        String silence;
        if (carrier.hasReportedFullHeap(node) || inbound.hasReportedFullHeap(node)) {
            silence = "its heap has been full";
        } else if (settings.isDirect && pekko.isReachable(address)) {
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
            pekko.cluster.down(address);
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
    public void listen(Listener listener) {
        inbound.listen(listener);
    }

    @Override
    public void send(int node, byte[] frame) {
        if (frame.length > maxFrameBytes()) {
            throw new IllegalArgumentException(
                    "A frame has at most " + maxFrameBytes() + " bytes, and this one has " + frame.length + ".");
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
                pekko;
                carrier) {
            try {
                sayGoodbye();
            } finally {
                afterLeaving.run();
            }
        }
    }

    /**
     * Node 0 tells every worker, but a worker tells only node 0. Otherwise, when a worker leaves because node 0 is
     * gone, the other workers could report that worker as the cause.
     */
    private void sayGoodbye() {
        Fault fault = heapMonitor.isFull() ? Fault.FULL_HEAP : inbound.fault();
        for (int node = 0; node < endpoints.size(); node++) {
            if ((node == 0) != (self == 0) && !inbound.isLost(node)) {
                pekko.tell(endpoints.get(node), new JoinMessage.Goodbye(salt, self, fault));
            }
        }
    }
}
