package io.tempo.pekko.internal.tcp;

import static java.util.Objects.requireNonNull;

import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.Inbound;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a direct connection to each other node. A node connects to the nodes with lower indices, and accepts
 * connections from those with higher ones. Only the {@link DirectCarrier}'s selector thread uses this class.
 */
final class ConnectionManager {
    /**
     * With more unfinished handshakes than this, the oldest is closed. That keeps idle connections from using up the
     * file descriptors.
     */
    private static final int MAX_UNAUTHENTICATED = 256;

    private final Selector selector;
    private final int self;
    private final Secret secret;
    private final @Nullable TlsEngines tls;
    private final Inbound inbound;
    private final FailureDetector detector;
    private final long handshakeTicks;
    private final List<Connection> connections = new ArrayList<>();
    private final SequencedSet<Handshake> accepted = new LinkedHashSet<>();

    /** The state of the connection to one node. */
    private static final class Connection {
        final int node;
        final Endpoint endpoint;
        final DirectPeer peer;
        long lastAttempt;
        boolean wasConnected;
        boolean mayConnect = true;

        @Nullable
        Handshake connecting;

        Connection(int node, Endpoint endpoint, DirectPeer peer) {
            this.node = node;
            this.endpoint = endpoint;
            this.peer = peer;
        }

        String address() {
            return endpoint.host() + ":" + endpoint.dataPort();
        }
    }

    /**
     * A connection whose other end has not yet proved that it knows the secret. Only the TLS handshake, if there is one, and one
     * {@link HandshakeMessage} are read from it.
     */
    final class Handshake {
        private final SocketChannel channel;
        private final @Nullable Connection outgoing;
        private final ByteBuffer received = ByteBuffer.allocate(HandshakeMessage.BYTES);
        private @Nullable SocketStream stream;
        private boolean isStreamReady;
        private int ageTicks;

        private Handshake(SocketChannel channel, @Nullable Connection outgoing) {
            this.channel = channel;
            this.outgoing = outgoing;
        }

        private void register(int interest) throws IOException {
            channel.configureBlocking(false);
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            channel.register(selector, interest, this);
        }

        void advance(SelectionKey key) {
            try {
                if (key.interestOps() == SelectionKey.OP_CONNECT) {
                    if (!channel.finishConnect()) {
                        return;
                    }
                    key.interestOps(SelectionKey.OP_READ);
                }
                if (stream == null) {
                    stream = tls == null ? new PlainStream(channel) : new TlsStream(channel, tls, outgoing != null);
                }
                if (!isStreamReady) {
                    if (!stream.shakeHands()) {
                        return;
                    }
                    isStreamReady = true;
                    if (outgoing != null) {
                        send(new HandshakeMessage(self, outgoing.node, ++outgoing.lastAttempt));
                    }
                }
                stream.read(received);
                if (!received.hasRemaining()) {
                    Connection connection = verify(HandshakeMessage.fromSignedBytes(received.array(), secret));
                    deregister();
                    connection.wasConnected = true;
                    connection.mayConnect = true;
                    connection.peer.attach(key, stream);
                }
            } catch (IOException e) {
                fail(e);
            }
        }

        private Connection verify(@Nullable HandshakeMessage message) throws IOException {
            if (message != null && message.to() == self) {
                Connection connection = connections.get(message.from());
                if (connection.equals(outgoing) && message.attempt() == connection.lastAttempt) {
                    return connection;
                }
                if (outgoing == null && connection.node > self && message.attempt() > connection.lastAttempt) {
                    connection.lastAttempt = message.attempt();
                    send(message.reply());
                    return connection;
                }
            }
            throw new ProtocolException("The handshake is forged or stale.");
        }

        private void send(HandshakeMessage message) throws IOException {
            if (!requireNonNull(stream).write(message.toSignedBytes(secret), null)) {
                throw new IOException("A new connection had no room for the handshake.");
            }
        }

