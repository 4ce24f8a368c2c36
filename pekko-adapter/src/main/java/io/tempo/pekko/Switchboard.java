package io.tempo.pekko;

import java.io.EOFException;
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
 * Keeps a direct connection to each other node: it dials the lower indices, and answers the higher. Only
 * the carrier's thread uses it.
 */
final class Switchboard {

    /** Beyond this many, the oldest unproven caller is dropped, so that idle strangers cannot use up the descriptors. */
    private static final int MAX_CALLERS = 256;

    private final Selector selector;
    private final int self;
    private final Secret secret;
    private final Inbound inbound;
    private final FailureDetector detector;
    private final long handshakeTicks;
    private final List<Line> lines = new ArrayList<>();
    private final SequencedSet<Handshake> callers = new LinkedHashSet<>();

    /** The state of the connection to one node. */
    private static final class Line {
        final int node;
        final Endpoint endpoint;
        final DirectPeer peer;
        long lastAttempt;
        boolean wasConnected;
        boolean mayDial = true;

        @Nullable
        Handshake dialling;

        Line(int node, Endpoint endpoint, DirectPeer peer) {
            this.node = node;
            this.endpoint = endpoint;
            this.peer = peer;
        }

        String address() {
            return endpoint.host() + ":" + endpoint.dataPort();
        }
    }

    /** A connection whose other end has not proved the secret yet. No more than a greeting is read from it. */
    final class Handshake {
        private final SocketChannel channel;
        private final @Nullable Line dialled;
        private final ByteBuffer heard = ByteBuffer.allocate(Greeting.BYTES);
        private int ageTicks;

        private Handshake(SocketChannel channel, @Nullable Line dialled) {
            this.channel = channel;
            this.dialled = dialled;
        }

        private void register(int interest) throws IOException {
            channel.configureBlocking(false);
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            channel.register(selector, interest, this);
        }

        void advance(SelectionKey key) {
            try {
                if (dialled != null && key.interestOps() == SelectionKey.OP_CONNECT) {
                    if (channel.finishConnect()) {
                        say(new Greeting(self, dialled.node, ++dialled.lastAttempt));
                        key.interestOps(SelectionKey.OP_READ);
                    }
                } else if (channel.read(heard) < 0) {
                    throw new EOFException();
                } else if (!heard.hasRemaining()) {
                    Line line = verify(Greeting.unseal(heard.array(), secret));
                    forget();
                    line.wasConnected = true;
                    line.mayDial = true;
                    line.peer.attach(key);
                }
            } catch (IOException e) {
                fail(e);
            }
        }

        private Line verify(@Nullable Greeting greeting) throws IOException {
            if (greeting != null && greeting.to() == self) {
                Line line = lines.get(greeting.from());
                if (line.equals(dialled) && greeting.attempt() == line.lastAttempt) {
                    return line;
                }
                if (dialled == null && line.node > self && greeting.attempt() > line.lastAttempt) {
                    line.lastAttempt = greeting.attempt();
                    say(greeting.reply());
                    return line;
                }
            }
            throw new ProtocolException("The greeting is forged or stale.");
        }

        private void say(Greeting greeting) throws IOException {
            if (channel.write(greeting.seal(secret)) != Greeting.BYTES) {
                throw new IOException("A new connection had no room for the greeting.");
            }
        }

        private void fail(Exception cause) {
            abandon();
            // A node's port is open for all its life. This is seconds sooner than the failure detector.
            if (dialled != null && dialled.wasConnected && isRefusal(cause)) {
                inbound.onNodeLost(
                        dialled.node,
                        dialled.peer.hasReportedFullHeap()
                                ? Fault.FULL_HEAP.description
                                : "it no longer listens at " + dialled.address());
            }
        }

        private void abandon() {
            Channels.closeQuietly(channel);
            forget();
        }

        private void forget() {
            callers.remove(this);
            if (dialled != null) {
                dialled.dialling = null;
            }
        }
    }

    Switchboard(
            Selector selector,
            int self,
            Secret secret,
            Inbound inbound,
            FailureDetector detector,
            Duration failureTimeout) {
        this.selector = selector;
        this.self = self;
        this.secret = secret;
        this.inbound = inbound;
        this.detector = detector;
        this.handshakeTicks = failureTimeout.dividedBy(FailureDetector.TICK) / 3 + 1;
    }

    /** Adds the next node of the roster. */
    void add(Endpoint endpoint, DirectPeer peer) {
        lines.add(new Line(lines.size(), endpoint, peer));
    }

    private static boolean isRefusal(Exception e) {
        return e instanceof ConnectException && String.valueOf(e.getMessage()).contains("refused");
    }

    /** Tells whether it could take the call. It cannot when the process is out of descriptors. */
    boolean answer(ServerSocketChannel server) {
        Handshake handshake = null;
        try {
            SocketChannel channel = server.accept();
            if (channel != null) {
                handshake = new Handshake(channel, null);
                handshake.register(SelectionKey.OP_READ);
                callers.add(handshake);
            }
            if (callers.size() > MAX_CALLERS + lines.size()) {
                callers.getFirst().abandon();
            }
            return true;
        } catch (IOException e) {
            if (handshake != null) {
                handshake.abandon();
            }
            return false;
        }
    }

    /** Dials at once after a connection has broken, and from then on once a tick. */
    void dialMissing() {
        for (int node = 0; node < self; node++) {
            Line line = lines.get(node);
            if (line.mayDial && line.dialling == null && !line.peer.isConnected() && !inbound.isLost(node)) {
                line.mayDial = false;
                dial(line);
            }
        }
    }

    private void dial(Line line) {
        try {
            Handshake handshake = new Handshake(SocketChannel.open(), line);
            line.dialling = handshake;
            handshake.register(SelectionKey.OP_CONNECT);
            if (handshake.channel.connect(new InetSocketAddress(line.endpoint.host(), line.endpoint.dataPort()))) {
                handshake.advance(handshake.channel.keyFor(selector));
            }
        } catch (IOException | UnresolvedAddressException e) {
            if (line.dialling != null) {
                line.dialling.fail(e);
            }
        }
    }

    /** Follows each tick of the detector. */
    void tick() {
        List.copyOf(callers).forEach(this::age);
        for (Line line : lines) {
            if (line.node != self && !inbound.isLost(line.node)) {
                tick(line);
            }
        }
    }

    private void tick(Line line) {
        line.mayDial = true;
        if (line.dialling != null) {
            age(line.dialling);
        }
        if (detector.isHalfwayToLoss(line.node) && line.node < self) {
            // A firewall that has forgotten a connection drops its packets without a word, and lets a new one through.
            line.peer.disconnect();
        }
    }

    private void age(Handshake handshake) {
        if (++handshake.ageTicks > handshakeTicks) {
            handshake.abandon();
        }
    }
}
