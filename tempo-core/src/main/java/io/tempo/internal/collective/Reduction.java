package io.tempo.internal.collective;

import static io.tempo.internal.settings.Algorithm.PAIRWISE;
import static io.tempo.internal.settings.Algorithm.RECURSIVE_HALVING;
import static java.util.Objects.requireNonNull;

import io.tempo.Op;
import io.tempo.Slice;
import io.tempo.internal.bulk.Arguments;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.algorithm.BinomialAllreduce;
import io.tempo.internal.collective.algorithm.BinomialReduce;
import io.tempo.internal.collective.algorithm.DirectReduce;
import io.tempo.internal.collective.algorithm.PairwiseAllreduce;
import io.tempo.internal.collective.algorithm.RecursiveDoublingAllreduce;
import io.tempo.internal.collective.algorithm.RecursiveHalvingAllreduce;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.ArraySteps;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.FoldSteps;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.operator.BuiltInOp;
import io.tempo.internal.settings.Algorithm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One member's call of {@code reduce}, {@code allreduce} or one of their variants. */
public final class Reduction<T extends @Nullable Object> extends ReducingCollective<T> {
    /**
     * The reduction may overwrite this. It is a copy of the member's value, or the member's own array for an in-place
     * call on a long one. Under a built-in operator, a slice or an array of arrays is copied into one plain array.
     */
    private @Nullable Object operand;

    /** The elements of the member's value, if the result is to have their shape and {@link #operand} does not. */
    private final @Nullable Region elements;

    private final boolean isInPlace;

    /**
     * Whether the operator is built in and the operand short. Such operands are combined as the members arrive, and each
     * member copies the result on its own core.
     */
    private final boolean isShort;

    /** The member's own array, if the call is in place and that is a short plain array. */
    private @Nullable Object resultArray;

    /** The short operands that this call has taken over, with its own, if the order of combining them matters. */
    private @Nullable Fold combined;

    private Reduction(
            LocalRank localRank, int index, String kind, int root, T value, Op<T> op, @Nullable Region inPlace) {
        this(localRank, index, kind, root, value, op, inPlace != null, inPlace != null ? inPlace : rowsOf(value, op));
    }

    private Reduction(
            LocalRank localRank,
            int index,
            String kind,
            int root,
            T value,
            Op<T> op,
            boolean isInPlace,
            @Nullable Region elements) {
        super(localRank, index, Call.of(kind, root, op, elements != null ? elements.shape() : shapeOf(value, op)), op);
        this.isInPlace = isInPlace;
        this.isShort = op instanceof BuiltInOp
                && (elements != null ? elements.shape().bytes() : Codec.bytesOf(value)) < Region.LONG_BYTES;
        if (elements == null) {
            this.operand = isShortArray(value)
                    ? requireNonNull(PrimitiveArray.of(requireNonNull(value))).copy(value)
                    : localRank.codec().copy(value);
            this.elements = null;
        } else if (op instanceof BuiltInOp builtIn) {
            Object whole = elements.wholeArray();
            builtIn.checkOperand(
                    value instanceof Slice ? elements.shape().kind().newArray(0) : value);
            boolean isLent = whole != null && !isShort;
            this.operand = isLent ? whole : localRank.codec().arrays().copyOf(elements.part(0, elements.length()));
            this.elements = isLent ? null : elements;
        } else {
            this.operand = localRank.codec().copy(value instanceof Slice ? elements.copy() : value);
            this.elements = elements;
        }
    }

    private static @Nullable Region rowsOf(@Nullable Object value, Op<?> op) {
        return op instanceof BuiltInOp && value instanceof Object[] ? Region.of(value) : null;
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
        if (isShortArray(array) && op instanceof BuiltInOp) {
            Reduction<A> onCopy = toAll(localRank, index, kind, array, op);
            onCopy.resultArray = array;
            return onCopy;
        }
        return new Reduction<>(
                        localRank,
                        index,
                        kind,
                        Call.NONE,
                        array,
                        requireNonNull(op, "op"),
                        Arguments.writable(array, kind))
                .checkAlgorithm();
    }

    private static boolean isShortArray(@Nullable Object value) {
        PrimitiveArray kind = value == null ? null : PrimitiveArray.of(value);
        return kind != null && kind.bytesOf(requireNonNull(value)) < Region.LONG_BYTES;
    }

    private Reduction<T> checkAlgorithm() {
        localRank.algorithms().checkAllreduce(call(), isElementwise());
        return this;
    }

    @Override
    public boolean lendsArray() {
        return isInPlace && elements == null;
    }

    private boolean isToAll() {
        return call().root() == Call.NONE;
    }

    @Override
    public void combine(Collective<?> next) {
        if (!isShort) {
            return;
        }
        Reduction<?> right = (Reduction<?>) next;
        BuiltInOp builtIn = (BuiltInOp) op;
        if (builtIn.isExactFor(requireNonNull(operand))) {
            operand = Fold.overwritingLeft(builtIn).combine(index, operand, right.operand);
        } else if (right.combined == null) {
            combined().append(right.index, right.index + 1, right.operand);
        } else {
            for (Fold.Subtree subtree : right.combined.subtrees()) {
                combined().append(subtree.lo(), subtree.hi(), subtree.value());
            }
        }
    }

