package io.tempo.internal.element;

import java.util.HashMap;
import java.util.Map;

/**
 * Counts the arguments of each call to all elements once, until the last element of one lane has begun it. All lanes
 * share those arguments, so each counts only its part. The lane's lock guards it.
 */
final class BroadcastBytes {
    private final int lanes;
    private final Map<Long, Waiting> byBroadcast = new HashMap<>();

    private static final class Waiting {
        final int bytes;
        long elements;

        Waiting(int bytes) {
            this.bytes = bytes;
        }
    }

    BroadcastBytes(int lanes) {
        this.lanes = lanes;
    }

    /** Returns what a call, which has been queued for one element, adds to its {@link Call#bytes}. */
    int onQueued(Call call) {
        if (!(call instanceof Call.Invocation invocation) || invocation.broadcast() == Call.NO_BROADCAST) {
            return 0;
        }
        Waiting waiting = byBroadcast.computeIfAbsent(
                invocation.broadcast(),
                unused -> new Waiting(
                        (Call.OVERHEAD_BYTES + invocation.arguments().bytes()) / lanes));
        return waiting.elements++ == 0 ? waiting.bytes : 0;
    }

    /** Undoes {@link #onQueued}, and returns the bytes that no longer count. */
    int onTaken(Call call) {
        Waiting waiting = !byBroadcast.isEmpty() && call instanceof Call.Invocation invocation
                ? byBroadcast.get(invocation.broadcast())
                : null;
        if (waiting == null || --waiting.elements > 0) {
            return 0;
        }
        byBroadcast.remove(((Call.Invocation) call).broadcast());
        return waiting.bytes;
    }
}
