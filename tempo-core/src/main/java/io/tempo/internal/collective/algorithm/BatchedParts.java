package io.tempo.internal.collective.algorithm;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Joins several lists of parts, such as one for each node, into one message, and splits it again. */
public final class BatchedParts {
    private BatchedParts() {}

    public static byte[][] join(List<byte[][]> lists) {
        ByteBuffer counts = ByteBuffer.allocate(Integer.BYTES * lists.size());
        List<byte[]> parts = new ArrayList<>();
        parts.add(counts.array());
        for (byte[][] list : lists) {
            counts.putInt(list.length);
            Collections.addAll(parts, list);
        }
        return parts.toArray(byte[][]::new);
    }

    public static List<byte[][]> split(byte[][] parts) {
        ByteBuffer counts = ByteBuffer.wrap(parts[0]);
        List<byte[][]> lists = new ArrayList<>();
        for (int start = 1; counts.hasRemaining(); start += lists.getLast().length) {
            lists.add(Arrays.copyOfRange(parts, start, start + counts.getInt()));
        }
        return lists;
    }
}
