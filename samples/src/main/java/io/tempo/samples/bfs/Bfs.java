package io.tempo.samples.bfs;

import static java.util.Objects.requireNonNull;

import io.tempo.Member;
import io.tempo.Shared;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * Graph500's breadth-first search, with no barrier between the levels. A visit says "this vertex can be reached from that one,
 * at this level". If that is an improvement, the vertex's owner sends visits to its neighbours. One drain runs until no visit is
 * left, and takes the lowest levels first, so that few vertices need to be corrected.
 */
@Command(name = "bfs", description = "Searches a Graph500 graph breadth first: share, exchange and drain.")
public final class Bfs implements Sample {
    private static final int SEARCHES = 64;

    /** Pairs of a vertex and its parent. The key is the vertex's level. */
    private static final Tag<int[]> VISITS = Tag.of("visits");

    @Mixin
    private SizeOption size = new SizeOption();

    private record Search(int root, @Nullable String fault, long edges, Duration time) {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        Kronecker generator = new Kronecker(size.choose(12, 16, 18));
        Shared<int[]> labels = tempo.share(generator.labels());
        List<Search> searches = tempo.<List<Search>>compute(elements, self -> searchAll(self, generator, labels.get()))
                .getFirst();
        labels.release();

        List<Search> wrong =
                searches.stream().filter(search -> search.fault != null).toList();
        wrong.forEach(search -> out.println("from vertex " + search.root + ", " + search.fault));
        out.println("vertices = " + generator.vertices() + ", edges = " + generator.edges());
        out.println("valid searches = " + (searches.size() - wrong.size()) + " of " + SEARCHES);
        double nanosPerEdge = searches.stream()
                .mapToDouble(search -> (double) search.time.toNanos() / search.edges)
                .average()
                .orElseThrow();
        if (nanosPerEdge > 0) {
            out.printf(Locale.ROOT, "million traversed edges/s (harmonic mean) = %.2f%n", 1e3 / nanosPerEdge);
        }
        return wrong.isEmpty();
    }

    /** Returns this member's part of a breadth-first tree: the parent of each vertex that it owns. */
    private static int[] search(Member self, Graph graph, int root) throws Exception {
        int[] parents = new int[graph.slots()];
        long[] levels = new long[graph.slots()];
        Arrays.fill(parents, Validation.NONE);
        Arrays.fill(levels, Long.MAX_VALUE);
        if (root % self.size() == self.index()) {
            self.send(self.index(), VISITS.at(0), new int[] {root, root});
        }
        self.drain(VISITS.lowestKey(), visits -> {
            long level = visits.tag().key().orElseThrow();
            Pairs next = new Pairs(self.size());
            Pairs.forEach(visits.value(), (vertex, parent) -> {
                int slot = graph.slotOf(vertex);
                if (level < levels[slot]) {
                    levels[slot] = level;
                    parents[slot] = parent;
                    for (int neighbour : graph.neighboursOf(vertex)) {
                        next.add(neighbour, vertex);
                    }
                }
            });
            next.byOwner().forEach((owner, batch) -> self.transfer(owner, VISITS.at(level + 1), batch));
        });
        return parents;
    }

    /** Each member makes a share of the edges, and sends them to their owners. */
    private static Graph build(Member self, Kronecker generator, int[] labels) {
        Pairs edges = new Pairs(self.size());
        generator.generate(Block.of(generator.edges(), self.index(), self.size()), labels, edges::add);
        return new Graph(
                generator.vertices(),
                self.size(),
                self.exchange(edges.byOwner()).values());
    }

    /** Member 0 also makes the whole graph alone, to pick the roots and check the trees. Only it returns the searches. */
    private static List<Search> searchAll(Member self, Kronecker generator, int[] labels) throws Exception {
        Graph graph = build(self, generator, labels);
        Graph whole = self.index() == 0 ? buildAlone(generator, labels) : null;
        int[] roots = self.bcast(0, whole == null ? null : pickRoots(whole));
        List<Search> searches = new ArrayList<>();
        for (int root : requireNonNull(roots)) {
            self.barrier();
            Duration start = self.now();
            int[] own = search(self, graph, root);
            Duration time = self.now().minus(start);
            List<int[]> parts = self.gather(0, own);
            if (whole != null) {
                int[] parents = new int[generator.vertices()];
                Arrays.setAll(parents, vertex -> parts.get(vertex % self.size())[graph.slotOf(vertex)]);
                String fault = Validation.faultOf(whole, root, parents).orElse(null);
                searches.add(new Search(root, fault, Validation.edgesTraversed(whole, parents), time));
            }
        }
        return searches;
    }

    private static Graph buildAlone(Kronecker generator, int[] labels) {
        Pairs edges = new Pairs(1);
        generator.generate(new Block(0, generator.edges()), labels, edges::add);
        return new Graph(generator.vertices(), 1, edges.byOwner().values());
    }

    /** A root must have an edge to another vertex. */
    private static int[] pickRoots(Graph whole) {
        return new SplittableRandom(1)
                .ints(0, whole.slots())
                .filter(root -> Arrays.stream(whole.neighboursOf(root)).anyMatch(other -> other != root))
                .distinct()
                .limit(SEARCHES)
                .toArray();
    }
}
