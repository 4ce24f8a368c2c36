package io.tempo.internal.stored;

import io.tempo.internal.sync.Signal;
import io.tempo.spi.Store;
import org.jspecify.annotations.Nullable;

/**
 * Writes the successive states of one element to its row. At most one write is under way, and of the states that come
 * meanwhile only the last is written. After a failure it writes nothing more, since later states build on the lost one.
 */
final class RowWriter {
    static final StoreResult<Boolean> COMMITTED = StoreResult.of(true);
    static final StoreResult<Boolean> CONFLICT = StoreResult.failed(
            "Another node or job has changed its row meanwhile. The call has not changed the stored element.");

    private static final Signal<StoreResult<Boolean>> NOTHING_TO_COMMIT = Signal.fired(COMMITTED);

    private final StoreClient client;
    private final String array;
    private final byte[] key;

    // Guarded by this.
    private long version;
    private long confirmedAtNanos;
    private Signal<StoreResult<Boolean>> lastCommit = NOTHING_TO_COMMIT;
    private boolean hasFailed;

    /** The commit of {@link #pendingState}, while that has not begun. */
    private @Nullable Signal<StoreResult<Boolean>> pending;

    private byte @Nullable [] pendingState;
    private @Nullable Signal<StoreResult<Boolean>> running;
    private long runningVersion;

    RowWriter(StoreClient client, String array, byte[] key, long version, long readAtNanos) {
        this.client = client;
        this.array = array;
        this.key = key;
        this.version = version;
        this.confirmedAtNanos = readAtNanos;
    }

    /** Has a state written, or with null the row deleted. {@link #lastCommit} then tells the result. */
    void write(byte @Nullable [] state) {
        synchronized (this) {
            if (hasFailed) {
                return;
            }
            pendingState = state;
            if (pending != null) {
                return;
            }
            pending = new Signal<>();
            lastCommit = pending;
            if (running != null) {
                return;
            }
        }
        client.write(this);
    }

    /** Fires when all states so far are committed, or one of them has failed. */
    synchronized Signal<StoreResult<Boolean>> lastCommit() {
        return lastCommit;
    }

    synchronized int pendingBytes() {
        return pendingState == null ? 0 : pendingState.length;
    }

    synchronized Store.Write begin(long newVersion) {
        Store.Write write = new Store.Write(array, key, version, newVersion, pendingState);
        running = pending;
        runningVersion = pendingState == null ? Store.NO_ROW : newVersion;
        pending = null;
        pendingState = null;
        return write;
    }

    /** Takes the result of the write that began at {@code startNanos}. */
    void end(StoreResult<Boolean> result, long startNanos) {
        Signal<StoreResult<Boolean>> ended;
        Signal<StoreResult<Boolean>> next;
        synchronized (this) {
            ended = running;
            next = pending;
            running = null;
            hasFailed = result.hasFailed();
            if (!hasFailed) {
                version = runningVersion;
                confirmedAtNanos = startNanos;
            }
        }
        if (ended != null) {
            ended.fire(result);
        }
        if (next != null && result.hasFailed()) {
            next.fire(result);
        } else if (next != null) {
            client.write(this);
        }
    }

    synchronized boolean hasFailed() {
        return hasFailed;
    }

    /** Returns the version of the last commit, or else the one that was read. */
    synchronized long version() {
        return version;
    }

    /** Returns a time at or after which the row had {@link #version}. */
    synchronized long confirmedAtNanos() {
        return confirmedAtNanos;
    }

    synchronized void confirm(long readAtNanos) {
        confirmedAtNanos = readAtNanos;
    }
}
