package io.tempo.internal.collective.base;

import static io.tempo.internal.settings.Algorithm.ALLGATHER;
import static io.tempo.internal.settings.Algorithm.AUTO;
import static io.tempo.internal.settings.Algorithm.BINARY_TREE;
import static io.tempo.internal.settings.Algorithm.BINOMIAL;
import static io.tempo.internal.settings.Algorithm.BRUCK;
import static io.tempo.internal.settings.Algorithm.CHAIN;
import static io.tempo.internal.settings.Algorithm.DIRECT;
import static io.tempo.internal.settings.Algorithm.DISSEMINATION;
import static io.tempo.internal.settings.Algorithm.PAIRWISE;
import static io.tempo.internal.settings.Algorithm.RECURSIVE_DOUBLING;
import static io.tempo.internal.settings.Algorithm.RECURSIVE_HALVING;

import com.typesafe.config.Config;
import io.tempo.internal.settings.Algorithm;

/**
 * Picks the algorithm that runs between nodes, unless a setting forces one. Every node must pick the same one, so a
 * choice depends only on what all nodes know: the placement, and an array length on which the calls must agree. The
 * exception is a broadcast, where the root picks and tells the others.
 */
public final class AlgorithmTable {
    /** The most bytes from one node to another that are worth passing through other nodes, to save a message. */
    public static final int SHORT_ALLTOALL_BYTES = 1 << 10;

    /** The most nodes among which each sends a short message of its own to each other. */
    public static final int MOST_PAIRWISE_NODES = 32;

    /** The bytes that a link carries in the time that one more message costs. */
    private static final double BYTES_PER_MESSAGE = 32 << 10;

    /**
     * The fraction of a message's latency for which the sending node is busy. The rest overlaps with other messages.
     */
    private static final double OVERHEAD = 0.12;

    private static final int MIN_SEGMENT_BYTES = 16 << 10;
    private static final int MAX_SEGMENT_BYTES = 128 << 10;

    /** An allreduce has no pipeline to fill. This size was the fastest on two JVMs, from 1 to 16 MiB. */
    private static final int ALLREDUCE_SEGMENT_BYTES = 256 << 10;

    private static final int SHORT_ALLREDUCE_BYTES = 4 << 10;
    private static final int FEW_NODES = 8;

    /** The colours and keys of so many members cost about as much as one more message. */
    private static final int FEW_SPLIT_MEMBERS = 2048;

    private final Algorithm barrier;
    private final Algorithm bcast;
    private final Algorithm reduce;
    private final Algorithm allreduce;
    private final Algorithm gather;
    private final Algorithm scatter;
    private final Algorithm allgather;
    private final Algorithm scan;
    private final Algorithm alltoall;
    private final Algorithm reduceScatter;

    /** The segment size that a setting forces, or zero if the table picks it. */
    private final int segmentBytes;

    public AlgorithmTable(Config config) {
        barrier = orElse(Algorithm.forced(config, "barrier"), DISSEMINATION);
        bcast = Algorithm.forced(config, "bcast");
        reduce = Algorithm.forced(config, "reduce");
        allreduce = Algorithm.forced(config, "allreduce");
        gather = Algorithm.forced(config, "gather");
        scatter = Algorithm.forced(config, "scatter");
        allgather = orElse(Algorithm.forced(config, "allgather"), BRUCK);
        scan = Algorithm.forced(config, "scan");
        alltoall = Algorithm.forced(config, "alltoall");
        reduceScatter = Algorithm.forced(config, "reduce-scatter");
        String segment = Algorithm.SECTION + "segment-size";
        segmentBytes =
                config.getString(segment).equals("auto") ? 0 : (int) Math.max(Long.BYTES, config.getBytes(segment));
    }

    private static Algorithm orElse(Algorithm forced, Algorithm picked) {
        return forced == AUTO ? picked : forced;
    }

    public Algorithm barrier() {
        return barrier;
    }

    public Algorithm allgather() {
        return allgather;
    }

    /** Picks the cheapest broadcast. The costs are those in the algorithms' headers, with one message as the unit. */
    public Algorithm bcast(int nodes, long bytes) {
        double tree = ceilLog2(nodes) * (1 + bytes / BYTES_PER_MESSAGE);
        double chain = pipelineCost(nodes, bytes, 1);
        double binary = pipelineCost(nodes, bytes, 2);
        // Segments pay only if a node forwards them. The link already overlaps copying with sending.
        boolean isLong = nodes > 2 && bytes > 2 * MIN_SEGMENT_BYTES && Math.min(chain, binary) < tree;
        return orElse(bcast, !isLong ? BINOMIAL : chain <= binary ? CHAIN : BINARY_TREE);
    }

    private double pipelineCost(int nodes, long bytes, int fanOut) {
        int segment = segmentBytes(nodes, bytes, fanOut);
        int depth = depth(nodes, fanOut);
        return depth + (depth - 1 + Math.ceilDiv(bytes, segment)) * fanOut * (OVERHEAD + segment / BYTES_PER_MESSAGE);
    }

