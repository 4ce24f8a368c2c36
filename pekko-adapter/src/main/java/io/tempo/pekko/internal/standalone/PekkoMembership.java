package io.tempo.pekko.internal.standalone;

import com.typesafe.config.Config;
import io.tempo.pekko.internal.classes.FetchingClassLoader;
import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.config.SeedCertificateCheck;
import io.tempo.pekko.internal.join.Fingerprint;
import io.tempo.pekko.internal.join.JoinClient;
import io.tempo.pekko.internal.join.JoinMessage;
import io.tempo.pekko.internal.join.JoinTransport;
import io.tempo.pekko.internal.tcp.DirectCarrier;
import io.tempo.pekko.internal.wire.Carrier;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Environment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.pekko.actor.Address;
import org.apache.pekko.cluster.MemberStatus;
import org.jspecify.annotations.Nullable;

/** A node's place in the job's Pekko cluster. It starts the node's ActorSystem and wire, and carries the join protocol. */
public final class PekkoMembership implements Membership, JoinTransport {
    private final ClusterSettings settings;
    private final int wantedIndex;
    private final Secret secret;
    private final Inbound inbound;
    private final Runnable afterLeaving;
    private final PekkoNode pekko;

    private final Endpoint endpoint;
    private final StandaloneWire wire;

    private volatile String salt = "";
    private volatile Consumer<Endpoint> watcher = gone -> {};
    private volatile @Nullable SeedCertificateCheck certificateCheck;

    /** {@code wantedIndex} is as {@link #node}. {@code afterLeaving} runs while the wire closes, after the goodbyes are sent and before Pekko stops. */
    public PekkoMembership(
            ClusterSettings settings, int wantedIndex, Secret secret, Inbound inbound, Runnable afterLeaving) {
        this.settings = settings;
        this.wantedIndex = wantedIndex;
        this.secret = secret;
        this.inbound = inbound;
        this.afterLeaving = afterLeaving;
        Binding binding = Binding.of(settings);
        pekko = new PekkoNode(settings, binding, secret);
        Carrier carrier;
        try {
            carrier = newCarrier(settings, binding, pekko, inbound);
        } catch (RuntimeException | Error e) {
            pekko.close();
            throw e;
        }
        endpoint = new Endpoint(binding.host(), pekko.port(), carrier.dataPort());
        wire = new StandaloneWire(settings, inbound, carrier, this);
    }

    private static Carrier newCarrier(ClusterSettings settings, Binding binding, PekkoNode pekko, Inbound inbound) {
        if (!settings.isDirect) {
            return new ArteryCarrier(pekko, inbound, inbound);
        }
        if (settings.fallsBackOnArtery) {
            return new FallbackCarrier(settings, binding, pekko, inbound);
        }
        return new DirectCarrier(
                binding, settings.failureTimeout, inbound, inbound, settings.tls == null ? null : pekko.tlsEngines());
    }

    /** Returns the node's wire. Closing it closes this too. */
    public StandaloneWire wire() {
        return wire;
    }

    /**
     * Joins the job as a worker, blocks until it starts, and returns the environment in which to serve it. Its class loader
     * fetches from node 0 what {@code local} lacks.
     */
    public Environment joinAsWorker(Endpoint seed, ClassLoader local) {
        JoinClient client = clientOf(seed, Secret.randomText());
        JoinMessage.Start start = join(client, seed, local);
        return environmentOf(
                start, FetchingClassLoader.around(local, client.classClient(inbound), start.missingClasses()));
    }

    /** The same for a worker that node 0 has started, knows by its nonce, and supplies with classes through its pipes. */
    public Environment joinAsWorker(Endpoint seed, String nonce, ClassLoader classLoader) {
        return environmentOf(join(clientOf(seed, nonce), seed, classLoader), classLoader);
    }

    private JoinClient clientOf(Endpoint seed, String nonce) {
        return new JoinClient(settings, this, Binding.seedForPekko(settings, seed), nonce);
    }

    private JoinMessage.Start join(JoinClient client, Endpoint seed, ClassLoader classLoader) {
        try (SeedCertificateCheck check =
                settings.seed == null || settings.tls == null ? null : SeedCertificateCheck.start(settings.tls, seed)) {
            certificateCheck = check;
            return client.join(Fingerprint.of(settings, classLoader));
        }
    }

    private Environment environmentOf(JoinMessage.Start start, ClassLoader classLoader) {
        Config config = start.config() == null ? settings.config : ClusterSettings.parse(start.config());
        return start.job().environment(config, classLoader, wire);
    }

    @Override
    public int node() {
        return wantedIndex;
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
        pekko.cluster.state().getMembers().forEach(member -> {
            // A node that is down may have had the address at which a new one listens.
            if (!member.status().equals(MemberStatus.down())) {
                members.add(member.address());
            }
        });
        return nodes.stream()
                .filter(node -> members.contains(pekko.addressOf(node)))
                .collect(Collectors.toSet());
    }

    /** A node 0 whose certificate does not fit counts as lost, since it can never answer. */
    @Override
    public @Nullable String firstLoss() {
        SeedCertificateCheck check = certificateCheck;
        return inbound.firstLoss.getNow(check == null ? null : check.problem());
    }

    @Override
    public void joinCluster(Endpoint seed, String jobSalt) {
        salt = jobSalt;

        pekko.cluster.join(pekko.addressOf(seed));
    }

    @Override
    public void start(int index, List<Endpoint> allNodes) {
        wire.start(index, allNodes, secret.forJob(salt));
    }

    @Override
    public @Nullable String refusal() {
        return wire.admissions().refusal();
    }

    @Override
    public int admit(Endpoint worker) {
        return wire.admissions().admit(worker);
    }

    @Override
    public boolean isGone(int node) {
        return inbound.isLost(node);
    }

    @Override
    public void watchWorkers(Consumer<Endpoint> onGone) {
        watcher = onGone;
    }

    @Override
    public boolean isReachable(Endpoint node) {
        return pekko.isReachable(pekko.addressOf(node));
    }

    /** Downs the node, without a vote, so that Pekko stops trying to reach it. */
    @Override
    public void onGone(Endpoint node) {
        pekko.cluster.down(pekko.addressOf(node));
        watcher.accept(node);
    }

    /**
     * Node 0 tells every worker, but a worker tells only node 0. Otherwise, when a worker leaves because node 0 is
     * gone, the other workers could report that worker as the cause.
     */
    @Override
    public void leave(List<Endpoint> nodes, @Nullable Fault fault) {
        int self = wire.node();
        try {
            for (int node = 0; node < nodes.size(); node++) {
                if ((node == 0) != (self == 0) && !inbound.isLost(node)) {
                    pekko.tell(nodes.get(node), new JoinMessage.Goodbye(salt, self, fault));
                }
            }
        } finally {
            afterLeaving.run();
        }
    }

    @Override
    public void close() {
        pekko.close();
    }
}
