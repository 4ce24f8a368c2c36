package io.tempo.store.internal;

import com.typesafe.config.Config;
import io.tempo.spi.Store;
import java.io.IOException;
import java.time.Duration;

/** Opens the store that {@code tempo.store} describes. */
public final class JdbcStoreProvider implements Store.Provider {
    /** The pool takes no shorter timeout than a quarter of a second, and the driver of PostgreSQL only whole seconds. */
    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(1);

    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);

    @Override
    public Store open(Config config) throws IOException {
        Config settings = config.getConfig("tempo.store");
        Duration timeout = settings.getDuration("timeout");
        if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw new IOException("tempo.store.timeout must be from 1s to 1d, but is " + settings.getString("timeout"));
        }
        Address address = Address.of(settings);
        return new JdbcStore(
                address.url().startsWith(Sqlite.PREFIX) ? new Sqlite(address) : new Postgres(address, timeout),
                address.url(),
                timeout);
    }
}
