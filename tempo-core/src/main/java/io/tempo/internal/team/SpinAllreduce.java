package io.tempo.internal.team;

import io.tempo.Op;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.codec.value.Words;
import io.tempo.internal.operator.BuiltInOp;
import io.tempo.spi.Strand;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A barrier, or an allreduce of a few numbers, among a few members that are all on this node and each have a core. Each
 * member writes its numbers next to a counter, spins until all have, and folds them itself. That moves one cache line
 * between the cores, where a {@link Rendezvous} moves about ten.
 *
 * <p>It has no way to park or to fail. If a member is late or makes another call, all fall back to the rendezvous.
 */
public final class SpinAllreduce {
    /*
     * All members agree on whether a call has fallen back, since one word holds both the count and the mark: the mark is
     * set only while the count is incomplete, and the count does not grow once the mark is set.
     *
     * Completed calls use two cells in turn. A member can overwrite a cell only after a call in the other cell, which
     * no member enters before it has read the first. Nobody reads the numbers of a call that has fallen back.
     */
    private static final int MOST_ELEMENTS = 8;

    /** The words of two cache lines, since a core fetches lines in pairs. */
    private static final int PADDING = 16;

    // A cell's state is the low half of the call's number, then the call's signature, the mark and the count.
    private static final long COUNT = 0xF;
    private static final long FELL_BACK = 0x10;
    private static final int SIGNATURE_SHIFT = 5;

    private static final int BARRIER = 0;
    private static final int FRESH = 1;
    private static final int IN_PLACE = 2;

    private final int members;
    private final int cellWords;

    /** The two cells, and then each member's count of completed calls. A cell is its state, and then element by element. */
    private final AtomicLongArray words;

    SpinAllreduce(int members) {
        this.members = members;
        this.cellWords = 1 + members * MOST_ELEMENTS + PADDING;
        this.words = new AtomicLongArray(PADDING + 2 * cellWords + members * PADDING);
    }

    /** Returns how many calls have been completed here. Only the member itself may ask. */
    public long completedBy(int slot) {
        return words.getPlain(counterOf(slot));
    }

    private int counterOf(int slot) {
        return PADDING + 2 * cellWords + slot * PADDING;
    }

    private int cellOf(int slot) {
        return PADDING + (int) (completedBy(slot) & 1) * cellWords;
    }

    /** Returns false if the member must enter the rendezvous instead. */
    public boolean barrier(Strand strand, int slot, long callNumber) {
        return meet(strand, slot, callNumber, BARRIER);
    }

    /** Returns the result, which is {@code value} if in place, or null if the member must enter the rendezvous instead. */
    public @Nullable Object allreduce(
            Strand strand, int slot, long callNumber, @Nullable Object value, Op<?> op, boolean isInPlace) {
        Words form = Words.formOf(value);
        if (value == null || form == null || !(op instanceof BuiltInOp builtIn) || !builtIn.takes(value)) {
            return null;
        }
        int length = form.isBoxed() ? 1 : Array.getLength(value);
        if (length > MOST_ELEMENTS || (form.isBoxed() && isInPlace)) {
            return null;
        }
        int first = cellOf(slot) + 1;
        for (int element = 0; element < length; element++) {
            words.setPlain(first + element * members + slot, form.get(value, element));
        }
        int signature = (isInPlace ? IN_PLACE : FRESH) | form.code() << 2 | builtIn.code() << 6 | length << 10;
        if (!meet(strand, slot, callNumber, signature)) {
            return null;
        }
        if (form.isBoxed()) {
            return form.box(fold(builtIn, form.kind(), first, members));
        }
        Object result = isInPlace ? value : form.newArray(length);
        for (int element = 0; element < length; element++) {
            form.set(result, element, fold(builtIn, form.kind(), first + element * members, members));
        }
        return result;
    }

    /** Tells whether all members have come with the same call. */
    private boolean meet(Strand strand, int slot, long callNumber, int signature) {
        int cell = cellOf(slot);
        long call = callNumber << Integer.SIZE | (long) signature << SIGNATURE_SHIFT;
        BooleanSupplier isDecided = () -> !isOpen(words.get(cell), call);
        if (!arrive(cell, call)) {
            return false;
        }
        if (!isDecided.getAsBoolean() && !strand.spinUntil(isDecided)) {
            words.getAndUpdate(cell, state -> isOpen(state, call) ? state | FELL_BACK : state);
        }
        if (words.get(cell) != (call | members)) {
            return false;
        }
        words.setPlain(counterOf(slot), completedBy(slot) + 1);
        return true;
    }

    /** Counts the member, and returns true, unless the call has to fall back. */
    private boolean arrive(int cell, long call) {
        // Guess that another member is here. A wrong guess costs little, as it fetches the cache line for writing.
        for (long state = call | 1; ; ) {
            boolean isOfEarlierCall = state == 0 || (int) (call >>> Integer.SIZE) - (int) (state >>> Integer.SIZE) > 0;
            if (!isOfEarlierCall && !isOpen(state, call)) {
                return false;
            }
            long found = words.compareAndExchange(cell, state, isOfEarlierCall ? call | 1 : state + 1);
            if (found == state) {
                return true;
            }
            state = found;
        }
    }

    private boolean isOpen(long state, long call) {
        return (state & ~COUNT) == call && (state & COUNT) < members;
    }

    /** Folds {@code count} words along the same tree as every other reduction. */
    private long fold(BuiltInOp op, PrimitiveArray kind, int first, int count) {
        if (count == 1) {
            return words.getPlain(first);
        }
        int left = Integer.highestOneBit(count - 1);
        return op.combineBits(kind, fold(op, kind, first, left), fold(op, kind, first + left, count - left));
    }
}