    private Fold combined() {
        if (combined == null) {
            combined = new Fold(localRank.rankMap().size(), Fold.overwritingLeft((BuiltInOp) op));
            combined.append(index, index + 1, operand);
        }
        return combined;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        if (isShort) {
            return runShort(port);
        }
        if (isElementwise()) {
            return runElementwise(local, port);
        }
        Fold fold = foldOperands(combiner(local, port), slot -> ((Reduction<?>) local.get(slot)).operand);
        return betweenNodes(fold, port, FoldSteps.encoded(port, localRank.codec()))
                ? localRank.codec().packForMany(fold.result())
                : null;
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
        return foldOfNodes(combiner, value);
    }

    private Fold foldOfNodes(Fold.Combiner combiner, @Nullable Object value) {
        Fold ofNodes = new Fold(localRank.ranks(), combiner);
        ofNodes.append(localRank.rank(), localRank.rank() + 1, value);
        return ofNodes;
    }

    /** This call has taken over the operands of all members on this node. */
    private @Nullable Object runShort(Port port) {
        BuiltInOp builtIn = (BuiltInOp) op;
        Fold fold = builtIn.isExactFor(requireNonNull(operand))
                ? foldOfNodes(Fold.overwritingLeft(builtIn), operand)
                : combined();
        if (port.ranks() == 1) {
            return fold.result();
        }
        if (isElementwise() && isToAll()) {
            return allreduceArrays(
                    fold, port, new ArraySteps(port, localRank.codec().arrays()));
        }
        return betweenNodes(fold, port, FoldSteps.encoded(port, localRank.codec())) ? fold.result() : null;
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
        ArraySteps bulk = new ArraySteps(port, localRank.codec().arrays());
        if (!isToAll()) {
            // The result may be one of the pool's arrays, so the root keeps them.
            if (betweenNodes(fold, port, stepsOfArrays(port, bulk))) {
                return fold.result();
            }
            bulk.recycle();
            return null;
        }
        ArrayBlocks.copyToAll(port, allreduceArrays(fold, port, bulk), arrays);
        bulk.recycle();
        return null;
    }

    private FoldSteps stepsOfArrays(Port port, ArraySteps bulk) {
        return isShort ? FoldSteps.encoded(port, localRank.codec()) : FoldSteps.inBulk(bulk, call().length());
    }

    /** Runs an allreduce of arrays between the nodes, and returns the array that holds the result. */
    private Object allreduceArrays(Fold fold, Port port, ArraySteps bulk) {
        Object first = requireNonNull(operand);
        switch (localRank.algorithms().allreduce(port.ranks(), agreedBytes())) {
            case PAIRWISE ->
                PairwiseAllreduce.run(bulk, fold, localRank.algorithms().allreduceSegmentBytes(), first);
            case RECURSIVE_HALVING -> RecursiveHalvingAllreduce.run(bulk, fold, first);
            default -> {
                betweenNodes(fold, port, stepsOfArrays(port, bulk));
                return requireNonNull(fold.result());
            }
        }
        return first;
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
    private boolean betweenNodes(Fold fold, Port port, FoldSteps steps) {
        if (port.ranks() == 1) {
            return true;
        }
        if (isToAll()) {
            if (localRank.algorithms().allreduce(port.ranks(), 0) == Algorithm.BINOMIAL) {
                BinomialAllreduce.run(port, steps, fold);
            } else {
                RecursiveDoublingAllreduce.run(port, steps, fold);
            }
            return true;
        }
        int rootRank = localRank.rankMap().rankOf(call().root());
        if (localRank.algorithms().reduce(port.ranks(), agreedBytes()) == Algorithm.DIRECT) {
            DirectReduce.run(port, steps, rootRank, fold);
        } else {
            BinomialReduce.run(port, steps, rootRank, fold);
        }
        return rootRank == port.rank();
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // Away from a root the result is null, as reduce declares.
    public T finish(@Nullable Object shared) {
        if (!isToAll() && index != call().root()) {
            return null;
        }
        if (resultArray != null) {
            System.arraycopy(shared, 0, resultArray, 0, call().length());
            return (T) resultArray;
        }
        if (isShort) {
            return (T) (elements == null ? localRank.codec().pack(shared) : reshape(shared, elements));
        }
        Object result =
                isElementwise() && isToAll() ? operand : localRank.codec().unpack(shared);
        return (T) (elements == null ? result : reshape(result, elements));
    }

    /** Copies the result into the member's own elements, or into a new value of their shape. */
    private @Nullable Object reshape(@Nullable Object result, Region original) {
        Region folded = Region.of(result);
        if (folded == null
                || folded.length() != original.length()
                || !(isElementwise() || folded.shape().isLike(original.shape()))) {
            throw new IllegalArgumentException(
                    "The operator of " + call() + " must return an array of the same type and length.");
        }
        Object fresh = isInPlace ? null : original.shape().newValue();
        folded.copyTo(fresh == null ? original : requireNonNull(Region.of(fresh)));
        if (isElementwise() && !isShort) {
            localRank.codec().arrays().recycle(requireNonNull(result));
        }
        return fresh;
    }
}
