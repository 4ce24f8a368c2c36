package io.tempo.internal.stored;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.job.JobState;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Store;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One node's access to the job's store, which it opens at the first request. No method blocks. Reads, writes and scans each
 * have a background strand, so none of them waits for another, and no database call holds a carrier of the chares.
 */
public final class StoreClient {
    private static final String NOT_STORED = " The call has not changed the stored element.";
    private static final String MAYBE_STORED = " The call may or may not have changed the stored element.";

    private final NodeContext node;
    private final BatchQueue<Read> reads;
    private final BatchQueue<RowWriter> writes;
    private final BatchQueue<Runnable> scans;

    // Guarded by this.
    private @Nullable Store store;
    private boolean isClosed;

    private volatile boolean hasJoinedAfterLoss;

    /** Only the strand of the writes uses it. */
    private long lastVersion = Store.NO_ROW;

    /**
     * Where an array's rows are.
     *
     * @param storeId the {@link Store#id} that the array's creator has seen
     */
    record Table(String array, long storeId) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Read(Table table, byte[] key, Signal<StoreResult<Store.Row>> done) {}

    interface Scan<T> {
        T run(Store store) throws IOException;
    }

    /** {@code ofWire} is the store that the node's wire supplies, if it does. */
    @SuppressWarnings("NullAway") // The queues call this object only once they get a request.
    public StoreClient(NodeContext node, JobState job, Optional<Store> ofWire) {
        this.node = node;
        this.store = ofWire.orElse(null);
        this.reads = new BatchQueue<>(node, job, "store reader", read -> 0, this::readAll);
        this.writes = new BatchQueue<>(node, job, "store writer", RowWriter::pendingBytes, this::writeAll);
        this.scans = new BatchQueue<>(node, job, "store scanner", scan -> 0, batch -> batch.forEach(Runnable::run));
    }

    private synchronized Store store() throws IOException {
        if (isClosed) {
            throw new IOException("The job is closed.");
        }
        if (store == null) {
            store = ServiceLoader.load(Store.Provider.class, node.classLoader())
                    .findFirst()
                    .orElseThrow(() -> new IOException("Stored elements need a store, which nothing on the class path"
                            + " provides. Add the dependency io.tempo:tempo-store."))
                    .open(node.config());
        }
        return store;
    }

    /** Two nodes with a file each would both work, until an element moved and its state seemed to be gone. */
    private Store storeOf(Table table) throws IOException {
        Store own = store();
        if (own.id() != table.storeId) {
            throw new IOException("Node " + node.index() + " has another database than the one in which "
                    + table.array + " was made. All nodes must reach the same one at tempo.store.url. A SQLite file"
                    + " serves only one host, and a relative path only one working directory.");
        }
        return own;
    }

    /** Says that the job has lost a node before this one joined, which this node's membership does not count. */
    public void noteEarlierLoss() {
        hasJoinedAfterLoss = true;
    }

    boolean hasJoinedAfterLoss() {
        return hasJoinedAfterLoss;
    }

    /** Connects, and answers with the {@link Store#id}. */
    public Signal<StoreResult<Long>> id() {
        return scan(null, Store::id);
    }

    /** With a table, it first checks that this node has that table's store. */
    <T> Signal<StoreResult<T>> scan(@Nullable Table table, Scan<T> scan) {
        Signal<StoreResult<T>> done = new Signal<>();
        scans.add(() -> {
            try {
                done.fire(StoreResult.of(scan.run(table == null ? store() : storeOf(table))));
            } catch (IOException | RuntimeException | Error thrown) {
                done.fire(StoreResult.failed(thrown, ""));
            }
        });
        return done;
    }

    /** The value of the answer is null if there is no such row. */
    Signal<StoreResult<Store.Row>> read(Table table, byte[] key) {
        Read read = new Read(table, key, new Signal<>());
        reads.add(read);
        return read.done;
    }

    private void readAll(List<Read> batch) {
        batch.stream()
                .collect(Collectors.groupingBy(Read::table, LinkedHashMap::new, Collectors.toList()))
                .forEach(this::readFrom);
    }

    private void readFrom(Table table, List<Read> batch) {
        try {
            List<Store.@Nullable Row> rows = storeOf(table)
                    .read(table.array, batch.stream().map(Read::key).toList());
            for (int at = 0; at < batch.size(); at++) {
                batch.get(at).done.fire(StoreResult.of(rows.get(at)));
            }
        } catch (IOException | RuntimeException | Error thrown) {
            batch.forEach(read -> read.done.fire(StoreResult.failed(thrown, "")));
        }
    }

    /** Queues a row that has a pending write. A row is always read before it is written, which checks its table. */
    void write(RowWriter row) {
        writes.add(row);
    }

    private void writeAll(List<RowWriter> batch) {
        long startNanos = node.scheduler().nowNanos();
        List<StoreResult<Boolean>> results;
        try {
            List<Store.Write> begun =
                    batch.stream().map(row -> row.begin(nextVersion())).toList();
            results = store().write(begun).stream().map(StoreClient::explain).toList();
        } catch (IOException | RuntimeException | Error thrown) {
            boolean isKnown = thrown instanceof IOException && !(thrown instanceof Store.UnknownCommitException);
            results =
                    Collections.nCopies(batch.size(), StoreResult.failed(thrown, isKnown ? NOT_STORED : MAYBE_STORED));
        }
        for (int at = 0; at < batch.size(); at++) {
            batch.get(at).end(results.get(at), startNanos);
        }
    }

    /**
     * Each node counts from a random start. A count for each row would begin again when the row is deleted and inserted, and
     * a stale copy could then match it.
     */
    private long nextVersion() {
        if (lastVersion == Store.NO_ROW) {
            lastVersion = new SecureRandom().nextLong(1, Long.MAX_VALUE / 2);
        }
        return ++lastVersion;
    }

    private static StoreResult<Boolean> explain(Store.WriteResult result) {
        return switch (result) {
            case COMMITTED -> RowWriter.COMMITTED;
            case CONFLICT -> RowWriter.CONFLICT;
            case UNKNOWN -> StoreResult.failed("The answer to its commit was lost." + MAYBE_STORED);
        };
    }

    public void close() {
        Store opened;
        synchronized (this) {
            isClosed = true;
            opened = store;
        }
        if (opened != null) {
            opened.close();
        }
    }
}
