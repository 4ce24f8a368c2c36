package io.tempo.pekko;

import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The traffic with one other node, on the connection that it has at the moment. */
final class DirectPeer {
    /*
     * Any thread reads or writes, if it can take the flag for that. Nobody waits for a flag, since a virtual thread that
     * parks may get no carrier again for as long as chares compute.
     *
     * No frame is stranded: a sender queues and then tries the flag, and its holder lets go and then looks at the queue.
     * The key is read while the flag is held, so the reader and the writer never go back to an older connection.
     */
    private final AtomicBoolean isReading = new AtomicBoolean();
    private final AtomicBoolean isWriting = new AtomicBoolean();
    private final FrameReader reader;
    private final FrameWriter writer = new FrameWriter();
    private volatile @Nullable SelectionKey key;
    private volatile boolean isSocketFull;
    private volatile boolean hasHeard;

    DirectPeer(int node, Inbound inbound) {
        reader = new FrameReader(frame -> inbound.onFrame(node, frame), inbound::onHeapFull);
    }

    /** Replaces the connection with one whose handshake is done. */
    void attach(SelectionKey connection) {
        disconnect();
        connection.attach(this);
        connection.interestOps(SelectionKey.OP_READ);
        hasHeard = true;
        key = connection;
        flush();
    }

    boolean isConnected() {
        SelectionKey current = key;
        return current != null && current.isValid();
    }

    void disconnect() {
        drop(key);
    }

    void send(byte[] frame) {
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
        return isConnected() && (isSocketFull || writer.hasQueued());
    }

    void flush() {
        while (isWriting.compareAndSet(false, true)) {
            SelectionKey current = key;
            boolean wasFull = isSocketFull;
            boolean isFull = false;
            boolean isBroken = false;
            try {
                if (current == null || !current.isValid()) {
                    return;
                }
                isFull = !writer.writeTo((SocketChannel) current.channel());
                isSocketFull = isFull;
            } catch (IOException e) {
                isBroken = true;
            } finally {
                isWriting.set(false);
            }
            if (isBroken) {
                drop(current);
            } else if (isFull && !wasFull && current != null) {
                current.selector().wakeup();
            }
            if (isBroken || isFull || !writer.hasQueued()) {
                return;
            }
        }
    }

    /** Tells whether the caller read anything. */
    boolean read() {
        if (!isReading.compareAndSet(false, true)) {
            return false;
        }
        SelectionKey current = key;
        try {
            if (current == null || !current.isValid() || !reader.readFrom((SocketChannel) current.channel())) {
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
     * Tells whether the peer has shown life since the last call. A reader that is held up here is not its fault. A peer
     * whose heap is full counts as silent, so that it is lost if that lasts.
     */
    boolean takeSignOfLife() {
        boolean heard = hasHeard;
        hasHeard = false;
        return (heard || isBeingRead()) && !hasReportedFullHeap();
    }

    /** Asks the selector for room to write only while something waits for it. */
    void updateInterest() {
        SelectionKey current = key;
        try {
            if (current != null && current.isValid()) {
                current.interestOps(SelectionKey.OP_READ | (hasUnsent() ? SelectionKey.OP_WRITE : 0));
            }
        } catch (CancelledKeyException droppedMeanwhile) {
            drop(current);
        }
    }

    private static void drop(@Nullable SelectionKey connection) {
        if (connection != null) {
            Channels.closeQuietly(connection.channel());
            connection.selector().wakeup();
        }
    }
}
