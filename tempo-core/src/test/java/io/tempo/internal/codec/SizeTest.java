package io.tempo.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.LimitExceededException;
import io.tempo.TempoException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class SizeTest {
    private static final int MEGABYTE = 1 << 20;

    private record Wrapper(Object held) {}

    @SuppressWarnings("UnusedVariable") // The codec reads the fields.
    private static final class Ring {
        final double[] cells = new double[MEGABYTE / Double.BYTES];
        final Ring next = this;
    }

    /** Each holds about a megabyte. */
    private static Stream<Wrapper> shared() {
        return Stream.of(
                        "x".repeat(MEGABYTE),
                        BigInteger.ONE.shiftLeft(8 * MEGABYTE),
                        IntStream.range(0, MEGABYTE / 20).mapToObj(i -> i * 1e9).toList(),
                        IntStream.range(0, 1024)
                                .mapToObj(i -> new Wrapper("x".repeat(1024)))
                                .toList(),
                        List.copyOf(Collections.nCopies(100, "x".repeat(MEGABYTE))))
                .map(Wrapper::new);
    }

    @Test
    void aSharedValueCountsAsUnreadBytesAndAgainstTheSizeOfAMessage() {
        Codec small = new Codec(CopyPath.LOADER, MEGABYTE / 4, 100);
        Codec enough = new Codec(CopyPath.LOADER, 2 * MEGABYTE, 100);
        shared().forEach(value -> {
            assertThat(enough.pack(value)).isSameAs(value);
            assertThat(Codec.bytesOf(value)).isBetween(MEGABYTE * 9 / 10, MEGABYTE * 3 / 2);
            assertThatThrownBy(() -> small.pack(value))
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("tempo.limits.message-size");
        });
    }

    static Stream<Object> transferred() {
        Map<Integer, byte[]> map = new HashMap<>();
        IntStream.range(0, 256).forEach(key -> map.put(key, new byte[4096]));
        return Stream.of(
                map,
                new ArrayList<>(map.values()),
                new Wrapper(new double[512][256]),
                new Ring(),
                new ArrayList<>(Collections.nCopies(1000, new byte[MEGABYTE])),
                Optional.of(new StringBuilder("x".repeat(MEGABYTE))));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("transferred")
    void aTransferredValueCountsToo(Object value) {
        assertThat(Codec.bytesOf(value)).isBetween(MEGABYTE * 9 / 10, MEGABYTE * 3 / 2);
    }

    @ParameterizedTest
    @EnumSource
    void anAbsurdLengthIsAnErrorThatCanBeCaught(CopyPath path) {
        // Each ends with a length and one element of that many bytes.
        Map<Object, Integer> values = Map.of(
                new Wrapper(new long[] {0}), 8,
                new Wrapper(new Object[] {null}), 1,
                new Wrapper(new Wrapper[] {null}), 1,
                new Wrapper(Stream.of((Object) null).toList()), 1,
                new Wrapper(BigInteger.TWO), 1);
        values.forEach((value, elementBytes) -> {
            byte[] bytes = path.write(value);
            int at = bytes.length - elementBytes - 1;
            byte[] absurd = Arrays.copyOf(bytes, at + 5);
            System.arraycopy(new byte[] {-1, -1, -1, -1, 7}, 0, absurd, at, 5);
            assertThatThrownBy(() -> path.read(absurd))
                    .isInstanceOf(TempoException.class)
                    .hasMessageContaining("cannot be rebuilt");
        });
    }
}
