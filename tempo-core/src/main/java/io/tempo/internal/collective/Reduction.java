package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.Op;
import io.tempo.internal.operator.BuiltInOp;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A member's part in {@code reduce}, {@code allreduce} or one of their forms. */
public final class Reduction<T extends @Nullable Object> extends Collective<T> {
    private final int index;
    private final Op<T> op;

    /** What the fold may overwrite: a copy of the member's value, or its very array in the in-place form. */
    private final @Nullable Object operand;

    private final @Nullable Object inPlace;

    private Reduction(Site site, int index, String kind, int root, T value, Op<T> op, boolean isInPlace) {
        super(site, Call.of(kind, root, op, shapeOf(kind, value, op, isInPlace)));
        this.index = index;
        this.op = op;
        this.inPlace = isInPlace ? value : null;
        this.operand = isInPlace && op instanceof BuiltInOp ? value : site.codec.copy(value);
    }

    public static <T extends @Nullable Object> Reduction<T> toRoot(
            Site site, int index, String kind, int root, T value, Op<T> op) {
        return new Reduction<>(site, index, kind, root, value, op, false);
    }

    public static <T extends @Nullable Object> Reduction<T> toAll(Site site, int index, T value, Op<T> op) {
        return new Reduction<>(site, index, "allreduce", Call.NONE, value, op, false);
    }

    public static <A> Reduction<A> toAllInPlace(Site site, int index, A array, Op<A> op) {
        return new Reduction<>(site, index, "allreduceInPlace", Call.NONE, array, op, true);
    }

    /** A user's operator may well join arrays of different lengths, so only the other forms have a shape to compare. */
    private static @Nullable Object shapeOf(String kind, @Nullable Object value, Op<?> op, boolean isInPlace) {
        requireNonNull(op, "op");
        Object shape = isInPlace ? ArrayBlocks.checkPrimitive(value, kind) : null;
        return op instanceof BuiltInOp builtIn ? builtIn.checkOperand(value) : shape;
    }

    private boolean isElementwise() {
        return op instanceof BuiltInOp && call().length() != Call.NONE;
    }

    private boolean isToAll() {
        return call().root() == Call.NONE;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        if (isElementwise()) {
            return runElementwise(local, port);
        }
        Fold fold = new Fold(
                site.roster.size(),
                op instanceof BuiltInOp
                        ? (leftLo, left, right) -> apply(left, right)
                        : (leftLo, left, right) -> applyOperatorOf(leftLo, left, right, local, port));
        for (int slot = 0; slot < local.size(); slot++) {
            fold.append(site.members[slot], site.members[slot] + 1, part(local, slot).operand);
        }
        return betweenNodes(fold, port) ? site.codec.packForMany(fold.result()) : null;
    }

    /** Folds inside the members' own buffers, a block at a time, and leaves the result in each that needs it. */
    private @Nullable Object runElementwise(List<Collective<?>> local, Port port) {
        List<Object> arrays = new ArrayList<>(local.size());
        for (int slot = 0; slot < local.size(); slot++) {
            arrays.add(requireNonNull(part(local, slot).operand));
        }
        boolean spreadsAtOnce = isToAll() && port.ranks() == 1;
        ArrayBlocks.forEach(port, call().length(), arrays.size(), (from, to) -> {
            foldElements(arrays, from, to);
            if (spreadsAtOnce) {
                ArrayBlocks.copyToAll(arrays.getFirst(), arrays, from, to);
            }
        });
        if (spreadsAtOnce) {
            return null;
        }
        // Folding no elements changes nothing, and tells which arrays hold this node's subtrees.
        Fold fold = elementwiseFold(0, call().length());
        fold.merge(foldElements(arrays, 0, 0).subtrees());
        if (!betweenNodes(fold, port)) {
            return null;
        }
        if (isToAll()) {
            ArrayBlocks.copyToAll(port, requireNonNull(fold.result()), arrays);
            return null;
        }
        return fold.result();
    }

    private Fold foldElements(List<Object> arrays, int from, int to) {
        Fold fold = elementwiseFold(from, to);
        for (int slot = 0; slot < arrays.size(); slot++) {
            fold.append(site.members[slot], site.members[slot] + 1, arrays.get(slot));
        }
        return fold;
    }

    private Fold elementwiseFold(int from, int to) {
        return new Fold(site.roster.size(), (leftLo, left, right) -> {
            ((BuiltInOp) op).combine(requireNonNull(left), requireNonNull(right), left, from, to);
            return left;
        });
    }

    /** Tells whether this node ends up with the result. */
    private boolean betweenNodes(Fold fold, Port port) {
        if (port.ranks() == 1) {
            return true;
        }
        if (isToAll()) {
            RecursiveDoublingAllreduce.run(port, site.codec, fold);
            return true;
        }
        BinomialReduce.run(port, site.codec, site.roster.rankOf(call().root()), fold);
        return site.holds(call().root());
    }

    /** Uses the operator of the subtree's first member where it can, so that the blame for a throw is the same in every run. */
    private @Nullable Object applyOperatorOf(
            int member, @Nullable Object left, @Nullable Object right, List<Collective<?>> local, Port port) {
        Reduction<?> owner = part(local, site.holds(member) ? site.roster.slotOf(member) : 0);
        try {
            return owner.apply(left, right);
        } catch (Throwable thrown) {
            throw port.operatorFailed(owner.index, thrown);
        }
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // Operands are copies of the members' Ts.
    private @Nullable Object apply(@Nullable Object left, @Nullable Object right) {
        return op.apply((T) left, (T) right);
    }

    private static Reduction<?> part(List<Collective<?>> local, int slot) {
        return (Reduction<?>) local.get(slot);
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // Away from a root the result is null, as reduce declares.
    public T finish(@Nullable Object shared) {
        if (isElementwise() && isToAll()) {
            return (T) operand;
        }
        Object result = isToAll() || index == call().root() ? site.codec.unpack(shared) : null;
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
