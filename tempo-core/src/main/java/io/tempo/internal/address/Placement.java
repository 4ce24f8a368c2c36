package io.tempo.internal.address;

import io.tempo.internal.codec.Immutable;
import java.io.Serializable;

/** Says which node holds each member of a collection. */
public sealed interface Placement extends Immutable, Serializable {
    int size();

    int nodeOf(int index);

    /** Returns an index above {@code index} up to which, exclusive, the members stay on the same node. */
    int runEnd(int index);

    /** One range of members a node. The first {@code size % nodes} nodes hold one more than the rest. */
    record Blocks(int size, int nodes) implements Placement {
        @Override
        public int nodeOf(int index) {
            int shortBlock = size / nodes;
            int longBlocks = size % nodes;
            return index < start(longBlocks) ? index / (shortBlock + 1) : (index - longBlocks) / shortBlock;
        }

        @Override
        public int runEnd(int index) {
            return start(nodeOf(index) + 1);
        }

        private int start(int node) {
            return node * (size / nodes) + Math.min(node, size % nodes);
        }
    }
}
