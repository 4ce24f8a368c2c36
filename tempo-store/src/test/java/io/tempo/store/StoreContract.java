package io.tempo.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tempo;
import io.tempo.TempoException;
import io.tempo.spi.Store;
import io.tempo.store.internal.JdbcStoreProvider;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** What stored elements must do on every database. Each test begins with an empty one. */
abstract class StoreContract {
    abstract String url();

    /** Opens a connection of the test's own. */
    abstract Connection connect() throws SQLException;

    /** Makes every commit fail, until the result is closed. */
    abstract AutoCloseable goDown() throws Exception;

    Config settings(String url, String more) {
        return ConfigFactory.parseString("tempo { store.url = " + ConfigUtil.quoteString(url) + "\n" + more + "}");
    }

    Tempo start(String more) {
        return Tempo.start(settings(url(), more));
    }

    void execute(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    long number(String query) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }

    /** The short timeout of a test of outages can also run out because the machine is busy. */
    static <T> T onceItIsBack(Supplier<T> harmlessCall) {
        while (true) {
            try {
                return harmlessCall.get();
            } catch (TempoException e) {
                assertThat(e).hasMessageContaining("The database ");
            }
        }
    }

    @Test
    void aLaterJobFindsWhatManyClientsHaveStoredUnderAnyKey() {
        List<String> keys = List.of(
                "",
                "ann",
                "'); DROP TABLE tempo_elements; --",
                "\0\uD800?",
                new BigInteger(50_000, new Random(1)).toString(36));
        try (Tempo tempo = start("")) {
            Keyed<String, Cart> carts = Cart.array(tempo);
            tempo.compute(16, self -> {
                for (int round = 0; round < 20; round++) {
                    carts.at(keys.get(round % keys.size())).add(self.index() + ":" + round);
                }
                return 0;
            });
            carts.at("gone").add("tea");
            carts.at("gone").remove();
            carts.at("never").remove();
            tempo.keyed(Cart.class, KeyedSpec.<String>named("o'ther").stored(), Cart.Simple::new)
                    .at("ann")
                    .add("milk");
        }
        try (Tempo tempo = start("")) {
            Keyed<String, Cart> carts = Cart.array(tempo);
            assertThat(carts.size()).isEqualTo(keys.size());
            assertThat(carts.gather(Cart::items))
                    .containsOnlyKeys(keys)
                    .allSatisfy((key, items) -> assertThat(items).hasSize(64).doesNotHaveDuplicates());
        }
    }

    @Test
    void aCallThatChangesNothingWritesNothing() throws SQLException {
        try (Tempo tempo = start("")) {
            Cart.array(tempo).at("ann").add("tea");
        }
        long version = number("SELECT version FROM tempo_elements");
        try (Tempo tempo = start("store.max-staleness = 0")) {
            Cart cart = Cart.array(tempo).at("ann");
            assertThat(cart.items()).containsExactly("tea");
            assertThat(cart.items()).containsExactly("tea");
        }
        assertThat(number("SELECT version FROM tempo_elements")).isEqualTo(version);
    }

    @Test
    void theVersionFencesUpdatesRemovalsAndInserts() throws IOException {
        byte[] key = {1};
        try (Store store = new JdbcStoreProvider().open(ConfigFactory.load(settings(url(), "")))) {
            assertThat(store.id()).isEqualTo(store.id());
            BiFunction<Integer, Integer, Store.Write> put = (expected, version) ->
                    new Store.Write("a", key, expected, version, new byte[] {version.byteValue()});
            IntFunction<Store.Write> delete = expected -> new Store.Write("a", key, expected, 99, null);
            List<Store.Write> writes = List.of(
                    put.apply(0, 1),
                    put.apply(0, 1), // A repeat after a lost answer.
                    put.apply(0, 2),
                    put.apply(1, 3),
                    put.apply(1, 3),
                    put.apply(1, 4),
                    delete.apply(1),
                    delete.apply(3),
                    put.apply(3, 5),
                    put.apply(0, 6),
                    put.apply(3, 7));
            StringBuilder results = new StringBuilder();
            for (Store.Write write : writes) {
                results.append(store.write(List.of(write)).getFirst() == Store.WriteResult.COMMITTED ? '+' : '-');
            }
            assertThat(results).hasToString("++-++--+-+-");
            assertThat(store.write(List.of(put.apply(5, 8), new Store.Write("b", key, 0, 9, key))))
                    .containsExactly(Store.WriteResult.CONFLICT, Store.WriteResult.COMMITTED);
            assertThat(store.read("a", List.of(key)).getFirst().state()).containsExactly(6);
        }
    }

    @Test
    void aDatabaseThatIsDownFailsTheCallAndWorksWhenItIsBack() throws Exception {
        try (Tempo tempo = start("")) {
            Cart.array(tempo).at("ann").add("tea");
        }
        try (Tempo tempo = start("store.timeout = 1s")) {
            Cart cart = onceItIsBack(() -> Cart.array(tempo)).at("ann");
            onceItIsBack(cart::items);
            try (AutoCloseable outage = goDown()) {
                assertThatThrownBy(() -> cart.add("lost"))
                        .isInstanceOf(TempoException.class)
                        .hasMessageContainingAll("carts[ann] cannot be", "The database jdbc:")
                        .hasCauseInstanceOf(SQLException.class);
            }
            assertThat(onceItIsBack(cart::items)).containsExactly("tea");
        }
    }

    @Test
    void tablesOfALaterReleaseAreRefused() throws SQLException {
        try (Tempo tempo = start("")) {
            Cart.array(tempo);
        }
        execute("UPDATE tempo_store SET format = 2");
        try (Tempo tempo = start("")) {
            assertThatThrownBy(() -> Cart.array(tempo)).hasMessageContaining("only a later release");
        }
    }
}
