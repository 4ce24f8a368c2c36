package io.tempo.pekko.internal.tcp;

import io.tempo.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Sends frames to one other node and reads its frames. The connection underneath can be replaced at any time. */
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
    private final FrameReader reader;
    private final FrameWriter writer = new FrameWriter();
    private volatile @Nullable Connection connection;
    private volatile boolean isSocketFull;
    private volatile boolean hasHeard;

    private record Connection(SelectionKey key, SocketStream stream) {}

    DirectPeer(int node, Wire.Listener frames) {
        reader = new FrameReader(frame -> frames.onFrame(node, frame));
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

    boolean hasEverConnected() {
        return connection != null;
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
        if (!isSocketFull) {
            flush();
        }
    }

    void sendHeartbeat(int kind) {
        writer.addHeartbeat(kind);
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
            hasHeard = true;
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

    private static void drop(@Nullable Connection broken) {
        if (broken != null) {
            Channels.closeQuietly(broken.key.channel());
            broken.key.selector().wakeup();
        }
    }
}
