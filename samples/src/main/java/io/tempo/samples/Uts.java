package io.tempo.samples;

import io.tempo.Chare;
import io.tempo.Pending;
import io.tempo.Tempo;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Unbalanced Tree Search: counts the nodes of a random tree whose shape is known only by searching it. Each subtree near
 * the root is a fork, and idle nodes steal them.
 */
@Command(name = "uts", description = "Counts the nodes of an unbalanced tree: work stealing.")
public final class Uts implements Sample {
    private static final int BRANCHING = 4;
    private static final int MOST_CHILDREN = 100;

    @Option(names = "--tree", paramLabel = "T1|T5", description = "One of the benchmark's trees. Default: T1.")
    private Tree tree = Tree.T1;

    /** Two of the benchmark's geometric trees, with their published sizes. */
    private enum Tree {
        T1(19, 10, 4_130_071, 3_305_118),
        T5(34, 20, 4_147_582, 2_181_318);

        final int seed;
        final int height;
        final long nodes;
        final long leaves;

        Tree(int seed, int height, long nodes, long leaves) {
            this.seed = seed;
            this.height = height;
            this.nodes = nodes;
            this.leaves = leaves;
        }

        /** The mean number of children is fixed in T1, and falls linearly with the depth in T5. */
        double meanChildrenAt(int depth) {
            return depth >= height ? 0 : this == T1 ? BRANCHING : BRANCHING * (1 - (double) depth / height);
        }
    }

    /** A node's state is the SHA-1 hash of its parent's state and its own number. It decides how many children it has. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Node(Tree tree, int depth, byte[] state) {
        static Node rootOf(Tree tree, MessageDigest sha) {
            return new Node(tree, 0, hash(sha, new byte[16], tree.seed));
        }

        private static byte[] hash(MessageDigest sha, byte[] state, int number) {
            return sha.digest(ByteBuffer.allocate(state.length + Integer.BYTES)
                    .put(state)
                    .putInt(number)
                    .array());
        }

        /** Draws the number of children from a geometric distribution. */
        List<Node> children(MessageDigest sha) {
            double uniform = (ByteBuffer.wrap(state).getInt(16) & Integer.MAX_VALUE) / 0x1p31;
            double chanceOfNone = 1 / (1 + tree.meanChildrenAt(depth));
            int count = Math.min(MOST_CHILDREN, (int) (Math.log(1 - uniform) / Math.log(1 - chanceOfNone)));
            List<Node> children = new ArrayList<>(count);
            for (int number = 0; number < count; number++) {
                children.add(new Node(tree, depth + 1, hash(sha, state, number)));
            }
            return children;
        }
    }

    private record Size(long nodes, long leaves) {
        static Size ofNodeWith(List<Node> children) {
            return new Size(1, children.isEmpty() ? 1 : 0);
        }

        Size plus(Size other) {
            return new Size(nodes + other.nodes, leaves + other.leaves);
        }
    }

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) throws NoSuchAlgorithmException {
        Size size = search(tempo, Node.rootOf(tree, MessageDigest.getInstance("SHA-1")), elements);
        out.println("nodes = " + size.nodes + ", leaves = " + size.leaves);
        return size.equals(new Size(tree.nodes, tree.leaves));
    }

    /** Divides a subtree into about {@code tasks} tasks, as far as its expected shape tells. */
    private static Size search(Chare self, Node node, double tasks) throws NoSuchAlgorithmException {
        MessageDigest sha = MessageDigest.getInstance("SHA-1");
        if (tasks <= 1) {
            return searchAlone(node, sha);
        }
        List<Node> children = node.children(sha);
        double tasksOfChild = tasks / node.tree.meanChildrenAt(node.depth);
        List<Pending<Size>> subtrees = new ArrayList<>();
        for (Node child : children) {
            subtrees.add(self.forkAnywhere(fork -> search(fork, child, tasksOfChild)));
        }
        return subtrees.stream().map(Pending::await).reduce(Size.ofNodeWith(children), Size::plus);
    }

    private static Size searchAlone(Node node, MessageDigest sha) {
        List<Node> children = node.children(sha);
        Size size = Size.ofNodeWith(children);
        for (Node child : children) {
            size = size.plus(searchAlone(child, sha));
        }
        return size;
    }

    @Override
    public int defaultElements(Tempo tempo) {
        return 1000;
    }
}
