package io.tempo.store.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.spi.Store;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.util.PSQLException;

/** A PostgreSQL server. All writes of a commit go in one statement, and so cost one round trip. */
final class Postgres implements Database {
    /** Takes the changes as six arrays, in which an empty state deletes. It answers with the versions of those it has made. */
    private static final String WRITE = """
            WITH change AS (
                SELECT * FROM unnest(?::text[], ?::bytea[], ?::bytea[], ?::bigint[], ?::bigint[], ?::bytea[])
                    AS change (array_name, key_hash, key_bytes, expected, version, state)),
            deleted AS (
                DELETE FROM tempo_elements AS old USING change
                WHERE length(change.state) = 0 AND old.array_name = change.array_name
                    AND old.key_hash = change.key_hash AND old.version = change.expected
                RETURNING change.version),
            updated AS (
                UPDATE tempo_elements AS old SET version = change.version, state = change.state FROM change
                WHERE length(change.state) > 0 AND change.expected <> 0 AND old.array_name = change.array_name
                    AND old.key_hash = change.key_hash AND old.version IN (change.expected, change.version)
                RETURNING change.version),
            inserted AS (
                INSERT INTO tempo_elements AS old (array_name, key_hash, key_bytes, version, state)
                SELECT array_name, key_hash, key_bytes, version, state FROM change WHERE expected = 0
                ON CONFLICT (array_name, key_hash) DO UPDATE SET version = old.version
                WHERE old.version = excluded.version
                RETURNING old.version)
            SELECT * FROM deleted UNION ALL SELECT * FROM updated UNION ALL SELECT * FROM inserted""";

    private static final byte[] NONE = {};

    /** A broken connection, a server that shuts down or starts, and a deadlock. */
    private static final List<String> TRANSIENT_STATES = List.of("08", "57P", "40");

    /** What the loser gets if two nodes make the tables at the same moment. */
    private static final List<String> DUPLICATE_STATES = List.of("23505", "42P07", "42710");

    private final PGSimpleDataSource source = new PGSimpleDataSource();

    @SuppressWarnings("UnusedException") // An unknown name may be a piece of a password with an & in it.
    Postgres(Address address, Duration timeout) throws IOException {
        try {
            source.setUrl(address.url());
            source.setApplicationName("tempo");
            source.setConnectTimeout((int) timeout.toSeconds());
            source.setSocketTimeout((int) timeout.toSeconds());
            for (Map.Entry<String, String> property : address.properties().entrySet()) {
                source.setProperty(property.getKey(), property.getValue());
            }
        } catch (SQLException | IllegalArgumentException e) {
            throw new IOException(
                    "tempo.store.url has a port or a parameter that the driver of PostgreSQL does not take.");
        }
    }

    @Override
    public DataSource dataSource() {
        return source;
    }

    /** Every row is updated again and again. Free room in its page lets PostgreSQL do that without touching the index. */
    @Override
    public List<String> schema() {
        return List.of(
                """
                CREATE TABLE IF NOT EXISTS tempo_elements (
                    array_name text NOT NULL, key_hash bytea NOT NULL, key_bytes bytea NOT NULL,
                    version bigint NOT NULL, state bytea NOT NULL, PRIMARY KEY (array_name, key_hash))
                WITH (fillfactor = 70)""",
                "CREATE TABLE IF NOT EXISTS tempo_store (one integer PRIMARY KEY, format integer NOT NULL, id bigint NOT NULL)");
    }

    @Override
    public String findsTables() {
        return "SELECT 1 WHERE to_regclass('tempo_store') IS NOT NULL";
    }

    /** All statements but a scan find their rows by the primary key, also with a plan from when the table was small. */
    @Override
    public String connectionSetUp() {
        return "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off";
    }

    @Override
    public boolean[] write(Connection connection, List<Store.Write> writes, Runnable onCommit) throws SQLException {
        Set<Long> versions = new HashSet<>();
        try (PreparedStatement statement = connection.prepareStatement(WRITE)) {
            statement.setObject(1, writes.stream().map(Store.Write::array).toArray(String[]::new));
            statement.setObject(2, column(writes, write -> KeyHash.of(write.key())));
            statement.setObject(
                    3, column(writes, write -> write.expectedVersion() == Store.NO_ROW ? write.key() : NONE));
            statement.setObject(
                    4, writes.stream().mapToLong(Store.Write::expectedVersion).toArray());
            statement.setObject(
                    5, writes.stream().mapToLong(Store.Write::version).toArray());
            statement.setObject(6, column(writes, write -> requireNonNullElse(write.state(), NONE)));
            onCommit.run();
            try (ResultSet made = statement.executeQuery()) {
                while (made.next()) {
                    versions.add(made.getLong(1));
                }
            }
        }
        boolean[] made = new boolean[writes.size()];
        for (int at = 0; at < made.length; at++) {
            made[at] = versions.contains(writes.get(at).version());
        }
        return made;
    }

    private static byte[][] column(List<Store.Write> writes, Function<Store.Write, byte[]> value) {
        return writes.stream().map(value).toArray(byte[][]::new);
    }

    private static boolean hasState(SQLException failure, List<String> prefixes) {
        String state = failure.getSQLState();
        return state != null && prefixes.stream().anyMatch(state::startsWith);
    }

    @Override
    public boolean isTransient(SQLException failure) {
        return hasState(failure, TRANSIENT_STATES) || hasState(failure, DUPLICATE_STATES);
    }

    @Override
    public long retryPauseNanos() {
        return 50_000_000;
    }

    /** An error that the server reports on a live connection has rolled the statement back. */
    @Override
    public boolean mayHaveCommitted(SQLException failure) {
        return !leavesConnectionUsable(failure);
    }

    @Override
    public boolean leavesConnectionUsable(SQLException failure) {
        return failure instanceof PSQLException answered
                && answered.getServerErrorMessage() != null
                && !hasState(failure, List.of("08", "57P", "58", "XX"))
                && !"PANIC"
                        .equals(requireNonNull(answered.getServerErrorMessage()).getSeverity());
    }
}
