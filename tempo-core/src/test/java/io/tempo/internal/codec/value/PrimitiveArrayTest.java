package io.tempo.internal.codec.value;

import static org.assertj.core.api.Assertions.assertThat;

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
    void anArrayArrivesWhereverItsBytesAreSplit(PrimitiveArray kind) {
        int length = 7;
        byte[] encoded = new byte[length * kind.elementBytes()];
        for (int at = 0; at < encoded.length; at++) {
            encoded[at] = (byte) (kind == PrimitiveArray.BOOLEANS ? at % 2 : at + 1);
        }
        Object original = kind.decode(encoded);

        for (int chunkBytes = 1; chunkBytes <= encoded.length; chunkBytes++) {
            byte[] written = new byte[encoded.length];
            Object copy = kind.newArray(length);
            byte[] carry = new byte[kind.elementBytes()];
            for (int at = 0; at < encoded.length; at += chunkBytes) {
                int count = Math.min(chunkBytes, encoded.length - at);
                kind.writeBytes(original, at, count, written, at);
                kind.readBytes(encoded, at, copy, at, count, carry);
            }
            assertThat(written).isEqualTo(encoded);
            assertThat(copy).isEqualTo(original);
        }
    }
}
