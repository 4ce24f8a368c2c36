package io.tempo.internal.cluster;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A tree of nodes. The nodes below the root form a list, which is cut into at most {@code fanOut} stretches of nearly
 * equal length. The first node of a stretch is a child of the root, and the rest of the stretch is below that child.
 * So a tree of n nodes has about log n / log fanOut levels, and a walk in preorder keeps the order of the list.
 */
record NodeTree(int root, List<Integer> below, int fanOut) {
    /** Returns a tree of the root and the given nodes, which may include it. */
    static NodeTree of(int root, int[] nodes, int fanOut) {
        // Counting on from the root gives each root other children, so that no node relays for all.
        int[] sorted = Arrays.stream(nodes).sorted().toArray();
        List<Integer> below = IntStream.concat(
                        Arrays.stream(sorted).filter(node -> node > root),
                        Arrays.stream(sorted).filter(node -> node < root))
                .boxed()
                .toList();
        return new NodeTree(root, below, fanOut);
    }

    /** Cuts what is below a node into one stretch for each child. */
    static <T> List<List<T>> split(List<T> below, int fanOut) {
        int children = Math.min(fanOut, below.size());
        List<List<T>> stretches = new ArrayList<>(children);
        for (long child = 0; child < children; child++) {
            stretches.add(below.subList(
                    (int) (child * below.size() / children), (int) ((child + 1) * below.size() / children)));
        }
        return stretches;
    }

    List<NodeTree> subtrees() {
        return split(below, fanOut).stream()
                .map(stretch -> new NodeTree(stretch.getFirst(), stretch.subList(1, stretch.size()), fanOut))
                .toList();
    }

    /** Returns the subtrees on the way from this tree, which comes first, down to that of one of its nodes. */
    List<NodeTree> pathTo(int node) {
        List<NodeTree> path = new ArrayList<>(List.of(this));
        while (path.getLast().root != node) {
            path.add(path.getLast().subtrees().stream()
                    .filter(subtree -> subtree.root == node || subtree.below.contains(node))
                    .findFirst()
                    .orElseThrow());
        }
        return path;
    }

    /** Returns the parent of a node other than the root. */
    int parentOf(int node) {
        return pathTo(node).reversed().get(1).root;
    }
}
