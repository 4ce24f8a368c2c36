package io.tempo.pekko.internal.tcp;

import static java.util.Objects.requireNonNull;

import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.sync.Uninterruptibly;
import io.tempo.pekko.internal.wire.Carrier;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.Heartbeat;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Wire;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames on TCP connections, of which two nodes have one while they talk. A sender writes to the socket on its own thread, and a
 * waiting chare can read from it by polling. One platform thread, the selector thread, does the remaining reads and
 * writes, and runs the {@link ConnectionManager} and the {@link FailureDetector}.
 */
public final class DirectCarrier implements Carrier {
    /*
     * While the selector thread waits in the selector, each arriving frame wakes it, and the wake-up takes longer than
     * delivering the frame. So as long as chares get their frames by polling, that thread parks for a millisecond at a
     * time and stays out of the selector.
     */
    private static final long BACKOFF_NANOS = 100_000;
    private static final long POLLING_PAUSE_NANOS = 1_000_000;
    private static final long RECENT_POLL_NANOS = 1_000_000;

    private static final long FULL_HEAP_BACKOFF_NANOS = 20_000_000;
    private static final long LATE_TICK_NANOS = 2 * FailureDetector.TICK.toNanos();
    private static final int BACKLOG = 1024;
    private static final Duration FLUSH_TIMEOUT = Duration.ofMillis(300);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

    private final Inbound inbound;
    private final Wire.Listener frames;
    private final @Nullable TlsEngines tls;
    private final Duration failureTimeout;
    private final ServerSocketChannel server;
    private final Selector selector;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private int self;
    private @Nullable Secret secret;
    private Peers peers = new Peers(node -> {
        throw new IllegalStateException("The carrier has not started.");
    });
    private boolean hasThread;
    private volatile boolean isClosing;
    private volatile boolean hasPeerChanged;
    private volatile long lastTickNanos = System.nanoTime();
    private volatile @Nullable Thread pausedThread;

    // These three fields are hints, shared without synchronisation. A stale value can cause a needless pause or
    // wake-up, but cannot lose a frame.
    private int lastPolled;
    private long lastPollNanos;
    private boolean hasPollFoundData;

    /** Makes a carrier without TLS. */
    public DirectCarrier(Binding binding, Duration failureTimeout, Inbound inbound) {
        this(binding, failureTimeout, inbound, inbound, null);
    }

    /** Frames go to {@code frames}, and all other events to {@code inbound}. */
    public DirectCarrier(
            Binding binding, Duration failureTimeout, Inbound inbound, Wire.Listener frames, @Nullable TlsEngines tls) {
        this.inbound = inbound;
        this.frames = frames;
        this.tls = tls;
        this.failureTimeout = failureTimeout;
        ServerSocketChannel opened = null;
        try {
            opened = ServerSocketChannel.open();
            opened.bind(new InetSocketAddress(binding.address(), binding.dataPort()), BACKLOG);
            opened.configureBlocking(false);
            selector = Selector.open();
            server = opened;
        } catch (IOException | RuntimeException e) {
            if (opened != null) {
                Channels.closeQuietly(opened);
            }
            throw binding.cannotListen(binding.dataPort(), e);
        }
    }

    @Override
    public int dataPort() {
        return server.socket().getLocalPort();
    }

    /** A node that connects before {@link #start} waits in the server socket's backlog. */
    @Override
    public void admit(int index, Secret jobSecret) {
        self = index;
        secret = jobSecret;
    }

    @Override
    public void start(List<Endpoint> endpoints, FailureDetector detector) {
        peers = new Peers(node -> new DirectPeer(node, frames, detector, this::onPeerChanged));
        ConnectionManager connections = new ConnectionManager(
                selector, self, requireNonNull(secret), tls, inbound, peers, endpoints, detector, failureTimeout);
        Thread.ofPlatform().name("tempo-direct").daemon().start(() -> run(connections, detector));
        hasThread = true;
    }

    private void onPeerChanged() {
        hasPeerChanged = true;
        selector.wakeup();
        LockSupport.unpark(pausedThread);
    }

    @Override
    public void sendHeartbeat(int node, int heartbeat) {
        peers.get(node).sendHeartbeat(heartbeat);
    }

    @Override
    public boolean takeSignOfLife(int node) {
        DirectPeer peer = peers.find(node);
        return peer != null && peer.takeSignOfLife();
    }

    @Override
    public boolean hasReportedFullHeap(int node) {
        DirectPeer peer = peers.find(node);
        return peer != null && peer.hasReportedFullHeap();
    }

    /**
     * The selector thread reports a full heap in its ticks. This takes over when the full heap has stalled that thread.
     */
    @Override
    public void onOwnHeapState(boolean isFull) {
        if (System.nanoTime() - lastTickNanos > LATE_TICK_NANOS && isFull) {
            reportFullHeap();
        }
    }

    private void reportFullHeap() {
        for (DirectPeer peer : peers.connected()) {
            peer.sendHeartbeat(Heartbeat.HEAP_FULL);
        }
    }

    @Override
    public int maxFrameBytes() {
        return FrameReader.MAX_FRAME_BYTES;
    }

