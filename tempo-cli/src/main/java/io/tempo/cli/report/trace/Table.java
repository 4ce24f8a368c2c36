package io.tempo.cli.report.trace;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/** Rows of numbers, kept by column so that a million events are not a million objects. */
public final class Table {
    private final long[][] columns;
    private int size;

    public Table(int width) {
        columns = new long[width][16];
    }

    public int size() {
        return size;
    }

    public long get(int row, int column) {
        return columns[column][row];
    }

    /** Values beyond the table's width are left out. */
    public void add(long... row) {
        for (int column = 0; column < columns.length; column++) {
            if (size == columns[column].length) {
                columns[column] = Arrays.copyOf(columns[column], size + size / 2 + 1);
            }
            columns[column][size] = row[column];
        }
        size++;
    }

    void replaceAll(int column, LongUnaryOperator change) {
        for (int row = 0; row < size; row++) {
            columns[column][row] = change.applyAsLong(columns[column][row]);
        }
    }

    public void sortBy(int firstColumn, int secondColumn) {
        int[] order = IntStream.range(0, size)
                .boxed()
                .sorted(Comparator.<Integer>comparingLong(row -> get(row, firstColumn))
                        .thenComparingLong(row -> get(row, secondColumn)))
                .mapToInt(Integer::intValue)
                .toArray();
        for (int column = 0; column < columns.length; column++) {
            long[] unsorted = columns[column];
            columns[column] =
                    Arrays.stream(order).mapToLong(row -> unsorted[row]).toArray();
        }
    }

    /**
     * Encodes the table for data.js: the row count, and then each column as zigzag varints of the differences between
     * consecutive rows.
     */
    public byte[] pack() {
        return pack(columns.length);
    }

    /** As {@link #pack()}, for the first columns alone. */
    public byte[] pack(int width) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        writeVarint(packed, size);
        for (long[] column : Arrays.copyOf(columns, width)) {
            for (int row = 0; row < size; row++) {
                writeVarint(packed, column[row] - (row == 0 ? 0 : column[row - 1]));
            }
        }
        return packed.toByteArray();
    }

    private static void writeVarint(ByteArrayOutputStream packed, long value) {
        long rest = (value << 1) ^ (value >> 63);
        for (; (rest >>> 7) != 0; rest >>>= 7) {
            packed.write((int) (rest & 0x7f) | 0x80);
        }
        packed.write((int) rest);
    }
}
