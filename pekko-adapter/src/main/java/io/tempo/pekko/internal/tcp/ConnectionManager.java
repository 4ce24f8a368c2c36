package io.tempo.pekko.internal.tcp;

import static java.util.Objects.requireNonNull;

import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.wire.FailureDetector;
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
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Opens a direct connection when a {@link DirectPeer} asks for one, accepts those that other nodes open, and closes
 * idle ones. Only the {@link DirectCarrier}'s selector thread uses this class.
 *
 * <p>If two nodes connect to each other at once, the attempt with the higher number wins at both ends, and the other
 * fails before it has carried a frame.
 */
final class ConnectionManager {
    /**
     * With more unfinished handshakes than this, the oldest is closed. That keeps idle connections from using up the
     * file descriptors.
     */
    private static final int MAX_UNAUTHENTICATED = 256;

    /** A connection is closed when nothing has arrived on it for this many failure timeouts. */
    private static final int IDLE_TIMEOUTS = 10;

    private final Selector selector;
    private final int self;
    private final Secret secret;
    private final @Nullable TlsEngines tls;
    private final Inbound inbound;
    private final Peers peers;
    private final List<Endpoint> endpoints;
    private final FailureDetector detector;
    private final long handshakeTicks;
    private final long idleTicks;
    private final Map<Integer, Connection> connections = new HashMap<>();
    private final SequencedSet<Handshake> accepted = new LinkedHashSet<>();

    /** The state of the connection to one node. */
    private static final class Connection {
        final int node;
        final DirectPeer peer;

        /** The number of this node's latest attempt, and that of the latest attempt of either node that succeeded. */
        long lastOwnAttempt;

        long lastAccepted;

        /** Whether the peer is listed as connected. */
        boolean isOpen;

        boolean mayConnect = true;
        long unusedTicks;

        @Nullable
        Handshake connecting;

        Connection(int node, DirectPeer peer) {
            this.node = node;
            this.peer = peer;
        }

        /** Tells whether an attempt of the other node is no replay, and wins over one of this node that is under way. */
        boolean admits(HandshakeMessage message) {
            boolean awaitsReply = connecting != null && connecting.isStreamReady;
            return !message.isReply() && message.attempt() > Math.max(lastAccepted, awaitsReply ? lastOwnAttempt : 0);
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
                        HandshakeMessage message = HandshakeMessage.firstAfter(
                                Math.max(outgoing.lastOwnAttempt, outgoing.lastAccepted), self, outgoing.node);
                        outgoing.lastOwnAttempt = message.attempt();
                        send(message);
                    }
                }
                stream.read(received);
                if (!received.hasRemaining()) {
                    Connection connection = verify(HandshakeMessage.fromSignedBytes(received.array(), secret));
                    deregister();
                    open(connection, key, stream);
                }
            } catch (IOException e) {
                fail(e);
            }
        }

        private Connection verify(@Nullable HandshakeMessage message) throws IOException {
            // A lost node is refused, since it would take a handshake for a sign that the job still wants it. So is a
            // new
            // node that this one has not heard of yet, which tries again.
            if (message != null
                    && message.to() == self
                    && message.from() < endpoints.size()
                    && !inbound.isLost(message.from())) {
                Connection connection = connectionTo(message.from());
                boolean isExpected = outgoing == null
                        ? connection.admits(message)
                        : connection.equals(outgoing) && message.attempt() == connection.lastOwnAttempt;
                if (isExpected) {
                    if (outgoing == null) {
                        send(message.reply());
                    }
                    connection.lastAccepted = message.attempt();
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
            // A node keeps its port open as long as it runs, so a refusal means that it has ended. Before the first
            // connection, it can also come from a firewall or from a proxy that is not ready.
            if (outgoing != null && outgoing.lastAccepted > 0 && isRefusal(cause)) {
                detector.onPortClosed(outgoing.node);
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
            Peers peers,
            List<Endpoint> endpoints,
            FailureDetector detector,
            Duration failureTimeout) {
        this.selector = selector;
        this.self = self;
        this.secret = secret;
        this.tls = tls;
        this.inbound = inbound;
        this.peers = peers;
        this.endpoints = endpoints;
        this.detector = detector;
        long timeoutTicks = failureTimeout.dividedBy(FailureDetector.TICK);
        this.handshakeTicks = timeoutTicks / 3 + 1;
        this.idleTicks = IDLE_TIMEOUTS * timeoutTicks;
    }

    private Connection connectionTo(int node) {
        Connection connection = connections.get(node);
        if (connection == null) {
            connection = new Connection(node, peers.get(node));
            connections.put(node, connection);
        }
        return connection;
    }

    private void open(Connection connection, SelectionKey key, SocketStream stream) {
        if (connection.connecting != null) {
            connection.connecting.abandon();
        }
        connection.mayConnect = true;
        connection.unusedTicks = 0;
        // The peer is listed first, since listing can run out of heap, and an unlisted connection is never written to
        // again once it is full.
        if (!connection.isOpen) {
            peers.addConnected(connection.peer);
            connection.isOpen = true;
        }
        connection.peer.attach(key, stream);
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
            if (accepted.size() > MAX_UNAUTHENTICATED + endpoints.size()) {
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

    /** Connects to the nodes for which there is something to send: at once, and after a failure once a tick. */
    void connectWanted() {
        for (int node = 0; node < endpoints.size(); node++) {
            if (peers.find(node) != null) {
                connectIfWanted(connectionTo(node));
            }
        }
    }

    private void connectIfWanted(Connection connection) {
        if (connection.peer.isConnected()) {
            connection.peer.takeRequest();
            return;
        }
        if (connection.isOpen) {
            peers.removeConnected(connection.peer);
            connection.isOpen = false;
            // If node 0 has ended, it refuses the new connection, and so this node finds out at once.
            if (connection.node == 0 && detector.isWatching(0)) {
                connection.peer.requestConnection();
            }
        }
        if (connection.mayConnect
                && connection.connecting == null
                && !inbound.isLost(connection.node)
                && connection.peer.takeRequest()) {
            connection.mayConnect = false;
            connect(connection);
        }
    }

    private void connect(Connection connection) {
        try {
            Handshake handshake = new Handshake(SocketChannel.open(), connection);
            connection.connecting = handshake;
            handshake.register(SelectionKey.OP_CONNECT);
            Endpoint endpoint = endpoints.get(connection.node);
            if (handshake.channel.connect(new InetSocketAddress(endpoint.host(), endpoint.dataPort()))) {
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
        if (!accepted.isEmpty()) {
            List.copyOf(accepted).forEach(this::age);
        }
        for (Connection connection : connections.values()) {
            tick(connection);
        }
    }

    private void tick(Connection connection) {
        if (connection.connecting != null) {
            age(connection.connecting);
        }
        if (!connection.isOpen) {
            connection.mayConnect = true;
            connectIfWanted(connection);
            return;
        }
        connection.unusedTicks = connection.peer.takeUse() ? 0 : connection.unusedTicks + 1;
        // A silent node gets a new connection. A firewall that has forgotten the old one silently drops its packets,
        // but lets a new one through.
        boolean isSilent = detector.isHalfwayToLoss(connection.node)
                && !inbound.isLost(connection.node)
                && !connection.peer.hasReportedFullHeap();
        if (isSilent || connection.unusedTicks > idleTicks) {
            connection.peer.disconnect();
        }
    }

    private void age(Handshake handshake) {
        if (++handshake.ageTicks > handshakeTicks) {
            handshake.abandon();
        }
    }
}
