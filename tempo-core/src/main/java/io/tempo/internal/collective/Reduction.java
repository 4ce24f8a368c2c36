package io.tempo.internal.collective;

import static io.tempo.internal.settings.Algorithm.PAIRWISE;
import static io.tempo.internal.settings.Algorithm.RECURSIVE_HALVING;
import static java.util.Objects.requireNonNull;

import io.tempo.Op;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.algorithm.BinomialAllreduce;
import io.tempo.internal.collective.algorithm.BinomialReduce;
import io.tempo.internal.collective.algorithm.DirectReduce;
import io.tempo.internal.collective.algorithm.PairwiseAllreduce;
import io.tempo.internal.collective.algorithm.RecursiveDoublingAllreduce;
import io.tempo.internal.collective.algorithm.RecursiveHalvingAllreduce;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.operator.BuiltInOp;
import io.tempo.internal.settings.Algorithm;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code reduce}, {@code allreduce} or one of their variants. */
public final class Reduction<T extends @Nullable Object> extends ReducingCollective<T> {
    /**
     * The reduction may overwrite this. It is a copy of the member's value, or the member's own array for an in-place
     * call.
     */
    private final @Nullable Object operand;

    private final @Nullable Object inPlace;

    private Reduction(
            LocalRank localRank, int index, String kind, int root, T value, Op<T> op, @Nullable Object inPlace) {
        super(
                localRank,
                index,
                Call.of(kind, root, op, op instanceof BuiltInOp || inPlace == null ? shapeOf(value, op) : inPlace),
                requireNonNull(op, "op"));
        this.inPlace = inPlace;
        this.operand = inPlace != null && op instanceof BuiltInOp
                ? value
                : localRank.codec().copy(value);
    }

    public static <T extends @Nullable Object> Reduction<T> toRoot(
            LocalRank localRank, int index, String kind, int root, T value, Op<T> op) {
        return new Reduction<>(localRank, index, kind, root, value, op, null);
    }

    public static <T extends @Nullable Object> Reduction<T> toAll(
            LocalRank localRank, int index, String kind, T value, Op<T> op) {
        return new Reduction<T>(localRank, index, kind, Call.NONE, value, op, null).checkAlgorithm();
    }

    /**
     * Returns an allreduce of bit flags for the runtime's own use. It ignores a forced algorithm that cannot run it.
     */
    public static Reduction<Integer> ofFlags(LocalRank localRank, int index, String kind, int flags) {
        return new Reduction<>(localRank, index, kind, Call.NONE, flags, Op.or(), null);
    }

    public static <A> Reduction<A> toAllInPlace(LocalRank localRank, int index, A array, Op<A> op) {
        String kind = "allreduceInPlace";
        return new Reduction<>(localRank, index, kind, Call.NONE, array, op, ArrayBlocks.checkPrimitive(array, kind))
                .checkAlgorithm();
    }

    private Reduction<T> checkAlgorithm() {
        localRank.algorithms().checkAllreduce(call(), isElementwise());
        return this;
    }

    @Override
    public boolean lendsArray() {
        return inPlace != null && isElementwise();
    }

    private boolean isToAll() {
        return call().root() == Call.NONE;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        if (isElementwise()) {
            return runElementwise(local, port);
        }
        Fold fold = foldOperands(combiner(local, port), slot -> ((Reduction<?>) local.get(slot)).operand);
        return betweenNodes(fold, port) ? localRank.codec().packForMany(fold.result()) : null;
    }

    /**
     * Folds this node's operands. If the order of combining cannot change the result, it makes one value of them, even
     * if the members are not neighbours, and the fold that it returns is over nodes and not members.
     */
    private Fold foldOperands(Fold.Combiner combiner, IntFunction<@Nullable Object> valueInSlot) {
        if (localRank.ranks() == 1
                || !(op instanceof BuiltInOp builtIn && builtIn.isExactFor(requireNonNull(operand)))) {
            return foldLocal(combiner, valueInSlot);
        }
        Object value = valueInSlot.apply(0);
        for (int slot = 1; slot < localRank.slots(); slot++) {
            value = combiner.combine(0, value, valueInSlot.apply(slot));
        }
        Fold ofNodes = new Fold(localRank.ranks(), combiner);
        ofNodes.append(localRank.rank(), localRank.rank() + 1, value);
        return ofNodes;
    }