    /**
     * Returns the best segment size: smaller segments need more messages, and larger ones fill the pipeline more
     * slowly.
     */
    public int segmentBytes(int nodes, long bytes, int fanOut) {
        double best = Math.sqrt(bytes * BYTES_PER_MESSAGE / Math.max(1, depth(nodes, fanOut) - 1));
        return segmentBytes > 0 ? segmentBytes : Math.clamp((long) best, MIN_SEGMENT_BYTES, MAX_SEGMENT_BYTES);
    }

    public int allreduceSegmentBytes() {
        return segmentBytes > 0 ? segmentBytes : ALLREDUCE_SEGMENT_BYTES;
    }

    private static int depth(int nodes, int fanOut) {
        return fanOut == 1 ? nodes - 1 : ceilLog2(nodes + 1) - 1;
    }

    private static int ceilLog2(int number) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(number - 1);
    }

    /** {@code bytes} is the size of an operand, or negative if the nodes' operands may differ in size. */
    public Algorithm reduce(int nodes, long bytes) {
        double transfer = bytes / BYTES_PER_MESSAGE;
        boolean isDirectFaster = 1 + (nodes - 1) * (OVERHEAD + transfer) < ceilLog2(nodes) * (1 + transfer);
        return orElse(reduce, bytes >= 0 && isDirectFaster ? DIRECT : BINOMIAL);
    }

    /** Throws if the settings force an algorithm that splits arrays, and this call's operands cannot be split. */
    public void checkAllreduce(Call call, boolean isElementwise) {
        if (!isElementwise && (allreduce == PAIRWISE || allreduce == RECURSIVE_HALVING)) {
            throw cannotApply("allreduce", allreduce, call, "a primitive array and a built-in operator");
        }
    }

    /** {@code arrayBytes} is the size of an operand, or zero unless the operands are arrays that can be split. */
    public Algorithm allreduce(int nodes, long arrayBytes) {
        if (arrayBytes <= SHORT_ALLREDUCE_BYTES) {
            return orElse(allreduce, RECURSIVE_DOUBLING);
        }
        // Each node's block is long enough for segments, so folding and copying overlap with sending.
        if (arrayBytes / nodes >= MAX_SEGMENT_BYTES / 2) {
            return orElse(allreduce, PAIRWISE);
        }
        double transfer = arrayBytes / BYTES_PER_MESSAGE;
        int participants = Integer.highestOneBit(nodes);
        double extraRounds = participants == nodes ? 0 : 2 * (1 + transfer);
        double doubling = ceilLog2(participants) * (1 + transfer) + extraRounds;
        double halving = 2 * (ceilLog2(participants) + transfer * (participants - 1) / participants) + extraRounds;
        double pairwise = 2 * (1 + (nodes - 1) * (OVERHEAD + transfer / nodes));
        return orElse(
                allreduce,
                doubling <= Math.min(halving, pairwise)
                        ? RECURSIVE_DOUBLING
                        : pairwise <= halving ? PAIRWISE : RECURSIVE_HALVING);
    }

    public Algorithm gather(int nodes) {
        return orElse(gather, nodes <= FEW_NODES ? DIRECT : BINOMIAL);
    }

    public Algorithm scatter(int nodes) {
        return orElse(scatter, nodes <= FEW_NODES ? DIRECT : BINOMIAL);
    }

    /** The sizes play no part, since no node knows the others'. Bruck's algorithm sends a long message directly. */
    public Algorithm alltoall(int nodes) {
        return orElse(alltoall, nodes <= MOST_PAIRWISE_NODES ? PAIRWISE : BRUCK);
    }

    /** {@code bytes} is the size of one node's partial results for all members, or negative if that may differ. */
    public Algorithm reduceScatter(int nodes, long bytes) {
        if (nodes <= MOST_PAIRWISE_NODES || bytes / nodes > SHORT_ALLTOALL_BYTES) {
            return orElse(reduceScatter, PAIRWISE);
        }
        return orElse(reduceScatter, bytes < 0 ? BRUCK : RECURSIVE_HALVING);
    }

    /** Tells whether a split has enough members that the nodes should first find out who needs whose colours. */
    public static boolean comparesColorRanges(int nodes, int members) {
        return members > FEW_SPLIT_MEMBERS && members / nodes >= 4;
    }

    public Algorithm scan(Call call, boolean isOneRangeEach) {
        if (scan == RECURSIVE_DOUBLING && !isOneRangeEach) {
            throw cannotApply("scan", scan, call, "one range of members on each node");
        }
        return orElse(scan, isOneRangeEach ? RECURSIVE_DOUBLING : ALLGATHER);
    }

    private static IllegalArgumentException cannotApply(String collective, Algorithm forced, Call call, String need) {
        return new IllegalArgumentException(Algorithm.SECTION + collective + " forces " + forced + ", which cannot run "
                + call + ": it needs " + need + ". Set it to auto.");
    }
}
