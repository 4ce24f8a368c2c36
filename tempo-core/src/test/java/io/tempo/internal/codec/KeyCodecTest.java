package io.tempo.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyCodecTest {
    private enum Side {
        LEFT {},
        RIGHT
    }

    private record Pair(Object first, Object second) {}

    private static String hex(Object key) {
        return HexFormat.of().formatHex(KeyCodec.encode(key));
    }

    private static Object randomKey(SplittableRandom random, int depth) {
        int small = random.nextInt(-2, 3);
        return switch (random.nextInt(depth == 0 ? 11 : 13)) {
            case 0 -> List.of("", "a", "ab", "\u00e9", "\ud83d\ude00", "\ud83d").get(random.nextInt(6));
            case 1 -> small;
            case 2 -> (long) small << 62;
            case 3 -> (short) small;
            case 4 -> (byte) small;
            case 5 -> (char) small;
            case 6 -> small > 0;
            case 7 -> 0f / small;
            case 8 -> 0.0 / small;
            case 9 -> small > 0 ? Side.LEFT : Side.RIGHT;
            case 10 -> new UUID(small, random.nextInt(2));
            case 11 -> new Pair(randomKey(random, depth - 1), randomKey(random, depth - 1));
            default ->
                Stream.generate(() -> randomKey(random, depth - 1))
                        .limit(random.nextInt(3))
                        .toList();
        };
    }

    @Test
    void keysHaveTheSameBytesExactlyIfTheyAreEqual() {
        SplittableRandom random = new SplittableRandom(1);
        Map<Object, String> bytesByKey = new HashMap<>();
        for (int trial = 0; trial < 3000; trial++) {
            Object key = randomKey(random, 2);
            assertThat(KeyCodec.decode(KeyCodec.encode(key), getClass().getClassLoader()))
                    .isEqualTo(key);
            assertThat(bytesByKey.computeIfAbsent(key, KeyCodecTest::hex)).isEqualTo(hex(key));
        }
        assertThat(bytesByKey.values()).doesNotHaveDuplicates();
    }

    @Test
    void theBytesAreThoseOfTheCheckpointFormat() {
        assertThat(Stream.of("ab", -1, 1L, (short) 2, (byte) 3, 'a', true, 1f, 1.0, List.of(1, List.of()))
                        .map(KeyCodecTest::hex))
                .containsExactly(
                        "0061e2",
                        "0101",
                        "0202",
                        "030200",
                        "0403",
                        "056100",
                        "0601",
                        "070000803f",
                        "08000000000000f03f",
                        "0c0201020c00");
    }

    @Test
    void aListThatHoldsItselfIsRefused() {
        List<Object> endless = new ArrayList<>();
        endless.add(List.of(endless));
        assertThatThrownBy(() -> KeyCodec.encode(endless))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("cannot nest more than 100");
    }
}
