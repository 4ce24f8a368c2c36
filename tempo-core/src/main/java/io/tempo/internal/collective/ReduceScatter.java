package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.Op;
import io.tempo.internal.collective.algorithm.BatchedParts;
import io.tempo.internal.collective.algorithm.PairwiseAlltoall;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.operator.BuiltInOp;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code reduceScatter}. Each value is copied once, and the reductions overwrite those copies. All
 * partial results from one node to another travel in one message, by {@link PairwiseAlltoall}.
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
        PairwiseAlltoall.run(
                port,
                rank -> BatchedParts.join(Arrays.stream(localRank.rankMap().members(rank))
                        .mapToObj(member -> folds[member].encode(localRank.codec()))
                        .toList()),
                (rank, parts) -> {
                    List<byte[][]> bySlot = BatchedParts.split(parts);
                    for (int slot = 0; slot < bySlot.size(); slot++) {
                        folds[localRank.member(slot)].merge(Fold.decode(localRank.codec(), bySlot.get(slot)));
                    }
                });
        for (int slot = 0; slot < local.size(); slot++) {
            Object folded = folds[localRank.member(slot)].result();
            ((ReduceScatter<?>) local.get(slot)).result =
                    op instanceof BuiltInOp ? folded : localRank.codec().pack(folded);
        }
        return null;
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // It is a fold of the members' Ts.
    public T finish(@Nullable Object shared) {
        return (T) localRank.codec().unpack(result);
    }
}
