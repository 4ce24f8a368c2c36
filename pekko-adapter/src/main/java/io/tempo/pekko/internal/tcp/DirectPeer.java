package io.tempo.pekko.internal.tcp;

import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Sends frames to one other node and reads its frames. It asks for a connection when it has something to send and
 * has none. The connection can be replaced at any time.
 */
final class DirectPeer {
    /*
     * Any thread may read or write, if it can set isReading or isWriting. No thread waits for these flags: a virtual
     * thread that parks may not run again for as long as chares keep the cores busy.
     *
     * No frame stays behind in the queue: a sender first queues its frame and then tries to set isWriting, and the
     * thread that has set the flag first clears it and then checks the queue again.
     *
     * A thread reads the connection only while it holds a flag, so the reader and the writer never go back to an older
     * connection.
     */
    private final AtomicBoolean isReading = new AtomicBoolean();
    private final AtomicBoolean isWriting = new AtomicBoolean();
    private final Runnable onChange;
    private final FrameReader reader;
    private final FrameWriter writer = new FrameWriter();
    private volatile @Nullable Connection connection;
    private volatile boolean isSocketFull;
    private volatile boolean hasHeard;
    private volatile boolean wasUsed;
    private volatile boolean wantsConnection;

    private record Connection(SelectionKey key, SocketStream stream) {}

    /** {@code onChange} runs, on any thread, when this peer wants a connection or has lost one. */
    DirectPeer(int node, Wire.Listener frames, FailureDetector detector, Runnable onChange) {
        this.onChange = onChange;
        reader = new FrameReader(
                frame -> frames.onFrame(node, frame), heartbeat -> detector.onHeartbeat(node, heartbeat));
    }

    /** Replaces the connection with one whose handshake is done. */
    void attach(SelectionKey key, SocketStream stream) {
        disconnect();
        key.attach(this);
        key.interestOps(SelectionKey.OP_READ);
        hasHeard = true;
        connection = new Connection(key, stream);
        flush();
        // Frames may have left the socket along with the handshake.
        read();
    }

    void requestConnection() {
        if (!wantsConnection) {
            wantsConnection = true;
            onChange.run();
        }
    }

    /** Tells whether a connection was requested since the last call, or something still waits for one. */
    boolean takeRequest() {
        boolean wanted = wantsConnection;
        if (wanted) {
            wantsConnection = false;
        }
        return wanted || writer.hasQueued();
    }

    /** Tells whether anything has arrived since the last call. */
    boolean takeUse() {
        boolean used = wasUsed;
        wasUsed = false;
        return used;
    }

    boolean isConnected() {
        Connection current = connection;
        return current != null && current.key.isValid();
    }

    void disconnect() {
        drop(connection);
    }

    void send(ByteBuffer frame) {
        writer.add(frame);
        if (!isSocketFull || !isConnected()) {
            flush();
        }
    }

    void sendHeartbeat(int heartbeat) {
        writer.addHeartbeat(heartbeat);
        flush();
    }

    boolean hasUnsent() {
        return (isSocketFull || writer.hasQueued()) && isConnected();
    }

    void flush() {
        while (isWriting.compareAndSet(false, true)) {
            Connection current = connection;
            boolean wasFull = isSocketFull;
            boolean isFull = false;
            boolean isBroken = false;
            try {
                if (current == null || !current.key.isValid()) {
                    if (writer.hasQueued()) {
                        requestConnection();
                    }
                    return;
                }
                isFull = !writer.writeTo(current.stream);
                if (isFull != wasFull) {
                    isSocketFull = isFull;
                }
            } catch (IOException e) {
                isBroken = true;
            } finally {
                isWriting.set(false);
            }
            if (isBroken) {
                drop(current);
            } else if (isFull && !wasFull && current != null) {
                current.key.selector().wakeup();
            }
            if (isBroken || isFull || !writer.hasQueued()) {
                return;
            }
        }
    }

    /** Reads without blocking, and tells whether this call got any bytes. */
    boolean read() {
        if (!isReading.compareAndSet(false, true)) {
            return false;
        }
        Connection current = connection;
        try {
            if (current == null || !current.key.isValid() || !reader.readFrom(current.stream)) {
                return false;
            }
            if (!hasHeard || !wasUsed) {
                hasHeard = true;
                wasUsed = true;
            }
            return true;
        } catch (IOException e) {
            drop(current);
            return false;
        } finally {
            isReading.set(false);
        }
    }

    boolean isBeingRead() {
        return isReading.get();
    }

    boolean hasReportedFullHeap() {
        return reader.isSenderHeapFull();
    }

    /**
     * Tells whether the peer has been heard from since the last call. If a thread of this node is still busy reading,
     * that counts too, since the delay is not the peer's fault. A peer that reports a full heap counts as silent, so it
     * is declared lost if its heap stays full.
     */
    boolean takeSignOfLife() {
        boolean heard = hasHeard;
        hasHeard = false;
        return (heard || isBeingRead()) && !hasReportedFullHeap();
    }

    /** Has the selector watch for room to write only while there are unsent bytes. */
    void updateInterest() {
        Connection current = connection;
        try {
            if (current != null && current.key.isValid()) {
                current.key.interestOps(SelectionKey.OP_READ | (hasUnsent() ? SelectionKey.OP_WRITE : 0));
            }
        } catch (CancelledKeyException droppedMeanwhile) {
            drop(current);
        }
    }

    private void drop(@Nullable Connection broken) {
        if (broken != null) {
            Channels.closeQuietly(broken.key.channel());
            onChange.run();
        }
    }
}
