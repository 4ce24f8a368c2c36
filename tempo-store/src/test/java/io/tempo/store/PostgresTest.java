package io.tempo.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import io.tempo.spi.Store;
import io.tempo.store.internal.JdbcStoreProvider;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresTest extends StoreContract {
    @TempDir
    static Path folder;

    private static PostgresServer server;

    @BeforeAll
    static void startServer() throws Exception {
        server = new PostgresServer(folder);
    }

    @AfterAll
    static void stopServer() throws Exception {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void dropTables() throws SQLException {
        execute("DROP TABLE IF EXISTS tempo_elements, tempo_store");
    }

    private static String urlAt(int port) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=" + PostgresServer.USER + "&password="
                + URLEncoder.encode(PostgresServer.PASSWORD, StandardCharsets.UTF_8);
    }

    @Override
    String url() {
        return urlAt(server.port);
    }

    @Override
    Connection connect() throws SQLException {
        return DriverManager.getConnection(url());
    }

    @Override
    AutoCloseable goDown() throws Exception {
        server.stop();
        return server::start;
    }

    /** A test cannot fill a disk, so a trigger raises the error that a full one would. */
    @Test
    void aFullDatabaseFailsTheCallAndWorksWhenItHasRoomAgain() throws SQLException {
        try (Tempo tempo = start("")) {
            Cart cart = Cart.array(tempo).at("ann");
            cart.add("tea");
            execute("""
                    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
                        AS 'BEGIN RAISE disk_full USING MESSAGE = ''No space left on device''; END';
                    CREATE TRIGGER refusal BEFORE UPDATE ON tempo_elements FOR EACH ROW EXECUTE FUNCTION refuse()""");
            assertThatThrownBy(() -> cart.add("lost"))
                    .hasMessageContainingAll("No space left on device", "has not changed the stored element");
            assertThat(cart.items()).containsExactly("tea");
            execute("DROP FUNCTION refuse CASCADE");
            assertThat(cart.add("milk")).isEqualTo(2);
        }
    }

    @Test
    void aCommitWhoseAnswerIsLostTakesEffectOnce() throws Exception {
        try (AnswerLosingProxy proxy = new AnswerLosingProxy(server.port);
                Tempo tempo = Tempo.start(settings(urlAt(proxy.port()), ""))) {
            Cart cart = Cart.array(tempo).at("ann");
            AtomicInteger cuts = new AtomicInteger();
            for (String item : List.of("inserted", "updated")) {
                // The last character of a string has its high bit set in a row.
                proxy.loseAnswerTo(item.substring(0, 6), cuts::incrementAndGet);
                cart.add(item);
            }
            assertThat(cuts).hasValue(2);

            proxy.loseAnswerTo("overtake", () -> {
                try (Tempo other = start("")) {
                    Cart.array(other).at("ann").add("successor");
                }
            });
            assertThatThrownBy(() -> cart.add("overtaken")).hasMessageContaining("may or may not have changed");
            assertThat(cart.items()).containsExactly("inserted", "updated", "overtaken", "successor");
        }
    }

    @Test
    void theCredentialsOfTheSettingsComeFirstAndAreNeverPrinted() {
        try (Tempo tempo = start("store.password = wrong-secret")) {
            assertThatThrownBy(() -> Cart.array(tempo))
                    .hasMessageContaining("password authentication failed")
                    .satisfies(thrown ->
                            assertThat(Throwables.getStackTrace(thrown)).doesNotContain("wrong-secret", "hunter2"));
        }
    }

    @Test
    void nodesThatMakeTheTablesAtTheSameMomentAgree() throws Exception {
        Config settings = ConfigFactory.load(settings(url(), ""));
        Callable<Long> connects = () -> {
            try (Store store = new JdbcStoreProvider().open(settings)) {
                return store.id();
            }
        };
        try (ExecutorService nodes = Executors.newFixedThreadPool(4)) {
            for (Future<Long> id : nodes.invokeAll(Collections.nCopies(4, connects))) {
                assertThat(id.get()).isEqualTo(number("SELECT id FROM tempo_store"));
            }
        }
    }
}
