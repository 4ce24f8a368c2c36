package io.tempo.internal.collective;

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
 * Picks the algorithm that runs between nodes, unless a setting forces one. Every node must pick the same, so a choice
 * rests only on what all know: the placement, and a length that the calls must agree on. A broadcast is the exception,
 * where the root picks and tells the others.
 */
public final class AlgorithmTable {

    /** The bytes that a link carries in the time that one more message costs. */
    private static final double BYTES_PER_MESSAGE = 32 << 10;

    private static final int MIN_SEGMENT_BYTES = 16 << 10;
    private static final int MAX_SEGMENT_BYTES = 128 << 10;
    private static final int LONG_ALLREDUCE_BYTES = 128 << 10;
    private static final int FEW_NODES = 8;

    final Algorithm barrier;
    private final Algorithm bcast;
    private final Algorithm reduce;
    private final Algorithm allreduce;
    private final Algorithm gather;
    private final Algorithm scatter;
    final Algorithm allgather;
    private final Algorithm scan;

    /** Zero if the table picks it. */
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
        String segment = Algorithm.SECTION + "segment-size";
        segmentBytes =
                config.getString(segment).equals("auto") ? 0 : (int) Math.max(Long.BYTES, config.getBytes(segment));
    }

    private static Algorithm orElse(Algorithm forced, Algorithm picked) {
        return forced == AUTO ? picked : forced;
    }

    /** Compares the costs in the algorithms' headers, in units of one message. */
    Algorithm bcast(int nodes, long bytes) {
        double tree = ceilLog2(nodes) * (1 + bytes / BYTES_PER_MESSAGE);
        double chain = pipelineCost(nodes, bytes, 1);
        double binary = pipelineCost(nodes, bytes, 2);
        // Between two nodes segments gain nothing on the wire, but copying overlaps with sending.
        boolean isLong = bytes > 2 * MAX_SEGMENT_BYTES && (nodes == 2 || Math.min(chain, binary) < tree);
        return orElse(bcast, !isLong ? BINOMIAL : chain <= binary ? CHAIN : BINARY_TREE);
    }

    private double pipelineCost(int nodes, long bytes, int fanOut) {
        int segment = segmentBytes(nodes, bytes, fanOut);
        return (depth(nodes, fanOut) - 1 + Math.ceilDiv(bytes, segment)) * fanOut * (1 + segment / BYTES_PER_MESSAGE);
    }

    /** Returns the size at which the cost of more messages balances that of filling the pipeline. */
    int segmentBytes(int nodes, long bytes, int fanOut) {
        double best = Math.sqrt(bytes * BYTES_PER_MESSAGE / Math.max(1, depth(nodes, fanOut) - 1));
        return segmentBytes > 0 ? segmentBytes : Math.clamp((long) best, MIN_SEGMENT_BYTES, MAX_SEGMENT_BYTES);
    }

    int allreduceSegmentBytes() {
        return segmentBytes > 0 ? segmentBytes : MAX_SEGMENT_BYTES;
    }

    private static int depth(int nodes, int fanOut) {
        return fanOut == 1 ? nodes - 1 : ceilLog2(nodes + 1) - 1;
    }

    private static int ceilLog2(int number) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(number - 1);
    }

    Algorithm reduce() {
        return orElse(reduce, BINOMIAL);
    }

    /** Throws if the settings force an algorithm that cuts arrays, and this call has none to cut. */
    void checkAllreduce(Call call, boolean isElementwise) {
        if (!isElementwise && (allreduce == PAIRWISE || allreduce == RECURSIVE_HALVING)) {
            throw cannotApply("allreduce", allreduce, call, "a primitive array and a built-in operator");
        }
    }

    /** {@code arrayBytes} is zero unless the operands are arrays that can be cut. */
    Algorithm allreduce(int nodes, long arrayBytes) {
        if (arrayBytes < LONG_ALLREDUCE_BYTES) {
            return orElse(allreduce, RECURSIVE_DOUBLING);
        }
        return orElse(
                allreduce,
                nodes <= FEW_NODES || arrayBytes / nodes >= MAX_SEGMENT_BYTES ? PAIRWISE : RECURSIVE_HALVING);
    }

    Algorithm gather(int nodes) {
        return orElse(gather, nodes <= FEW_NODES ? DIRECT : BINOMIAL);
    }

    Algorithm scatter(int nodes) {
        return orElse(scatter, nodes <= FEW_NODES ? DIRECT : BINOMIAL);
    }

    Algorithm scan(Call call, boolean isOneRangeEach) {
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
