package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.Op;
import io.tempo.internal.collective.algorithm.NodeAllgather;
import io.tempo.internal.collective.algorithm.RecursiveDoublingScan;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.operator.BuiltInOp;
import io.tempo.internal.settings.Algorithm;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code scan} or {@code exscan}. Each value is copied once, and the results overwrite those
 * copies.
 */
public final class Scan<T extends @Nullable Object> extends ReducingCollective<T> {
    private final Algorithm algorithm;
    private final boolean isInclusive;
    private @Nullable Object value;

    /** A range of members that is a subtree of the fold. The scan changes its value to {@code fold(0, hi)}. */
    private static final class MemberRange {
        final int lo;
        final int hi;

        @Nullable
        Object value;

        MemberRange(int lo, int hi, @Nullable Object value) {
            this.lo = lo;
            this.hi = hi;
            this.value = value;
        }
    }

    public Scan(LocalRank localRank, int index, boolean isInclusive, T value, Op<T> op) {
        super(localRank, index, Call.of(isInclusive ? "scan" : "exscan", Call.NONE, op, shapeOf(value, op)), op);
        this.algorithm = localRank.algorithms().scan(call(), localRank.rankMap().isOneRangeEach());
        this.isInclusive = isInclusive;
        this.value = localRank.codec().copy(value);
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        Fold.Combiner combiner = combiner(local, port);
        List<MemberRange> ranges = new ArrayList<>();
        for (Collective<?> part : local) {
            Scan<?> scan = (Scan<?>) part;
            ranges.add(new MemberRange(scan.index, scan.index + 1, scan.value));
        }
        if (port.ranks() > 1) {
            int end = ranges.getLast().hi;
            Fold own = foldLocal(combiner, slot -> localRank.codec().copy(ranges.get(slot).value));
            for (Fold.Subtree subtree : ofOtherNodes(port, own, combiner).subtrees()) {
                if (subtree.hi() < end) {
                    ranges.add(new MemberRange(subtree.lo(), subtree.hi(), subtree.value()));
                }
            }
            ranges.sort(Comparator.comparingInt(range -> range.lo));
        }
        if (isElementwise()) {
            ArrayBlocks.forEach(
                    port,
                    call().length(),
                    ranges.size(),
                    (from, to) -> accumulate(
                            ranges,
                            (left, right) -> ((BuiltInOp) op)
                                    .combine(
                                            requireNonNull(left.value),
                                            requireNonNull(right.value),
                                            right.value,
                                            from,
                                            to)));
        } else {
            accumulate(
                    ranges,
                    (left, right) -> right.value =
                            combiner.combine(left.lo, localRank.codec().copy(left.value), right.value));
        }
        int slot = 0;
        for (int at = 0; at < ranges.size(); at++) {
            if (ranges.get(at).lo == localRank.member(slot)) {
                int source = isInclusive ? at : at - 1;
                ((Scan<?>) local.get(slot++)).value = source < 0 ? null : resultFrom(ranges.get(source));
            }
        }
        return null;
    }

    /** Takes a snapshot of a user's operator's result, since the operator may keep that object or return it twice. */
    private @Nullable Object resultFrom(MemberRange range) {
        return op instanceof BuiltInOp ? range.value : localRank.codec().pack(range.value);
    }

    private Fold ofOtherNodes(Port port, Fold own, Fold.Combiner combiner) {
        Fold others = new Fold(localRank.rankMap().size(), combiner);
        if (algorithm == Algorithm.RECURSIVE_DOUBLING) {
            RecursiveDoublingScan.run(port, localRank.codec(), own, others);
            return others;
        }
        List<byte[][]> byRank = NodeAllgather.run(port, localRank.algorithms(), own.encode(localRank.codec()));
        for (int rank = 0; rank < port.ranks(); rank++) {
            if (rank != port.rank()) {
                others.merge(Fold.decode(localRank.codec(), byRank.get(rank)));
            }
        }
        return others;
    }

    /**
     * Changes each range's value to the fold from the first range up to itself. It does so for each half, and then
     * prepends the total of the left half to each range of the right half. That nests the operands exactly as
     * {@code fold} does.
     */
    private static void accumulate(List<MemberRange> ranges, BiConsumer<MemberRange, MemberRange> prepend) {
        if (ranges.size() == 1) {
            return;
        }
        int lo = ranges.getFirst().lo;
        int mid = lo + Integer.highestOneBit(ranges.getLast().hi - lo - 1);
        int split = 1;
        while (ranges.get(split).lo < mid) {
            split++;
        }
        List<MemberRange> right = ranges.subList(split, ranges.size());
        accumulate(ranges.subList(0, split), prepend);
        accumulate(right, prepend);
        for (MemberRange range : right) {
            prepend.accept(ranges.get(split - 1), range);
        }
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // At index 0 of an exscan the caller supplies the result.
    public T finish(@Nullable Object shared) {
        return (T) localRank.codec().unpack(value);
    }
}
