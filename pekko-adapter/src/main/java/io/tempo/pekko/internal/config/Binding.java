package io.tempo.pekko.internal.config;

import io.tempo.TempoException;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * The address and ports on which this node listens, and the {@code host} name at which the other nodes reach it. A port
 * of 0 means any free port.
 */
public record Binding(String host, InetAddress address, int port, int dataPort) {
    private static final Duration LOOKUP_PAUSE = Duration.ofMillis(500);

    /** Throws if the settings would open the job to a network without protecting it. */
    public static Binding of(ClusterSettings settings) {
        Endpoint seed = settings.seed;
        if (seed == null) {
            InetAddress loopback = InetAddress.getLoopbackAddress();
            return new Binding(literal(loopback), loopback, 0, 0);
        }
        InetAddress seedAddress = lookUp(settings, "seed", seed.host());
        requireProtection(settings, "seed", seedAddress);
        boolean isSeed = !settings.isWorker;
        String host =
                isSeed ? seed.host() : settings.host.isEmpty() ? localAddressTowards(seedAddress, seed) : settings.host;
        String key = settings.bindHost.isEmpty() ? "host" : "bind-host";
        InetAddress address = lookUp(settings, key, settings.bindHost.isEmpty() ? host : settings.bindHost);
        requireProtection(settings, key, address);
        return new Binding(host, address, isSeed ? seed.port() : settings.port, settings.dataPort);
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
            return literal(probe.getLocalAddress());
        } catch (IOException e) {
            throw new TempoException("This host has no route to the seed at " + seed + ": " + e.getMessage(), e);
        }
    }

    private static String literal(InetAddress address) {
        return address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress();
    }

    public TempoException cannotListen(int onPort, Throwable cause) {
        Throwable root = cause;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return new TempoException(
                "This node cannot listen at " + literal(address) + ":" + onPort + ": " + root.getMessage(), cause);
    }
}
