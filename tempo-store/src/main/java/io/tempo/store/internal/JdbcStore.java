package io.tempo.store.internal;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.tempo.spi.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A store in a SQL database. It repeats a request after a transient failure, until the timeout. */
final class JdbcStore implements Store {
    /** The version of the tables. docs/checkpoint-format.md describes them. */
    private static final int FORMAT = 1;

    /** One each for the node's reads, writes and scans. */
    private static final int CONNECTIONS = 3;

    private final Database database;
    private final String url;
    private final Duration timeout;
    private final HikariDataSource pool = new HikariDataSource();

    /** Null until the tables have been made or checked. */
    private volatile @Nullable Long id;

    private interface Request<T> {
        T run(Connection connection) throws SQLException, IOException;
    }

    JdbcStore(Database database, String url, Duration timeout) {
        this.database = database;
        this.url = url;
        this.timeout = timeout;
        pool.setPoolName("tempo-store");
        pool.setDataSource(database.dataSource());
        pool.setConnectionInitSql(database.connectionSetUp());
        pool.setMaximumPoolSize(CONNECTIONS);
        // The pool then connects only for a request that waits, and so has no long back-off left from an outage.
        pool.setMinimumIdle(0);
        pool.setConnectionTimeout(timeout.toMillis());
        pool.setValidationTimeout(timeout.toMillis() / 2);
    }

    @Override
    public long id() throws IOException {
        Long known = id;
        if (known == null) {
            known = withRetries(this::setUp, failure -> {});
            id = known;
        }
        return known;
    }

    /** It makes the tables only if they are missing, so that a user who may not make tables can use existing ones. */
    private long setUp(Connection connection) throws SQLException, IOException {
        try (Statement statement = connection.createStatement()) {
            boolean exists;
            try (ResultSet tables = statement.executeQuery(database.findsTables())) {
                exists = tables.next();
            }
            for (String definition : exists ? List.<String>of() : database.schema()) {
                statement.execute(definition);
            }
            while (true) {
                try (ResultSet row = statement.executeQuery("SELECT format, id FROM tempo_store")) {
                    if (row.next()) {
                        checkFormat(row.getInt(1));
                        return row.getLong(2);
                    }
                }
                statement.execute("INSERT INTO tempo_store VALUES (1, " + FORMAT + ", " + new SecureRandom().nextLong()
                        + ") ON CONFLICT DO NOTHING");
            }
        }
    }

    private void checkFormat(int format) throws IOException {
        if (format != FORMAT) {
            throw new IOException("The database " + url + " has the format " + format
                    + ", which only a later release of Tempo can use.");
        }
    }

    @Override
    public List<@Nullable Row> read(String array, List<byte[]> keys) throws IOException {
        // With the count rounded up, the driver and the server have only a few statements to prepare.
        int slots = Integer.highestOneBit(2 * keys.size() - 1);
        String query = "SELECT key_bytes, version, state FROM tempo_elements WHERE array_name = ? AND key_hash IN (?"
                + ", ?".repeat(slots - 1) + ")";
        List<byte[]> hashes = keys.stream().map(KeyHash::of).toList();
        List<byte[]> padded = IntStream.range(0, slots)
                .mapToObj(at -> hashes.get(at % hashes.size()))
                .toList();
        Map<ByteBuffer, Row> found = query(query, array, padded, rows -> {
            Map<ByteBuffer, Row> byKey = new HashMap<>();
            while (rows.next()) {
                byKey.put(ByteBuffer.wrap(rows.getBytes(1)), new Row(rows.getLong(2), rows.getBytes(3)));
            }
            return byKey;
        });
        List<@Nullable Row> rows = new ArrayList<>();
        keys.forEach(key -> rows.add(found.get(ByteBuffer.wrap(key))));
        return rows;
    }

    @Override
    public long count(String array) throws IOException {
        return query("SELECT count(*) FROM tempo_elements WHERE array_name = ?", array, List.of(), rows -> {
            rows.next();
            return rows.getLong(1);
        });
    }

    @Override
    public List<byte[]> keys(String array) throws IOException {
        return query("SELECT key_bytes FROM tempo_elements WHERE array_name = ?", array, List.of(), rows -> {
            List<byte[]> keys = new ArrayList<>();
            while (rows.next()) {
                keys.add(rows.getBytes(1));
            }
            return keys;
        });
    }

    private interface Reader<T> {
        T read(ResultSet rows) throws SQLException;
    }

    private <T> T query(String query, String array, List<byte[]> hashes, Reader<T> reader) throws IOException {
        return withRetries(
                connection -> {
                    try (PreparedStatement statement = connection.prepareStatement(query)) {
                        statement.setString(1, array);
                        for (int at = 0; at < hashes.size(); at++) {
                            statement.setBytes(2 + at, hashes.get(at));
                        }
                        try (ResultSet rows = statement.executeQuery()) {
                            return reader.read(rows);
                        }
                    }
                },
                failure -> {});
    }

    /**
     * If the answer to a commit is lost, the same writes are made again. They wait for the first attempt if that still runs, and
     * succeed whether or not it was committed.
     */
    @Override
    public List<WriteResult> write(List<Write> writes) throws IOException {
        AtomicBoolean isCommitting = new AtomicBoolean();
        AtomicBoolean mayBeCommitted = new AtomicBoolean();
        boolean[] made;
        try {
            made = withRetries(
                    connection -> database.write(connection, writes, () -> isCommitting.set(true)), failure -> {
                        if (isCommitting.getAndSet(false) && database.mayHaveCommitted(failure)) {
                            mayBeCommitted.set(true);
                        }
                    });
        } catch (IOException e) {
            throw mayBeCommitted.get() ? new UnknownCommitException(requireNonNull(e.getMessage()), e.getCause()) : e;
        }
        WriteResult otherwise = mayBeCommitted.get() ? WriteResult.UNKNOWN : WriteResult.CONFLICT;
        return IntStream.range(0, made.length)
                .mapToObj(at -> made[at] ? WriteResult.COMMITTED : otherwise)
                .toList();
    }

    private <T> T withRetries(Request<T> request, Consumer<SQLException> onFailure) throws IOException {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        while (true) {
            try {
                return attempt(request);
            } catch (SQLException failure) {
                onFailure.accept(failure);
                if (!database.isTransient(failure) || System.nanoTime() - deadlineNanos >= 0) {
                    throw explain(failure);
                }
                LockSupport.parkNanos(database.retryPauseNanos());
            }
        }
    }

    private <T> T attempt(Request<T> request) throws SQLException, IOException {
        try (Connection connection = pool.getConnection()) {
            try {
                return request.run(connection);
            } catch (SQLException failure) {
                if (!database.leavesConnectionUsable(failure)) {
                    pool.evictConnection(connection);
                }
                throw failure;
            }
        }
    }

    /** The pool's own timeout says little. Its cause is the reason why the driver could not connect. */
    private IOException explain(SQLException failure) {
        Throwable cause = failure instanceof SQLTransientConnectionException && failure.getCause() != null
                ? failure.getCause()
                : failure;
        return new IOException("The database " + url + " has failed: " + cause.getMessage(), cause);
    }

    @Override
    public void close() {
        pool.close();
    }
}
