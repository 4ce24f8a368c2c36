package io.tempo.internal.trace;

import io.tempo.internal.trace.Recording.ActivityTotals;
import java.util.HashMap;
import java.util.Map;

/**
 * What the calls of some chares have added to a recording. Its monitor guards it, and also those chares' {@link
 * ChareTotals}, apart from the time for which others waited.
 */
final class Stripe {
    private static final int MOST_AWAITED_CHARES = 1024;

    final int index;
    final Events events = new Events();
    long dropped;
    boolean isFinished;

    /** By the node's totals for an activity, this stripe's share of them. */
    private final Map<ActivityTotals, ActivityTotals> shares = new HashMap<>();

    /** Waiting that is not yet in the awaited chares' totals. All members of a collective wait for the same one. */
    private final Map<ChareTotals, long[]> awaitedNanos = new HashMap<>();

    Stripe(int index) {
        this.index = index;
    }

    void count(ActivityTotals activity, long bytes, long nanos) {
        ActivityTotals share = shares.get(activity);
        if (share == null) {
            share = new ActivityTotals(activity.index, activity.activity);
            shares.put(activity, share);
        }
        share.calls++;
        share.bytes += bytes;
        share.nanos += nanos;
    }

    void blame(ChareTotals awaited, long nanos) {
        if (awaitedNanos.size() == MOST_AWAITED_CHARES && !awaitedNanos.containsKey(awaited)) {
            passOnBlame();
        }
        awaitedNanos.computeIfAbsent(awaited, chare -> new long[1])[0] += nanos;
    }

    private void passOnBlame() {
        awaitedNanos.forEach((chare, nanos) -> chare.addAwaited(nanos[0]));
        awaitedNanos.clear();
    }

    /** Adds the shares to the node's totals. Call it for one stripe at a time. */
    synchronized void finish() {
        isFinished = true;
        passOnBlame();
        shares.forEach(ActivityTotals::add);
        shares.clear();
    }
}
