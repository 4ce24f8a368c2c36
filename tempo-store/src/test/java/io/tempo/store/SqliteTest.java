package io.tempo.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqliteTest extends StoreContract {
    @TempDir
    Path folder;

    @Override
    String url() {
        return "jdbc:sqlite:" + folder.resolve("store.db");
    }

    @Override
    Connection connect() throws SQLException {
        return DriverManager.getConnection(url());
    }

    @Override
    AutoCloseable goDown() throws SQLException {
        Connection locker = connect();
        try (Statement statement = locker.createStatement()) {
            statement.execute("BEGIN EXCLUSIVE");
        }
        return locker;
    }

    @Test
    void aFullDatabaseFailsTheCallAndWorksWhenItHasRoomAgain() {
        String large = "x".repeat(100_000);
        try (Tempo tempo = Tempo.start(settings(url() + "?max_page_count=40", ""))) {
            Keyed<String, Cart> carts = Cart.array(tempo);
            carts.at("ann").add("tea");
            carts.at("bob").add(large);
            assertThatThrownBy(() -> carts.at("ann").add(large))
                    .hasMessageContainingAll("disk is full", "has not changed the stored element");
            assertThat(carts.at("ann").items()).containsExactly("tea");
            carts.at("bob").remove();
            assertThat(carts.at("ann").add(large)).isEqualTo(2);
        }
    }

    @Test
    void twoJvmsShareOneFileAndTheElementsOfALostOneGoOn() throws SQLException {
        List<String> keys = IntStream.range(0, 16).mapToObj(key -> "cart" + key).toList();
        try (Tempo tempo =
                start("nodes = 2, cluster.on-worker-loss = continue, balance.period = 0, store.timeout = 50s")) {
            Keyed<String, Cart> carts = Cart.array(tempo);
            for (int round = 0; round < 50; round++) {
                keys.forEach(key -> carts.at(key).addLater("tea"));
            }
            Map<String, Integer> homes = carts.gather(Cart::node);
            assertThat(homes).containsValues(0, 1);

            Tag<List<Integer>> nodes = Tag.of("nodes");
            tempo.watchNodes(nodes);
            long worker =
                    tempo.<Long>fork(1, self -> ProcessHandle.current().pid()).await();
            tempo.awaitAll();
            ProcessHandle.of(worker).orElseThrow().destroyForcibly();
            assertThat(tempo.receive(nodes)).containsExactly(0);

            // Loading gives a row a new version, so that a node which was wrongly taken for lost cannot write it any
            // more.
            execute("CREATE TABLE earlier AS SELECT version FROM tempo_elements");
            keys.forEach(key -> assertThat(carts.at(key).items()).hasSize(50));
            assertThat(number("SELECT count(*) FROM tempo_elements WHERE version NOT IN earlier"))
                    .isEqualTo(Collections.frequency(homes.values(), 1));
            keys.forEach(key -> assertThat(carts.at(key).add("milk")).isEqualTo(51));
        }
    }

    @Test
    void aNodeWithAnotherDatabaseRefusesTheCalls() throws Exception {
        // A node learns the id when it connects, so the worker finds another one than node 0 has.
        try (Tempo tempo = start("nodes = 2, balance.period = 0")) {
            Keyed<String, Cart> carts = Cart.array(tempo);
            execute("UPDATE tempo_store SET id = 7");
            assertThatThrownBy(() -> IntStream.range(0, 16)
                            .forEach(key -> carts.at("cart" + key).add("tea")))
                    .hasMessageContaining("Node 1 has another database");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:sqlite::memory:                                      | must name a file
            jdbc:sqlite:missing-folder/store.db?password=hunter2      | missing-folder
            jdbc:mysql://127.0.0.1/shop?password=hunter2              | must have the form
            jdbc:postgresql://ann:hunter2@127.0.0.1/shop              | must have the form
            jdbc:postgresql://ann:hunter2?x@127.0.0.1/shop            | must have the form
            jdbc:postgresql://127.0.0.1/shop;password=hunter2         | must have the form
            jdbc:postgresql://127.0.0.1/shop?password=hunter2%        | begins no escape
            jdbc:postgresql://127.0.0.1/shop?password=a&hunter2       | does not take
            """)
    void aWrongAddressIsExplainedWithoutItsPassword(String url, String explanation) {
        try (Tempo tempo = Tempo.start(settings(url, ""))) {
            assertThatThrownBy(() -> Cart.array(tempo))
                    .hasMessageContainingAll("The keyed array carts cannot be made", explanation)
                    .satisfies(thrown ->
                            assertThat(Throwables.getStackTrace(thrown)).doesNotContain("hunter2"));
        }
    }

    @Test
    void aJobThatStoresNothingMakesNoFile() {
        try (Tempo tempo = start("")) {
            tempo.keyed(Cart.class, KeyedSpec.<String>named("carts"), Cart.Simple::new)
                    .at("ann")
                    .add("tea");
        }
        assertThat(folder).isEmptyDirectory();
    }
}
