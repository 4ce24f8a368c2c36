package io.tempo.store.internal;

import io.tempo.spi.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What differs between the kinds of database. */
interface Database {
    DataSource dataSource();

    /** Returns what each new connection runs first, or null. */
    default @Nullable String connectionSetUp() {
        return null;
    }

    /** Returns the statements that make the tables. They must do no harm if another node has run them. */
    List<String> schema();

    /** Returns a query that gives a row if the table {@code tempo_store} exists. */
    String findsTables();

    /**
     * Makes writes in one transaction, on a connection that commits automatically, and tells for each whether it has found
     * its expected version. An insert or an update that finds its own version has succeeded too, so it can be repeated.
     *
     * @param onCommit is run before the database is asked to commit
     */
    boolean[] write(Connection connection, List<Store.Write> writes, Runnable onCommit) throws SQLException;

    /** Tells whether the same request may well succeed at once, or when another transaction has ended. */
    boolean isTransient(SQLException failure);

    /** Returns the pause before a request is repeated. */
    long retryPauseNanos();

    /** Tells whether a commit that has ended with this failure may have been made all the same. */
    boolean mayHaveCommitted(SQLException failure);

    /** Tells whether a connection is fit for more work after this failure. */
    boolean leavesConnectionUsable(SQLException failure);
}
