package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.Op;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.operator.BuiltInOp;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One member's call of a collective that applies an operator. */
abstract class ReducingCollective<T extends @Nullable Object> extends Collective<T> {
    final int index;
    final Op<T> op;

    ReducingCollective(LocalRank localRank, int index, Call call, Op<T> op) {
        super(localRank, call);
        this.index = index;
        this.op = op;
    }

    /**
     * Returns the operand whose type and length all members must agree on, or null. Only a built-in operator has one,
     * since a user's operator may join arrays of different lengths.
     */
    static @Nullable Object shapeOf(@Nullable Object value, Op<?> op) {
        return requireNonNull(op, "op") instanceof BuiltInOp builtIn ? builtIn.checkOperand(value) : null;
    }

    final boolean isElementwise() {
        return op instanceof BuiltInOp && call().length() != Call.NONE;
    }

    /** Returns the operator as the fold applies it. It may overwrite either operand. */
    final Fold.Combiner combiner(List<Collective<?>> local, Port port) {
        if (op instanceof BuiltInOp builtIn) {
            return Fold.overwritingLeft(builtIn);
        }
        // Use the operator of the subtree's first member if that member is on this node. If the operator throws, every
        // run then names the same member.
        return (member, left, right) -> {
            ReducingCollective<?> owner = (ReducingCollective<?>)
                    local.get(localRank.holds(member) ? localRank.rankMap().slotOf(member) : 0);
            try {
                return owner.apply(left, right);
            } catch (Throwable thrown) {
                throw port.operatorFailed(owner.index, thrown);
            }
        };
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // Operands are copies of the members' Ts.
    private @Nullable Object apply(@Nullable Object left, @Nullable Object right) {
        return op.apply((T) left, (T) right);
    }

    /** Folds the values of this node's members. */
    final Fold foldLocal(Fold.Combiner combiner, IntFunction<@Nullable Object> valueInSlot) {
        Fold fold = new Fold(localRank.rankMap().size(), combiner);
        for (int slot = 0; slot < localRank.slots(); slot++) {
            fold.append(localRank.member(slot), localRank.member(slot) + 1, valueInSlot.apply(slot));
        }
        return fold;
    }
}
