/**
 * Implements {@link io.tempo.spi.Store} with JDBC. {@link JdbcStore} has the statements and the retries, and a {@link
 * Database} what differs between SQLite and PostgreSQL.
 */
@NullMarked
package io.tempo.store.internal;

import org.jspecify.annotations.NullMarked;
