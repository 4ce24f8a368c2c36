package io.tempo.samples.nas;

import io.tempo.samples.support.Block;

/** All of the IS kernel's keys that lie in one range of values, ranked by counting. */
final class KeyShare {
    final Block values;
    private final int[] keys;
    private final int[] keysBelow;

    /** Ranks the first {@code size} elements of {@code keys}, and keeps that array. */
    KeyShare(Block values, int[] keys, int size) {
        this.values = values;
        this.keys = keys;
        keysBelow = new int[values.length() + 1];
        Chunks.forEach(size, this::count);
        Chunks.forEach(values.length(), this::accumulate);
    }

    private void count(int from, int to) {
        int offset = 1 - values.from();
        for (int i = from; i < to; i++) keysBelow[keys[i] + offset]++;
    }

    private void accumulate(int from, int to) {
        int sum = keysBelow[from];
        for (int v = from + 1; v <= to; v++) {
            sum += keysBelow[v];
            keysBelow[v] = sum;
        }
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
        for (int i = 0; i < placed.length; i++) placed[nextPlace[keys[i] - values.from()]++] = keys[i];
        return placed;
    }
}
