package io.tempo.internal.diagnosis;

import java.util.Arrays;
import java.util.function.IntConsumer;

/** The edges of a directed graph whose vertices are numbered, as linked lists in arrays: there can be millions. */
final class Edges {
    private static final int FIRST_LENGTH = 16;

    // An edge's number starts at 1, and 0 ends a list.
    private int[] firstByVertex = new int[FIRST_LENGTH];
    private int[] next = new int[FIRST_LENGTH];
    private int[] target = new int[FIRST_LENGTH];
    private int count;

    void add(int from, int to) {
        count++;
        firstByVertex = withRoomFor(firstByVertex, from);
        next = withRoomFor(next, count);
        target = withRoomFor(target, count);
        next[count] = firstByVertex[from];
        target[count] = to;
        firstByVertex[from] = count;
    }

    static int[] withRoomFor(int[] array, int index) {
        return index < array.length ? array : Arrays.copyOf(array, Math.max(index + 1, 2 * array.length));
    }

    void forEachTarget(int from, IntConsumer action) {
        for (int edge = from < firstByVertex.length ? firstByVertex[from] : 0; edge != 0; edge = next[edge]) {
            action.accept(target[edge]);
        }
    }
}
