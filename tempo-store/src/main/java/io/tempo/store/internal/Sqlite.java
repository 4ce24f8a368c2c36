package io.tempo.store.internal;

import io.tempo.spi.Store;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import javax.sql.DataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/** A SQLite file, which all JVMs of one host can share. It has a write-ahead log, and every commit is synced to disk. */
final class Sqlite implements Database {
    static final String PREFIX = "jdbc:sqlite:";

    /**
     * SQLite's own wait for the lock soon looks only ten times a second, and a busy JVM could keep another out for good. So
     * that wait is kept short, and then repeated.
     */
    private static final int BUSY_MILLIS = 1;

    private static final String INSERT = """
            INSERT INTO tempo_elements (array_name, key_hash, key_bytes, version, state) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET version = excluded.version WHERE version = excluded.version""";
    private static final String UPDATE = "UPDATE tempo_elements SET version = ?4, state = ?5"
            + " WHERE array_name = ?1 AND key_hash = ?2 AND version IN (?3, ?4)";
    private static final String DELETE =
            "DELETE FROM tempo_elements WHERE array_name = ? AND key_hash = ? AND version = ?";

    private final SQLiteDataSource source;

    Sqlite(Address address) throws IOException {
        String file = address.url().substring(PREFIX.length());
        if (file.isEmpty()
                || file.contains(":memory:")
                || "memory".equals(address.properties().get("mode"))) {
            throw new IOException(
                    "tempo.store.url must name a file, since a SQLite database in memory ends with its connection.");
        }
        Properties properties = new Properties();
        properties.setProperty("synchronous", "FULL");
        properties.putAll(address.properties());
        SQLiteConfig config = new SQLiteConfig(properties);
        config.setBusyTimeout(BUSY_MILLIS);
        config.setGetGeneratedKeys(false);
        source = new SQLiteDataSource(config);
        source.setUrl(address.url());
    }

    @Override
    public DataSource dataSource() {
        return source;
    }

    @Override
    public List<String> schema() {
        return List.of(
                "PRAGMA journal_mode = WAL",
                """
                CREATE TABLE IF NOT EXISTS tempo_elements (
                    array_name TEXT NOT NULL, key_hash BLOB NOT NULL, key_bytes BLOB NOT NULL,
                    version INTEGER NOT NULL, state BLOB NOT NULL, PRIMARY KEY (array_name, key_hash))""",
                "CREATE TABLE IF NOT EXISTS tempo_store (one INTEGER PRIMARY KEY, format INTEGER NOT NULL, id INTEGER NOT NULL)");
    }

    @Override
    public String findsTables() {
        return "SELECT 1 FROM sqlite_schema WHERE name = 'tempo_store'";
    }

    @Override
    public boolean[] write(Connection connection, List<Store.Write> writes, Runnable onCommit) throws SQLException {
        boolean[] made = new boolean[writes.size()];
        // The transaction is deferred, and takes the lock with its first write. The pool rolls it back if that fails.
        connection.setAutoCommit(false);
        try (PreparedStatement insert = connection.prepareStatement(INSERT);
                PreparedStatement update = connection.prepareStatement(UPDATE);
                PreparedStatement delete = connection.prepareStatement(DELETE)) {
            for (int at = 0; at < made.length; at++) {
                Store.Write write = writes.get(at);
                boolean isNew = write.expectedVersion() == Store.NO_ROW;
                PreparedStatement statement = write.state() == null ? delete : isNew ? insert : update;
                statement.setString(1, write.array());
                statement.setBytes(2, KeyHash.of(write.key()));
                statement.setObject(3, isNew ? write.key() : (Object) write.expectedVersion());
                if (write.state() != null) {
                    statement.setLong(4, write.version());
                    statement.setBytes(5, write.state());
                }
                made[at] = statement.executeUpdate() == 1;
            }
        }
        onCommit.run();
        connection.commit();
        return made;
    }

    private static boolean is(SQLiteErrorCode code, SQLException failure) {
        return (failure.getErrorCode() & 0xFF) == code.code;
    }

    @Override
    public boolean isTransient(SQLException failure) {
        return is(SQLiteErrorCode.SQLITE_BUSY, failure);
    }

    @Override
    public long retryPauseNanos() {
        return 100_000;
    }

    /** If only the sync has failed, the commit is in the log, and a recovery can find it there. */
    @Override
    public boolean mayHaveCommitted(SQLException failure) {
        return is(SQLiteErrorCode.SQLITE_IOERR, failure);
    }

    /** After other failures SQLite may have rolled back by itself, which its driver does not notice. */
    @Override
    public boolean leavesConnectionUsable(SQLException failure) {
        return isTransient(failure);
    }
}
