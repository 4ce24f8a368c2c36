package io.tempo.internal.team;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shape of the combining tree in which a team's members meet. It is the same for all calls of the team.
 *
 * <p>The slots are cut into one <i>block</i> for each core. The members of a block wake each other, and the JDK runs a
 * thread on the carrier that woke it, so a block stays on one core. Only the last member of each block goes on to the
 * nodes above the blocks, which few cores share.
 */
final class TreeShape {
    /** The most children of a node above the blocks, and so the most cores that write to one counter. */
    static final int FAN_IN = 8;

    /** A larger block has several leaves, so that the members of one leaf fit into a core's cache. */
    static final int MOST_IN_LEAF = 64;

    final int slots;
    final int blockSize;
    final int blocks;

    /** Children come before their parents, so the leaves are first, in the order of their slots, and the root is last. */
    final List<Node> nodes = new ArrayList<>(1);

    private final int leafSize;
    private final int leavesPerBlock;

    /** One node of the tree. Its inputs are members if it is a leaf, and otherwise other nodes. */
    static final class Node {
        final int id;
        final int firstSlot;
        final int inputs;

        /** Whether its inputs are on different cores. */
        final boolean joinsBlocks;

        // These are set while the tree is built.
        @Nullable
        Node parent;

        int positionInParent;
        boolean isLeaf;

        private Node(int id, int firstSlot, int inputs, boolean joinsBlocks) {
            this.id = id;
            this.firstSlot = firstSlot;
            this.inputs = inputs;
            this.joinsBlocks = joinsBlocks;
        }
    }

    TreeShape(int slots, int cores) {
        this.slots = slots;
        this.blockSize = Math.ceilDiv(slots, cores);
        this.blocks = Math.ceilDiv(slots, blockSize);
        // If each member has a core, a block needs no node of its own.
        this.leafSize = blockSize == 1 ? FAN_IN : Math.min(blockSize, MOST_IN_LEAF);
        this.leavesPerBlock = Math.ceilDiv(blockSize, leafSize);
        List<Node> level = new ArrayList<>();
        for (int from = 0; from < slots; from += level.getLast().inputs) {
            int end = blockSize == 1 ? slots : (int) Math.min(slots, (blockOf(from) + 1L) * blockSize);
            level.add(add(from, Math.min(leafSize, end - from), blockSize == 1));
            level.getLast().isLeaf = true;
        }
        if (leavesPerBlock > 1) {
            level = join(level, leavesPerBlock, false);
        }
        while (level.size() > 1) {
            level = join(level, FAN_IN, true);
        }
    }

    private Node add(int firstSlot, int inputs, boolean joinsBlocks) {
        nodes.add(new Node(nodes.size(), firstSlot, inputs, joinsBlocks));
        return nodes.getLast();
    }

    private List<Node> join(List<Node> children, int fanIn, boolean joinsBlocks) {
        List<Node> parents = new ArrayList<>();
        for (int child = 0; child < children.size(); child++) {
            if (child % fanIn == 0) {
                int inputs = Math.min(fanIn, children.size() - child);
                parents.add(add(children.get(child).firstSlot, inputs, joinsBlocks));
            }
            children.get(child).parent = parents.getLast();
            children.get(child).positionInParent = child % fanIn;
        }
        return parents;
    }

    int blockOf(int slot) {
        return slot / blockSize;
    }

    Node leafOf(int slot) {
        if (leavesPerBlock == 1) {
            return nodes.get(slot / leafSize);
        }
        return nodes.get(blockOf(slot) * leavesPerBlock + slot % blockSize / leafSize);
    }

    Node root() {
        return nodes.getLast();
    }
}
