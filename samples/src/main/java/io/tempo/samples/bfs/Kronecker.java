package io.tempo.samples.bfs;

import io.tempo.samples.support.Block;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Graph500's generator: {@code 2^scale} vertices, and 16 times as many edges, which may repeat or be loops. Each edge has its
 * own seed, so the graph does not depend on who makes which edge.
 */
record Kronecker(int scale) {
    private static final int EDGES_PER_VERTEX = 16;

    // The chances of the four quadrants of the adjacency matrix. The last has the rest.
    private static final double A = 0.57;
    private static final double B = 0.19;
    private static final double C = 0.19;

    int vertices() {
        return 1 << scale;
    }

    int edges() {
        return EDGES_PER_VERTEX << scale;
    }

    /** Returns a random numbering of the vertices. Without it, those with the most edges would have the least numbers. */
    int[] labels() {
        int[] labels = IntStream.range(0, vertices()).toArray();
        SplittableRandom random = new SplittableRandom(-1);
        for (int last = labels.length - 1; last > 0; last--) {
            int other = random.nextInt(last + 1);
            int label = labels[last];
            labels[last] = labels[other];
            labels[other] = label;
        }
        return labels;
    }

    /** Gives each of these edges to {@code sink}, once in each direction. */
    void generate(Block edges, int[] labels, Pairs.Sink sink) {
        for (int edge = edges.from(); edge < edges.to(); edge++) {
            SplittableRandom random = new SplittableRandom(edge);
            int row = 0;
            int column = 0;
            for (int bit = 0; bit < scale; bit++) {
                double draw = random.nextDouble();
                int quadrant = draw < A ? 0 : draw < A + B ? 1 : draw < A + B + C ? 2 : 3;
                row = 2 * row + quadrant / 2;
                column = 2 * column + quadrant % 2;
            }
            sink.accept(labels[row], labels[column]);
            sink.accept(labels[column], labels[row]);
        }
    }
}
