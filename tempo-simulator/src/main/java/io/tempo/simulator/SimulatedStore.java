package io.tempo.simulator;

import com.typesafe.config.Config;
import io.tempo.spi.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A database in memory, which all nodes of a simulation share. A request takes virtual time, and never opens a file. */
final class SimulatedStore {
    /** The rows of the stores that have a name. They last as long as the JVM, so that a later job finds them. */
    private static final Map<String, Rows> NAMED = new ConcurrentHashMap<>();

    private final Rows rows;
    private final long latencyNanos;
    private final long id;
    private final AtomicInteger outages = new AtomicInteger();

    /** For each array, its rows in the order of their keys. Its own lock guards it. */
    private static final class Rows {
        final Map<String, Map<byte[], Store.Row>> byArray = new HashMap<>();

        Map<byte[], Store.Row> of(String array) {
            return byArray.computeIfAbsent(array, unused -> new TreeMap<>(Arrays::compare));
        }
    }

    SimulatedStore(Config settings) {
        String name = settings.getString("store");
        this.rows = name.isEmpty() ? new Rows() : NAMED.computeIfAbsent(name, unused -> new Rows());
        this.latencyNanos = settings.getDuration("store-latency", TimeUnit.NANOSECONDS);
        this.id = name.hashCode();
    }

    /** All requests fail while more outages have begun than ended. */
    void countOutage(boolean hasBegun) {
        outages.addAndGet(hasBegun ? 1 : -1);
    }

    /** {@code sleep} lets some nanoseconds pass for the calling thread, and throws if its node is dead. */
    Store newClient(LongConsumer sleep) {
        return new Client(sleep);
    }

    private final class Client implements Store {
        private final LongConsumer sleep;

        Client(LongConsumer sleep) {
            this.sleep = sleep;
        }

        /** The work is done half way, so a node can die, or the store go down, before it or between it and the answer. */
        private <T> T request(boolean isCommit, Supplier<T> work) throws IOException {
            sleep.accept(latencyNanos / 2);
            if (outages.get() > 0) {
                throw new IOException("The simulated store is down.");
            }
            T answer;
            synchronized (rows) {
                answer = work.get();
            }
            sleep.accept(latencyNanos / 2);
            if (isCommit && outages.get() > 0) {
                throw new UnknownCommitException("The simulated store has gone down during the commit.", null);
            }
            return answer;
        }

        @Override
        public long id() {
            return id;
        }

        @Override
        public List<@Nullable Row> read(String array, List<byte[]> keys) throws IOException {
            return request(false, () -> {
                List<@Nullable Row> found = new ArrayList<>();
                keys.forEach(key -> found.add(rows.of(array).get(key)));
                return found;
            });
        }

        @Override
        public List<WriteResult> write(List<Write> writes) throws IOException {
            return request(true, () -> writes.stream().map(this::apply).toList());
        }

        private WriteResult apply(Write write) {
            Map<byte[], Row> table = rows.of(write.array());
            Row row = table.get(write.key());
            byte[] state = write.state();
            if ((row == null ? NO_ROW : row.version()) != write.expectedVersion()) {
                return WriteResult.CONFLICT;
            }
            if (state == null) {
                table.remove(write.key());
            } else {
                table.put(write.key(), new Row(write.version(), state));
            }
            return WriteResult.COMMITTED;
        }

        @Override
        public long count(String array) throws IOException {
            return request(false, () -> rows.of(array).size());
        }

        @Override
        public List<byte[]> keys(String array) throws IOException {
            return request(false, () -> List.copyOf(rows.of(array).keySet()));
        }

        @Override
        public void close() {}
    }
}
