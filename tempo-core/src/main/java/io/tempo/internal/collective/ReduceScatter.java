package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.Op;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.algorithm.MemberFolds;
import io.tempo.internal.collective.algorithm.RecursiveHalvingReduceScatter;
import io.tempo.internal.collective.alltoall.NodeAlltoall;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.operator.BuiltInOp;
import io.tempo.internal.settings.Algorithm;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code reduceScatter}. Each value is copied once, and the reductions overwrite those copies.
 */
public final class ReduceScatter<T extends @Nullable Object> extends ReducingCollective<T> {
    private final @Nullable Object[] operands;
    private @Nullable Object result;

    public ReduceScatter(LocalRank localRank, int index, List<? extends T> values, Op<T> op) {
        this(localRank, index, localRank.checkOnePerMember("reduceScatter", values), op);
    }

    private ReduceScatter(LocalRank localRank, int index, @Nullable Object[] values, Op<T> op) {
        super(localRank, index, Call.ofEach("reduceScatter", requireNonNull(op, "op"), values), op);
        for (int member = 0; member < values.length; member++) {
            values[member] = localRank.codec().copy(values[member]);
        }
        this.operands = values;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        Fold.Combiner combiner = combiner(local, port);
        Fold[] folds = new Fold[operands.length];
        IntConsumer foldFor = member ->
                folds[member] = foldLocal(combiner, slot -> ((ReduceScatter<?>) local.get(slot)).operands[member]);
        if (op instanceof BuiltInOp
                && operands[0] != null
                && operands[0].getClass().isArray()
                && ArrayBlocks.isWorthSharing(Array.getLength(operands[0]), (long) local.size() * folds.length)) {
            port.share(folds.length, foldFor);
        } else {
            IntStream.range(0, folds.length).forEach(foldFor);
        }
        if (port.ranks() > 1) {
            exchange(port, new MemberFolds(folds, localRank.codec()));
        }
        for (int slot = 0; slot < local.size(); slot++) {
            Object folded = folds[localRank.member(slot)].result();
            ((ReduceScatter<?>) local.get(slot)).result =
                    op instanceof BuiltInOp ? folded : localRank.codec().pack(folded);
        }
        return null;
    }

    private void exchange(Port port, MemberFolds folds) {
        int ranks = port.ranks();
        Algorithm algorithm = localRank.algorithms().reduceScatter(ranks, agreedBytes());
        if (algorithm == Algorithm.RECURSIVE_HALVING) {
            RecursiveHalvingReduceScatter.run(port, localRank, folds);
            return;
        }
        NodeAlltoall nodes = NodeAlltoall.of(port, algorithm);
        for (int distance = 1; distance < ranks; distance++) {
            int rank = (port.rank() + distance) % ranks;
            nodes.send(rank, folds.take(localRank.rankMap().members(rank)));
        }
        int[] own = localRank.rankMap().members(port.rank());
        for (int distance = 1; distance < ranks; distance++) {
            folds.merge(
                    own, nodes.receive((port.rank() - distance + ranks) % ranks).parts());
        }
    }

    /**
     * Returns the size of this node's partial results if every node has the same, and otherwise -1. Under a built-in
     * operator the calls agree on each value's shape. Members that are no range leave an unknown number of subtrees.
     */
    private long agreedBytes() {
        return op instanceof BuiltInOp && localRank.rankMap().isOneRangeEach()
                ? Arrays.stream(operands)
                        .mapToLong(operand -> Math.max(Long.BYTES, Codec.sizeOf(operand)))
                        .sum()
                : -1;
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a fold of the members' Ts.
    public T finish(@Nullable Object shared) {
        return (T) localRank.codec().unpack(result);
    }
}
