package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ChareProxy;
import io.tempo.Ended;
import io.tempo.ExactSum;
import io.tempo.Grid;
import io.tempo.Layout;
import io.tempo.Located;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Op;
import io.tempo.Redistribution;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/**
 * Resumes from a checkpoint that an earlier build saved. Users hold such files, so never save the fixture again: a
 * change that fails this test needs a new format version, and code that still reads this one.
 */
class StoredCheckpointTest extends WithCheckpoints {
    private static final Tag<Object> KEPT = Tag.of("kept");

    private enum Phase {
        COLD,
        WARM
    }

    private record Point(double x, String label, Phase phase) {}

    @SuppressWarnings("UnusedVariable") // The recursive comparison reads the fields.
    private static final class Chain {
        int number;
        Chain next;
    }

    @SuppressWarnings("JdkObsolete") // Users hold linked lists too.
    private static List<Object> valuesOf(Member self, ChareProxy main) {
        Chain ring = new Chain();
        ring.number = self.index();
        ring.next = ring;
        Layout blocks = Layout.block(10, 3);
        return new ArrayList<>(Arrays.<Object>asList(
                null,
                true,
                (byte) 1,
                (short) 2,
                'c',
                4,
                5L,
                6f,
                -0.0,
                "größe 節",
                new boolean[] {true, false},
                new byte[] {1},
                new short[] {2},
                new char[] {'c'},
                new int[] {self.index()},
                new long[] {5},
                new float[] {6},
                new double[][] {{0.1, 1e300}, {}},
                new String[] {"a", null},
                new Point(1.5, "p", Phase.WARM),
                ring,
                List.of(1, 2),
                Set.of(3),
                Map.of("k", 4),
                new LinkedList<>(List.of(5)),
                new HashSet<>(Set.of(6)),
                new ArrayDeque<>(List.of(6, 7)),
                new ConcurrentHashMap<>(Map.of(7, 9)),
                new HashMap<>(Map.of(7, 8)),
                new TreeMap<>(Map.of(9, 10)),
                new LinkedHashMap<>(Map.of(1, 1)),
                EnumSet.of(Phase.COLD),
                Optional.of(1),
                new BigInteger("123456789012345678901234567890"),
                new BigDecimal("1.50"),
                Duration.ofMillis(3),
                Instant.EPOCH,
                LocalDate.of(2000, 2, 29),
                new UUID(1, 2),
                BitSet.valueOf(new long[] {5}),
                KEPT.at(7),
                main,
                self.proxy(),
                self.collection(),
                new Message<>(main, KEPT, 1),
                new Ended(self.collection(), null),
                new Located(1, 2),
                ExactSum.of(1e100, 1, -1e100),
                Grid.of(2, 3),
                blocks,
                Redistribution.plan(blocks, Layout.blockCyclic(10, 3, 2)),
                Op.sum()));
    }

    @Test
    void formatOneOpensWholeOnAnotherNumberOfNodes() throws Exception {
        Path fixture = Path.of(getClass().getResource("/checkpoint-format-1").toURI());
        Files.createDirectory(checkpoint(10));
        for (String name : List.of("manifest", "part-0", "part-2")) {
            Files.copy(fixture.resolve(name), checkpoint(10).resolve(name));
        }
        run(3);
        assertThat(printed.lines()).containsExactly("resuming from step 10");
    }

    private void run(int nodes) {
        try (Tempo tempo = start(nodes, "")) {
            ChareProxy main = tempo.proxy();
            Steps<List<Object>, List<Object>> steps = Steps.of(
                    12,
                    self -> {
                        self.send(
                                (self.index() + 1) % 3,
                                KEPT.at(self.index()),
                                new Point(self.index(), "unread", Phase.COLD));
                        List<Object> values = valuesOf(self, main);
                        values.add(new Random(self.index()));
                        return values;
                    },
                    (self, values, step) -> {
                        ((Random) values.getLast()).nextLong();
                        return values;
                    });
            tempo.compute(3, steps.finish((self, values) -> {
                assertThat(((Random) values.removeLast()).nextLong())
                        .isEqualTo(new Random(self.index())
                                .longs()
                                .skip(12)
                                .findFirst()
                                .orElseThrow());
                assertThat(values)
                        .usingRecursiveComparison()
                        .ignoringFieldsMatchingRegexes(".*(node|placement|roster)")
                        .isEqualTo(valuesOf(self, main));
                int before = (self.index() + 2) % 3;
                assertThat(self.receive(before, KEPT.at(before))).isEqualTo(new Point(before, "unread", Phase.COLD));
                return true;
            }));
        }
    }
}
