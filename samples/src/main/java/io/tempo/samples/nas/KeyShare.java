package io.tempo.samples.nas;

import io.tempo.samples.support.Block;
import java.util.List;

/** All of the IS kernel's keys that lie in one range of values, ranked by counting. */
final class KeyShare {
    final Block values;
    private final List<int[]> pieces;
    private final int[] keysBelow;

    KeyShare(Block values, List<int[]> pieces) {
        this.values = values;
        this.pieces = pieces;
        keysBelow = new int[values.length() + 1];
        for (int[] piece : pieces) {
            for (int key : piece) keysBelow[key - values.from() + 1]++;
        }
        for (int v = 1; v < keysBelow.length; v++) keysBelow[v] += keysBelow[v - 1];
    }

    int size() {
        return countBelow(values.to());
    }

    int countBelow(int value) {
        return keysBelow[value - values.from()];
    }

    int[] inOrder() {
        int[] nextPlace = keysBelow.clone();
        int[] placed = new int[size()];
        for (int[] piece : pieces) {
            for (int key : piece) placed[nextPlace[key - values.from()]++] = key;
        }
        return placed;
    }
}
