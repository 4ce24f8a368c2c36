package io.tempo.internal.element;

import io.tempo.internal.link.Burst;
import java.util.ArrayList;
import java.util.List;

/**
 * The calls that a runner may run right after its current one, without taking the lane's lock in between. They are short
 * void calls from the same sender to the same element. They also stay in that element's queue, until the runner next
 * holds the lock and the lane removes those that have begun. Only the runner's own thread uses this object.
 */
final class CallSeries {
    private static final int MOST_BYTES = 1024;

    private final List<Call> calls = new ArrayList<>(0);
    private int begun;

    /** Follows how many calls the runner gets through, so that little is listed in vain if calls are slow. */
    private int limit = 2;

    private static boolean fits(Call call, int sender) {
        return call instanceof Call.Invocation invocation
                && invocation.replyTo() == null
                && invocation.broadcast() == Call.NO_BROADCAST
                && invocation.sender() == sender
                && invocation.bytes() <= MOST_BYTES;
    }

    /** Lists the element's waiting calls that may follow {@code first}. The caller holds the lane's lock. */
    void list(Call first, LocalElement element) {
        if (element.nextCall() == null || !fits(first, first.sender())) {
            return;
        }
        for (Call call : element.calls()) {
            if (calls.size() == limit || !fits(call, first.sender())) {
                return;
            }
            calls.add(call);
        }
    }

    boolean hasNext() {
        return begun < calls.size();
    }

    Call next() {
        return calls.get(begun++);
    }

    /** Ends the series, and returns how many of its calls have begun. */
    int end() {
        int count = begun;
        if (!calls.isEmpty()) {
            limit = Math.clamp(hasNext() ? count : Math.max(limit, 2 * count), 2, Burst.MOST_GATHERED);
            calls.clear();
            begun = 0;
        }
        return count;
    }
}
