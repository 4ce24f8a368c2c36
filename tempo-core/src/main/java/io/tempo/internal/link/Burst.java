package io.tempo.internal.link;

import io.tempo.spi.Scheduler;

/**
 * Decides when a call to an element, or its reply, may wait for more of them. Waking a thread or writing to a socket costs
 * as much as dozens of calls. So once a caller has sent many in quick succession, its further ones gather. They go on when
 * enough have gathered, when the caller begins to wait, or after a millisecond. Its holder's lock guards this object.
 *
 * <p>{@link Batching} alone would not do, since it takes the time that cold code needs for a call to be a gap.
 */
public final class Burst {
    /** A burst begins with this many calls, and lasts while each tick of the timer finds as many more. */
    public static final int FEWEST_CALLS = 16;

    public static final int MOST_GATHERED = 256;
    private static final long TICK_NANOS = 1_000_000;
    private static final long NOBODY = -1;

    private final Scheduler scheduler;
    private final Runnable onTick;

    /** The caller whose burst is under way. Threads that begin to wait read it without the lock. */
    private volatile long owner = NOBODY;

    private long lastCaller = NOBODY;
    private int calls;
    private long sinceNanos;
    private int gathered;
    private boolean isTickDue;

    /**
     * @param onTick must call {@link #tick}, and then pass on what has gathered
     */
    public Burst(Scheduler scheduler, Runnable onTick) {
        this.scheduler = scheduler;
        this.onTick = onTick;
    }

    public boolean isUnderWay() {
        return owner != NOBODY;
    }

    public boolean isOf(long caller) {
        return owner == caller;
    }

    /**
     * Counts a call, and tells whether it may wait for more. If so, the holder must see to it that the caller's next wait
     * calls {@link #end}. A call of another caller ends the burst.
     */
    public boolean gathers(long caller) {
        if (caller != lastCaller) {
            end();
            lastCaller = caller;
        }
        calls++;
        if (!isUnderWay()) {
            beginIfDue(caller);
            return false;
        }
        gathered = (gathered + 1) % MOST_GATHERED;
        return gathered > 0;
    }

    private void beginIfDue(long caller) {
        // The first call does not read the clock, since callers that take turns never get any further.
        if (calls == 2) {
            sinceNanos = scheduler.nowNanos();
        } else if (calls == FEWEST_CALLS) {
            calls = 0;
            // On a virtual clock calls take no time, so every caller would seem to be in a burst.
            if (!scheduler.isSimulated() && scheduler.nowNanos() - sinceNanos < TICK_NANOS && scheduleTick()) {
                gathered = 0;
                owner = caller;
            }
        }
    }

    private boolean scheduleTick() {
        try {
            if (!isTickDue) {
                scheduler.after(TICK_NANOS, onTick);
                isTickDue = true;
            }
        } catch (OutOfMemoryError e) {
            // No call may gather without a tick to come.
        }
        return isTickDue;
    }

    public void tick() {
        isTickDue = false;
        if (isUnderWay() && calls >= FEWEST_CALLS && scheduleTick()) {
            calls = 0;
            gathered = 0;
        } else {
            end();
        }
    }

    public void end() {
        calls = 0;
        if (isUnderWay()) {
            owner = NOBODY;
        }
    }
}
