package io.tempo.internal.element;

import io.tempo.internal.address.Key;
import io.tempo.internal.chare.ResumableChare;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The entry of one key on this node. Millions of them exist, so every field counts. Its lane's lock guards it, and while
 * a call runs, only that call's runner touches {@link #object}.
 */
public final class LocalElement {
    static final int NOT_FORWARDED = -1;

    private static final int FIXED = 0x40;

    final byte[] keyBytes;
    final long position;
    final int hash;

    @Nullable
    LocalElement nextInBucket;

    /** Null until the factory has run, and after the element has removed itself or left memory. */
    @Nullable
    Object object;

    /** Null unless the running call needs a chare, or the element has unread messages, timers or watches. */
    @Nullable
    ResumableChare chare;

    /** The node to which a forward passes calls. */
    int holder = NOT_FORWARDED;

    /** Whether it is in the run queue, waits for the release of a broadcast, or runs. */
    boolean isScheduled;

    /** The bit {@link #FIXED}, and below it the number of sweeps since its last call. A field more would cost 8 bytes. */
    private byte marks;

    /** The calls that have not begun: null, one call, or a queue of them. */
    private @Nullable Object calls;

    private float loadNanos;
    private short loadEpoch;

    LocalElement(Key key, int hash) {
        this.keyBytes = key.bytes();
        this.position = key.position();
        this.hash = hash;
    }

    public Key key() {
        return new Key(keyBytes, position);
    }

    public long position() {
        return position;
    }

    /** Tells whether the last attempt to move it found that it cannot be copied. Call it under the lane's lock. */
    public boolean isFixed() {
        return (marks & FIXED) != 0;
    }

    void setFixed() {
        marks |= FIXED;
    }

    /** Counts a sweep of the {@link IdleTimer}, and tells whether the element has now been idle for long enough. */
    boolean countSweep() {
        if ((marks & ~FIXED) < IdleTimer.SWEEPS_UNTIL_IDLE) {
            marks++;
        }
        return (marks & ~FIXED) == IdleTimer.SWEEPS_UNTIL_IDLE;
    }

    void resetSweeps() {
        marks &= FIXED;
    }

    /** Tells whether it has a timer or a watch, and no call that could end it. Call it under the lane's lock. */
    public boolean isIdleWithTimersOrWatches() {
        // An open future watches its element, and is a call that will end. Its count falls only after that watch has
        // ended.
        return !isScheduled && chare != null && !chare.chare.hasOpenFutures() && chare.hasTimersOrWatches();
    }

    @SuppressWarnings("unchecked")
    private @Nullable ArrayDeque<Call> queue() {
        return calls instanceof ArrayDeque<?> queue ? (ArrayDeque<Call>) queue : null;
    }

    void addCall(Call call) {
        if (calls == null) {
            calls = call;
            return;
        }
        ArrayDeque<Call> queue = queue();
        if (queue == null) {
            queue = new ArrayDeque<>(4);
            queue.add((Call) calls);
            calls = queue;
        }
        queue.add(call);
    }

    @Nullable
    Call nextCall() {
        ArrayDeque<Call> queue = queue();
        return queue != null ? queue.peek() : (Call) calls;
    }

    void removeNextCall() {
        ArrayDeque<Call> queue = queue();
        if (queue == null || queue.size() == 1) {
            calls = null;
        } else {
            queue.remove();
        }
    }

    Collection<Call> calls() {
        ArrayDeque<Call> queue = queue();
        return queue != null ? queue : calls == null ? List.of() : List.of((Call) calls);
    }

    void clearCalls() {
        calls = null;
    }

    /** Tells whether the entry stands for nothing. */
    boolean isVacant() {
        return object == null && calls == null && chare == null && holder == NOT_FORWARDED;
    }

    /** A load counts only in its own epoch, so a lane can set all loads to zero without visiting its elements. */
    void addLoad(short epoch, long nanos) {
        loadNanos = (float) (loadIn(epoch) + nanos);
        loadEpoch = epoch;
    }

    long loadIn(short epoch) {
        return loadEpoch == epoch ? (long) loadNanos : 0;
    }
}