        private void fail(Exception cause) {
            abandon();
            // A node keeps its port open as long as it runs, so a refusal means that it has ended. The failure detector
            // would take seconds longer to find that out.
            if (outgoing != null && outgoing.wasConnected && isRefusal(cause)) {
                inbound.onNodeLost(
                        outgoing.node,
                        outgoing.peer.hasReportedFullHeap()
                                ? Fault.FULL_HEAP.description
                                : "it no longer listens at " + outgoing.address());
            }
        }

        private void abandon() {
            Channels.closeQuietly(channel);
            deregister();
        }

        private void deregister() {
            accepted.remove(this);
            if (outgoing != null) {
                outgoing.connecting = null;
            }
        }
    }

    ConnectionManager(
            Selector selector,
            int self,
            Secret secret,
            @Nullable TlsEngines tls,
            Inbound inbound,
            FailureDetector detector,
            Duration failureTimeout) {
        this.selector = selector;
        this.self = self;
        this.secret = secret;
        this.tls = tls;
        this.inbound = inbound;
        this.detector = detector;
        this.handshakeTicks = failureTimeout.toMillis() / FailureDetector.TICK.toMillis() / 3 + 1;
    }

    /** Adds a node. Nodes are added in the order of their indices. */
    void add(Endpoint endpoint, DirectPeer peer) {
        connections.add(new Connection(connections.size(), endpoint, peer));
    }

    private static boolean isRefusal(Exception e) {
        return e instanceof ConnectException && String.valueOf(e.getMessage()).contains("refused");
    }

    /**
     * Accepts a pending connection. Returns false if that fails, as it does when the process is out of file
     * descriptors.
     */
    boolean accept(ServerSocketChannel server) {
        Handshake handshake = null;
        try {
            SocketChannel channel = server.accept();
            if (channel != null) {
                handshake = new Handshake(channel, null);
                handshake.register(SelectionKey.OP_READ);
                accepted.add(handshake);
            }
            if (accepted.size() > MAX_UNAUTHENTICATED + connections.size()) {
                accepted.getFirst().abandon();
            }
            return true;
        } catch (IOException e) {
            if (handshake != null) {
                handshake.abandon();
            }
            return false;
        }
    }

    /** Connects to the nodes that have no connection: at once after one has broken, and then once a tick. */
    void connectMissing() {
        for (int node = 0; node < self; node++) {
            Connection connection = connections.get(node);
            if (connection.mayConnect
                    && connection.connecting == null
                    && !connection.peer.isConnected()
                    && !inbound.isLost(node)) {
                connection.mayConnect = false;
                connect(connection);
            }
        }
    }

    private void connect(Connection connection) {
        try {
            Handshake handshake = new Handshake(SocketChannel.open(), connection);
            connection.connecting = handshake;
            handshake.register(SelectionKey.OP_CONNECT);
            if (handshake.channel.connect(
                    new InetSocketAddress(connection.endpoint.host(), connection.endpoint.dataPort()))) {
                handshake.advance(handshake.channel.keyFor(selector));
            }
        } catch (IOException | UnresolvedAddressException e) {
            if (connection.connecting != null) {
                connection.connecting.fail(e);
            }
        }
    }

    /** Is called after each tick of the failure detector. */
    void tick() {
        List.copyOf(accepted).forEach(this::age);
        for (Connection connection : connections) {
            if (connection.node != self && !inbound.isLost(connection.node)) {
                tick(connection);
            }
        }
    }

    private void tick(Connection connection) {
        connection.mayConnect = true;
        if (connection.connecting != null) {
            age(connection.connecting);
        }
        if (detector.isHalfwayToLoss(connection.node) && connection.node < self) {
            // Try a new connection. A firewall that has forgotten the old one silently drops its packets, but lets a
            // new one through.
            connection.peer.disconnect();
        }
    }

    private void age(Handshake handshake) {
        if (++handshake.ageTicks > handshakeTicks) {
            handshake.abandon();
        }
    }
}
