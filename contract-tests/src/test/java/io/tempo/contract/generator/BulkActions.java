package io.tempo.contract.generator;

import io.tempo.Layout;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Slice;
import io.tempo.Tag;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** What a member does for {@link Feature#BULK}. Every element that arrives changes the member's value. */
final class BulkActions {
    /** The least number of longs that travels in bulk. */
    private static final int LENGTH = 512;

    private static final Tag<long[]> COLUMN = Tag.of("column");
    private static final Tag<long[][]> ROWS = Tag.of("rows");
    private static final Tag<ByteBuffer> BYTES = Tag.of("bytes");

    private BulkActions() {}

    private static long[] from(long value, int length) {
        long[] array = new long[length];
        Arrays.setAll(array, at -> value + at);
        return array;
    }

    static void send(Member self, int to, long value) {
        self.sendSlice(to, COLUMN, Slice.strided(from(value, 2 * LENGTH), 1, LENGTH, 1, 2));
        self.send(to, ROWS, new long[][] {from(value, 2), from(-value, 2)});
        self.send(
                to,
                BYTES,
                ByteBuffer.allocate(2 * Long.BYTES).putLong(Long.BYTES, value).position(Long.BYTES));
    }

    static long receive(Member self, long value) {
        long[] column = new long[LENGTH];
        self.receiveInto(COLUMN, column);
        long rows = Arrays.deepHashCode(self.receive(ROWS));
        return Turn.mix(
                Turn.mix(value, Arrays.hashCode(column)),
                rows + self.receive(BYTES).getLong());
    }

    static long collectives(Member self, long value) {
        long[] array = from(value, LENGTH + 1);
        self.allgatherInPlace(array, Layout.blockCyclic(array.length, self.size(), 5));
        self.allreduceInPlace(Slice.of(array, 1, LENGTH), Op.sum());
        List<Slice<long[]>> cells = IntStream.range(0, self.size())
                .mapToObj(member -> Slice.of(array, member, 1))
                .toList();
        self.alltoallInto(cells, cells);
        return Turn.mix(value, Arrays.hashCode(array));
    }
}
