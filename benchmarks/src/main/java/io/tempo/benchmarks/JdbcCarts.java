package io.tempo.benchmarks;

import com.zaxxer.hikari.HikariDataSource;
import io.tempo.samples.shop.Cart;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/**
 * The peer of the shop's stored carts: one statement for each call, which commits by itself. It has the pool and the
 * durability of Tempo's store. It does less than a real cart, since it keeps no ids.
 */
final class JdbcCarts implements AutoCloseable {
    private static final String ADD = "INSERT INTO cart_lines VALUES (?, ?, ?)"
            + " ON CONFLICT (cart, item) DO UPDATE SET quantity = cart_lines.quantity + excluded.quantity";

    private final HikariDataSource pool = new HikariDataSource();

    JdbcCarts(String url, int connections) throws SQLException {
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(connections);
        if (url.startsWith("jdbc:sqlite:")) {
            pool.addDataSourceProperty("journal_mode", "WAL");
            pool.addDataSourceProperty("synchronous", "FULL");
            pool.addDataSourceProperty("jdbc.get_generated_keys", "false");
        } else {
            pool.setPassword(System.getenv("TEMPO_STORE_PASSWORD"));
        }
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE cart_lines (cart text, item text, quantity integer, PRIMARY KEY (cart, item))");
        }
    }

    Cart at(String name) {
        return new Cart() {
            @Override
            public Outcome add(String id, Addition addition) {
                try (Connection connection = pool.getConnection();
                        PreparedStatement add = connection.prepareStatement(ADD)) {
                    add.setString(1, name);
                    add.setString(2, addition.item());
                    add.setInt(3, addition.quantity());
                    add.executeUpdate();
                    return Outcome.ADDED;
                } catch (SQLException e) {
                    throw new IllegalStateException(e);
                }
            }

            @Override
            public Map<String, Integer> contents() {
                return contentsOf(name);
            }
        };
    }

    private Map<String, Integer> contentsOf(String name) {
        try (Connection connection = pool.getConnection();
                PreparedStatement query =
                        connection.prepareStatement("SELECT item, quantity FROM cart_lines WHERE cart = ?")) {
            query.setString(1, name);
            Map<String, Integer> contents = new HashMap<>();
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    contents.put(rows.getString(1), rows.getInt(2));
                }
            }
            return contents;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
