package io.tempo.pekko.internal.config;

import io.tempo.TempoException;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * The address and ports on which this node listens, and the {@code host} name at which the other nodes reach it. A port
 * of 0 means any free port.
 */
public record Binding(String host, InetAddress address, int port, int dataPort) {
    private static final Duration LOOKUP_PAUSE = Duration.ofMillis(500);

    /** Throws if no other node could reach this one, or if the job would be open to a network without protection. */
    public static Binding of(ClusterSettings settings) {
        Endpoint seed = settings.seed;
        if (seed == null) {
            InetAddress loopback = InetAddress.getLoopbackAddress();
            return new Binding(Hosts.literal(loopback), loopback, 0, 0);
        }
        InetAddress seedAddress = lookUp(settings, "seed", seed.host());
        requireProtection(settings, "seed", seedAddress);
        boolean isSeed = !settings.isWorker;
        String host = isSeed ? forPekko(settings, "seed", seed.host()) : hostOfWorker(settings, seedAddress, seed);
        boolean hasBindHost = !settings.text("bind-host").isBlank();
        String key = hasBindHost ? "bind-host" : "host";
        InetAddress address = lookUp(settings, key, hasBindHost ? settings.address(key, Hosts::normalized) : host);
        requireProtection(settings, key, address);
        if (!isSeed && !hasBindHost && address.isLoopbackAddress() && !isOnThisHost(seedAddress)) {
            throw settings.bad(
                    key,
                    "\"" + settings.text(key) + "\" means loopback on this host, where node 0 at " + seed
                            + " cannot reach it. Leave the setting out, or set tempo.cluster.bind-host = \"0.0.0.0\" if"
                            + " the other hosts know this one by that name.");
        }
        return new Binding(host, address, isSeed ? seed.port() : settings.port, settings.dataPort);
    }

    /** Returns the seed as node 0 spells it in its own binding. */
    public static Endpoint seedForPekko(ClusterSettings settings, Endpoint seed) {
        return new Endpoint(forPekko(settings, "seed", seed.host()), seed.port(), seed.dataPort());
    }

    private static String hostOfWorker(ClusterSettings settings, InetAddress seedAddress, Endpoint seed) {
        return settings.text("host").isBlank()
                ? localAddressTowards(seedAddress, seed)
                : forPekko(settings, "host", settings.address("host", Hosts::reachable));
    }

    /** Replaces a name that Pekko cannot use by its address. */
    private static String forPekko(ClusterSettings settings, String key, String host) {
        return Hosts.fitsInUri(host) ? host : Hosts.literal(lookUp(settings, key, host));
    }

    private static boolean isOnThisHost(InetAddress address) {
        try {
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (SocketException e) {
            throw new TempoException("This host's addresses cannot be listed: " + e.getMessage(), e);
        }
    }

    private static void requireProtection(ClusterSettings settings, String key, InetAddress address) {
        if (!address.isLoopbackAddress() && settings.tls == null && !settings.isNetworkTrusted) {
            throw settings.bad(
                    key,
                    address.getHostAddress() + " is beyond loopback, and nodes run each other's code. Set the files of"
                            + " tempo.cluster.tls, or, if no stranger can read this network's traffic, give a secret"
                            + " and set tempo.cluster.trusted-network = true.");
        }
    }

    /** Keeps trying, since Kubernetes publishes a pod's name only some time after the pod has started. */
    private static InetAddress lookUp(ClusterSettings settings, String key, String host) {
        long deadlineNanos = System.nanoTime() + settings.joinTimeout.toNanos();
        while (true) {
            try {
                return InetAddress.getByName(host);
            } catch (UnknownHostException e) {
                if (System.nanoTime() - deadlineNanos > 0
                        || Thread.currentThread().isInterrupted()) {
                    throw settings.bad(key, "the host \"" + host + "\" is unknown.");
                }
                LockSupport.parkNanos(LOOKUP_PAUSE.toNanos());
            }
        }
    }

    /** Connecting a datagram socket only consults the routing table. No packet is sent. */
    private static String localAddressTowards(InetAddress seedAddress, Endpoint seed) {
        try (DatagramSocket probe = new DatagramSocket()) {
            probe.connect(new InetSocketAddress(seedAddress, seed.port()));
            return Hosts.literal(probe.getLocalAddress());
        } catch (IOException e) {
            throw new TempoException("This host has no route to the seed at " + seed + ": " + e.getMessage(), e);
        }
    }

    public TempoException cannotListen(int onPort, Throwable cause) {
        Throwable root = cause;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return new TempoException(
                "This node cannot listen at " + Hosts.literal(address) + ":" + onPort + ": " + root.getMessage(),
                cause);
    }
}