    @Override
    public void send(int node, ByteBuffer frame) {
        peers.get(node).send(frame);
    }

    public boolean isConnected(int node) {
        DirectPeer peer = peers.find(node);
        return peer != null && peer.isConnected();
    }

    /** Starts to connect to a node, as sending it a frame would. */
    public void requestConnection(int node) {
        peers.get(node).requestConnection();
    }

    /** Each call polls only the next connected peer, so its cost does not grow with their number. */
    @Override
    public boolean poll() {
        DirectPeer[] connected = peers.connected();
        if (connected.length == 0) {
            return false;
        }
        int next = lastPolled + 1;
        next = next < connected.length ? next : 0;
        lastPolled = next;
        DirectPeer peer = connected[next];
        boolean hasRead = false;
        try {
            if (peer.hasUnsent()) {
                peer.flush();
            }
            hasRead = peer.read();
        } catch (OutOfMemoryError e) {
            inbound.onHeapFull();
        }
        if (hasRead) {
            hasPollFoundData = true;
        }
        lastPollNanos = System.nanoTime();
        return hasRead;
    }

    @Override
    public void stopPolling() {
        Thread paused = pausedThread;
        if (paused != null) {
            hasPollFoundData = false;
            LockSupport.unpark(paused);
        }
    }

    private void run(ConnectionManager connections, FailureDetector detector) {
        try {
            server.register(selector, SelectionKey.OP_ACCEPT);
            long nextTickNanos = System.nanoTime();
            while (!isClosing) {
                try {
                    if (System.nanoTime() - nextTickNanos >= 0) {
                        nextTickNanos = System.nanoTime() + FailureDetector.TICK.toNanos();
                        tick(connections, detector);
                    }
                    if (hasPeerChanged) {
                        hasPeerChanged = false;
                        connections.connectWanted();
                    }
                    serve(connections, nextTickNanos);
                } catch (OutOfMemoryError e) {
                    // The unfinished work is repeated later: a ready key stays ready, and a handshake times out and
                    // starts again.
                    hasPeerChanged = true;
                    inbound.onHeapFull();
                    LockSupport.parkNanos(FULL_HEAP_BACKOFF_NANOS);
                }
            }
            long deadlineNanos = System.nanoTime() + FLUSH_TIMEOUT.toNanos();
            while (Arrays.stream(peers.connected()).anyMatch(DirectPeer::hasUnsent)
                    && System.nanoTime() - deadlineNanos < 0) {
                serve(connections, deadlineNanos);
            }
        } catch (IOException | RuntimeException | Error e) {
            inbound.leave("the direct link of node " + self + " failed: " + e);
        } finally {
            release();
        }
    }

    private void tick(ConnectionManager connections, FailureDetector detector) {
        lastTickNanos = System.nanoTime();
        if (!inbound.takeHeapFull() && inbound.fault() == null) {
            detector.tick();
            connections.tick();
            return;
        }
        reportFullHeap();
        if (detector.skipTick() || inbound.fault() != null) {
            inbound.leave(Fault.FULL_HEAP);
        }
    }

    private void serve(ConnectionManager connections, long untilNanos) throws IOException {
        while (hasPollFoundData
                && !hasPeerChanged
                && System.nanoTime() - lastPollNanos < RECENT_POLL_NANOS
                && System.nanoTime() - untilNanos < 0) {
            hasPollFoundData = false;
            pausedThread = Thread.currentThread();
            LockSupport.parkNanos(POLLING_PAUSE_NANOS);
            pausedThread = null;
        }
        for (DirectPeer peer : peers.connected()) {
            peer.updateInterest();
        }
        long millis =
                Math.max(1, Duration.ofNanos(untilNanos - System.nanoTime()).toMillis() + 1);
        selector.select(millis);
        for (SelectionKey key : selector.selectedKeys()) {
            try {
                handle(key, connections);
            } catch (CancelledKeyException droppedMeanwhile) {
                Channels.closeQuietly(key.channel());
            }
        }
        selector.selectedKeys().clear();
    }

    /** A key that cannot be served now stays ready. The thread then pauses briefly, so that it does not spin. */
    private void handle(SelectionKey key, ConnectionManager connections) {
        if (key.attachment() instanceof DirectPeer peer) {
            if (key.isWritable()) {
                peer.flush();
            }
            if (key.isReadable() && !peer.read() && peer.isBeingRead()) {
                LockSupport.parkNanos(BACKOFF_NANOS);
            }
        } else if (key.attachment() instanceof ConnectionManager.Handshake handshake) {
            if (key.isValid()) {
                handshake.advance(key);
            }
        } else if (!connections.accept(server)) {
            LockSupport.parkNanos(BACKOFF_NANOS);
        }
    }

    private void release() {
        List.copyOf(selector.keys()).forEach(key -> Channels.closeQuietly(key.channel()));
        Channels.closeQuietly(server);
        Channels.closeQuietly(selector);
        stopped.complete(true);
    }

    @Override
    public void close() {
        isClosing = true;
        if (!hasThread) {
            release();
        } else {
            selector.wakeup();
            Uninterruptibly.await(stopped, CLOSE_TIMEOUT);
        }
    }
}