    /** Folds inside the members' own buffers, a block at a time, and leaves the result in each that needs it. */
    private @Nullable Object runElementwise(List<Collective<?>> local, Port port) {
        List<Object> arrays = new ArrayList<>(local.size());
        for (Collective<?> part : local) {
            arrays.add(requireNonNull(((Reduction<?>) part).operand));
        }
        Object first = arrays.getFirst();
        boolean spreadsAtOnce = isToAll() && port.ranks() == 1;
        if (arrays.size() > 1) {
            ArrayBlocks.forEach(port, call().length(), arrays.size(), (from, to) -> {
                foldElements(arrays, from, to);
                if (spreadsAtOnce) {
                    ArrayBlocks.copyToAll(first, arrays, from, to);
                }
            });
        }
        if (spreadsAtOnce) {
            return null;
        }
        // Folding an empty range changes no element. It only finds out which arrays hold this node's subtrees.
        Fold fold = foldElements(arrays, 0, 0).with(Fold.overwritingLeft((BuiltInOp) op));
        if (!isToAll()) {
            return betweenNodes(fold, port) ? fold.result() : null;
        }
        long bytes = PrimitiveArray.require(first, "allreduce").bytesOf(first);
        Object result = first;
        switch (localRank.algorithms().allreduce(port.ranks(), bytes)) {
            case PAIRWISE ->
                PairwiseAllreduce.run(port, fold, localRank.algorithms().allreduceSegmentBytes(), first);
            case RECURSIVE_HALVING -> RecursiveHalvingAllreduce.run(port, fold, first);
            default -> {
                betweenNodes(fold, port);
                result = requireNonNull(fold.result());
            }
        }
        ArrayBlocks.copyToAll(port, result, arrays);
        return null;
    }

    private Fold foldElements(List<Object> arrays, int from, int to) {
        Fold.Combiner overwritingLeft = (leftLo, left, right) -> {
            ((BuiltInOp) op).combine(requireNonNull(left), requireNonNull(right), left, from, to);
            return left;
        };
        return foldOperands(overwritingLeft, arrays::get);
    }

    /** Returns the size of an operand, or -1 if members may differ in it, as they may under a user's operator. */
    private long agreedBytes() {
        return op instanceof BuiltInOp ? Codec.bytesOf(operand) : -1;
    }

    /** Runs the reduction between the nodes, and tells whether this node has the result. */
    private boolean betweenNodes(Fold fold, Port port) {
        if (port.ranks() == 1) {
            return true;
        }
        if (isToAll()) {
            if (localRank.algorithms().allreduce(port.ranks(), 0) == Algorithm.BINOMIAL) {
                BinomialAllreduce.run(port, localRank.codec(), fold);
            } else {
                RecursiveDoublingAllreduce.run(port, localRank.codec(), fold);
            }
            return true;
        }
        int rootRank = localRank.rankMap().rankOf(call().root());
        if (localRank.algorithms().reduce(port.ranks(), agreedBytes()) == Algorithm.DIRECT) {
            DirectReduce.run(port, localRank.codec(), rootRank, fold);
        } else {
            BinomialReduce.run(port, localRank.codec(), rootRank, fold);
        }
        return rootRank == port.rank();
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // Away from a root the result is null, as reduce declares.
    public T finish(@Nullable Object shared) {
        if (isElementwise() && isToAll()) {
            return (T) operand;
        }
        Object result = isToAll() || index == call().root() ? localRank.codec().unpack(shared) : null;
        if (inPlace != null) {
            if (result == null
                    || result.getClass() != inPlace.getClass()
                    || Array.getLength(result) != call().length()) {
                throw new IllegalArgumentException(
                        "The operator of " + call() + " must return an array of the same type and length.");
            }
            System.arraycopy(result, 0, inPlace, 0, call().length());
        }
        return (T) result;
    }
}
