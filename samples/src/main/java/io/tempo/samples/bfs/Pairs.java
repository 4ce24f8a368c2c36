package io.tempo.samples.bfs;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Collects pairs of vertices for the members that own their first vertex. Vertex v belongs to member v mod size. */
final class Pairs {
    private final int members;
    private final Map<Integer, IntStream.Builder> byOwner = new HashMap<>();

    interface Sink {
        void accept(int first, int second);
    }

    Pairs(int members) {
        this.members = members;
    }

    void add(int first, int second) {
        byOwner.computeIfAbsent(first % members, owner -> IntStream.builder())
                .add(first)
                .add(second);
    }

    /** Returns each owner's pairs as one array. Call it once. */
    Map<Integer, int[]> byOwner() {
        Map<Integer, int[]> batches = new TreeMap<>();
        byOwner.forEach((owner, pairs) -> batches.put(owner, pairs.build().toArray()));
        return batches;
    }

    static void forEach(int[] batch, Sink sink) {
        for (int at = 0; at < batch.length; at += 2) {
            sink.accept(batch[at], batch[at + 1]);
        }
    }
}
