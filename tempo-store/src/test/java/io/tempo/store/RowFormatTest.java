package io.tempo.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Opens {@code format-1.db}, which {@link #main} has written with the first release that had a store. That file and the
 * classes in it must never change.
 */
class RowFormatTest {
    private static final UUID ID = new UUID(1, 2);

    @TempDir
    Path folder;

    private Path file;

    enum Colour {
        RED,
        GREEN
    }

    record Name(String first, int number) {}

    interface Box {
        Map<String, Object> contents();

        /** Uses its self and each kind of proxy that it has kept. */
        List<Object> keysSeen();

        Object key();
    }

    static final class SimpleBox implements Box {
        private final Element<Object, Box> self;
        private final Box neighbour;
        private final Keyed<Object, Box> array;
        private final Map<String, Object> contents = expectedContents();

        SimpleBox(Element<Object, Box> self) {
            this.self = self;
            this.array = self.siblings();
            this.neighbour = array.at("ann");
        }

        @Override
        public Map<String, Object> contents() {
            return contents;
        }

        @Override
        public List<Object> keysSeen() {
            return List.of(self.key(), neighbour.key(), array.at(ID).key(), self.liveNodes());
        }

        @Override
        public Object key() {
            return self.key();
        }
    }

    private static Map<String, Object> expectedContents() {
        return new TreeMap<>(Map.of(
                "array",
                new double[] {1.5, 2},
                "records",
                new Name[] {new Name("bob", 2)},
                "enum",
                Colour.GREEN,
                "list",
                List.of(1, 2L, "three"),
                "price",
                new BigDecimal("9.99"),
                "time",
                Instant.ofEpochSecond(1_000_000),
                "serial form",
                ID,
                "tag",
                Tag.of("halo")));
    }

    private static final List<Object> KEYS = List.of("ann", 7L, ID, Colour.RED, new Name("eve", 3), List.of(1, "a"));

    private static Tempo start(Path file) {
        return Tempo.start(ConfigFactory.parseMap(Map.of("tempo.store.url", "jdbc:sqlite:" + file)));
    }

    private static Keyed<Object, Box> boxes(Tempo tempo) {
        return tempo.keyed(Box.class, KeyedSpec.named("boxes").stored(), SimpleBox::new);
    }

    /** Writes such a file, for when there is a new format. */
    public static void main(String[] arguments) {
        try (Tempo tempo = start(Path.of(arguments[0]))) {
            Keyed<Object, Box> boxes = boxes(tempo);
            KEYS.forEach(key -> boxes.at(key).key());
        }
    }

    @BeforeEach
    void copyFile() throws IOException {
        file = folder.resolve("store.db");
        try (InputStream released = RowFormatTest.class.getResourceAsStream("format-1.db")) {
            Files.copy(released, file);
        }
    }

    @Test
    void theRowsOfFormatOneOpen() {
        try (Tempo tempo = start(file)) {
            Keyed<Object, Box> boxes = boxes(tempo);
            assertThat(boxes.gather(Box::contents))
                    .containsOnlyKeys(KEYS)
                    .allSatisfy((key, contents) ->
                            assertThat(contents).usingRecursiveComparison().isEqualTo(expectedContents()));
            assertThat(boxes.at(7L).keysSeen()).containsExactly(7L, "ann", ID, List.of(0));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            neighbour  | neighbors  | true  | RowFormatTest$SimpleBox has changed: it had
            GREEN      | BLACK      | true  | RowFormatTest$Colour has changed
            SimpleBox  | SimpleBag  | true  | which this program lacks
            bob        | bob        | false | it is damaged
            format     | format     | true  | only a later release
            """)
    void aRowThatDoesNotFitIsRefusedAndLeftAsItIs(String old, String changed, boolean fixesChecksum, String problem)
            throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file)) {
            String text = new String(anyState(connection), StandardCharsets.ISO_8859_1);
            byte[] state = text.replace(old, changed).getBytes(StandardCharsets.ISO_8859_1);
            state[0] = (byte) (old.equals("format") ? 2 : 1);
            CRC32C checksum = new CRC32C();
            checksum.update(state, 0, state.length - Integer.BYTES);
            ByteBuffer.wrap(state)
                    .putInt(state.length - Integer.BYTES, (int) checksum.getValue() + (fixesChecksum ? 0 : 1));
            try (PreparedStatement update = connection.prepareStatement("UPDATE tempo_elements SET state = ?")) {
                update.setBytes(1, state);
                update.executeUpdate();
            }
            try (Tempo tempo = start(file)) {
                Box box = boxes(tempo).at("ann");
                assertThatThrownBy(box::key).hasMessageContainingAll("The row of boxes[ann] cannot be used", problem);
            }
            assertThat(anyState(connection)).isEqualTo(state);
        }
    }

    private static byte[] anyState(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT state FROM tempo_elements ORDER BY rowid")) {
            rows.next();
            return rows.getBytes(1);
        }
    }
}
