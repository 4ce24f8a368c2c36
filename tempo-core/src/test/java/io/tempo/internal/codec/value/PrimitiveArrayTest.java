package io.tempo.internal.codec.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PrimitiveArrayTest {
    @Test
    void elementsAreEncodedLittleEndian() {
        assertThat(PrimitiveArray.INTS.encode(new int[] {9, 0x01020304, -2}, 1, 2))
                .containsExactly(4, 3, 2, 1, -2, -1, -1, -1);
    }

    @ParameterizedTest
    @EnumSource
    void aFewElementsAndManyHaveTheSameEncoding(PrimitiveArray kind) {
        int length = 12;
        byte[] encoded = new byte[length * kind.elementBytes()];
        for (int at = 0; at < encoded.length; at++) {
            encoded[at] = (byte) (kind == PrimitiveArray.BOOLEANS ? at % 2 : at + 1);
        }
        Object original = kind.decode(encoded);
        for (int step = 1; step <= length; step++) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(encoded.length).order(ByteOrder.LITTLE_ENDIAN);
            Object copy = kind.newArray(length);
            for (int from = 0; from < length; from += step) {
                kind.put(buffer, original, from, Math.min(step, length - from));
            }
            assertThat(buffer.flip()).isEqualTo(ByteBuffer.wrap(encoded));
            for (int from = 0; from < length; from += step) {
                kind.get(buffer, copy, from, Math.min(step, length - from));
            }
            assertThat(copy).isEqualTo(original);
        }
    }
}
