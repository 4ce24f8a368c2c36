package io.tempo.internal.stored;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.element.Runner;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Store;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loads and saves the elements of one stored array on one node. */
public final class StoredArray {
    /** Each element that waits for the store keeps a thread. Beyond this many, further calls stay in their queues. */
    private static final int MOST_WAITING = 4096;

    private final NodeContext node;
    private final Membership membership;
    private final StoreClient client;
    private final StoreClient.Table table;
    private final Id id;
    private final Class<?> type;
    private final RowCodec codec;
    private final long maxStalenessNanos;
    private final AtomicInteger waiting = new AtomicInteger();

    /** {@code liveArrays} lists the job's keyed arrays, to which the proxies in a row may refer. */
    public StoredArray(
            NodeContext node,
            Membership membership,
            StoreClient client,
            long storeId,
            Id id,
            Class<?> type,
            Supplier<List<Id>> liveArrays) {
        this.node = node;
        this.membership = membership;
        this.client = client;
        this.table = new StoreClient.Table(id.name(), storeId);
        this.id = id;
        this.type = type;
        this.codec = new RowCodec(node, id, liveArrays);
        this.maxStalenessNanos = TimeUnit.NANOSECONDS.convert(node.config().getDuration("tempo.store.max-staleness"));
    }

    /** Makes the object of an element that the store lacks. */
    public interface Factory {
        Object make() throws Exception;
    }

    /**
     * Returns the running element from the store, or else from the factory. It returns null if there is neither a row nor a
     * factory.
     */
    public @Nullable StoredElement load(Runner runner, @Nullable Factory factory) throws Exception {
        while (true) {
            long readAtNanos = node.scheduler().nowNanos();
            Store.Row found = read(runner);
            RowWriter row = new RowWriter(
                    client,
                    table.array(),
                    runner.key().bytes(),
                    found == null ? Store.NO_ROW : found.version(),
                    readAtNanos);
            if (found == null) {
                return factory == null ? null : new StoredElement(factory.make(), row, null);
            }
            boolean followsLoss = membership.losses() > 0 || client.hasJoinedAfterLoss();
            if (!followsLoss || takeOver(runner, row, found.state())) {
                Object object = decode(runner, found.state());
                // An equal object can have other bytes in this job, and a call that only reads must not seem to change
                // it.
                return new StoredElement(object, row, encode(runner, object));
            }
        }
    }

    /**
     * Gives a row a new version, and returns false if it has changed since it was read. A node that was taken for lost may
     * still be writing it. That write must fail, and not the first call on this node.
     */
    private boolean takeOver(Runner runner, RowWriter row, byte[] state) throws ReadFailedException {
        row.write(state);
        StoreResult<Boolean> result = await(runner, row.lastCommit());
        if (result.hasFailed() && !result.equals(RowWriter.CONFLICT)) {
            throw new ReadFailedException(result);
        }
        return !result.hasFailed();
    }

    private Store.@Nullable Row read(Runner runner) throws ReadFailedException {
        StoreResult<Store.Row> result =
                await(runner, client.read(table, runner.key().bytes()));
        if (result.hasFailed()) {
            throw new ReadFailedException(result);
        }
        return result.value();
    }

    private Object decode(Runner runner, byte[] state) {
        try {
            Object object = codec.decode(state);
            if (!type.isInstance(object)) {
                throw new TempoException(
                        "it holds a " + object.getClass().getName() + ", which is no " + type.getName());
            }
            return object;
        } catch (TempoException e) {
            throw new TempoException(
                    "The row of " + nameOf(runner) + " cannot be used, and is left as it is: " + e.getMessage() + ".",
                    e.getCause());
        }
    }

    private byte[] encode(Runner runner, Object object) {
        try {
            return codec.encode(object);
        } catch (TempoException e) {
            throw new TempoException(nameOf(runner) + " cannot be stored: " + e.getMessage(), e.getCause());
        }
    }

    /** Tells whether the object in memory may serve a call. It asks the store if that has not confirmed it for long. */
    public boolean isCurrent(Runner runner, StoredElement element) throws ReadFailedException {
        RowWriter row = element.row;
        if (node.scheduler().nowNanos() - row.confirmedAtNanos() < maxStalenessNanos) {
            return !row.hasFailed();
        }
        if (awaitCommit(runner, element).hasFailed()) {
            return false;
        }
        long readAtNanos = node.scheduler().nowNanos();
        Store.Row found = read(runner);
        if (found == null || found.version() != row.version()) {
            return false;
        }
        row.confirm(readAtNanos);
        return true;
    }

    /** Begins to write the object if its encoding has changed. Throws if it cannot be encoded. */
    public void save(Runner runner, StoredElement element) {
        byte[] state = encode(runner, element.object());
        if (!Arrays.equals(state, element.state)) {
            element.state = state;
            element.row.write(state);
        }
    }

    /** Begins to delete the element's row. */
    public void delete(StoredElement element) {
        if (element.isInStore()) {
            element.row.write(null);
        }
    }

    /** Waits for {@link StoredElement#lastCommit}. */
    public StoreResult<Boolean> awaitCommit(Runner runner, StoredElement element) {
        return await(runner, element.lastCommit());
    }

    private <T> T await(Runner runner, Signal<T> answer) {
        Runnable wait = () -> runner.awaitRuntime(answer, "for the store");
        try {
            if (waiting.incrementAndGet() > MOST_WAITING && !answer.hasFired()) {
                runner.runWithLanePaused(wait);
            } else {
                wait.run();
            }
        } finally {
            waiting.decrementAndGet();
        }
        return requireNonNull(answer.value());
    }

    private ChareRef nameOf(Runner runner) {
        return runner.key().addressIn(id);
    }

    /** Counts the rows of the whole array. */
    public Signal<StoreResult<Long>> count() {
        return client.scan(table, store -> store.count(table.array()));
    }

    /** Lists the keys of the whole array. */
    public Signal<StoreResult<List<byte[]>>> keys() {
        return client.scan(table, store -> store.keys(table.array()));
    }
}
