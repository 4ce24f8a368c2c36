package io.tempo.internal.trace;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.trace.Activity.Category;
import io.tempo.internal.trace.Recording.ActivityTotals;
import io.tempo.spi.Wait;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Records one node's totals, and its events up to a limit. All its tables are bounded. Any thread may call it. An event
 * locks only the {@link Stripe} of its chare, so chares on different cores seldom meet.
 */
public final class Recorder {
    public static final String SLEEP = "sleep";
    public static final String SPAWN = "spawn";
    public static final String START = "start";
    public static final String REPLY = "reply";

    private static final long NOW = -1;
    private static final int MOST_ACTIVITIES = 1000;
    private static final int MOST_CHARES = 1 << 20;

    private final LongSupplier clock;
    private final int cores;
    private final boolean keepsEvents;
    private volatile long clockOffsetNanos;

    // Entries are added only under the lock of a stripe that is not finished.
    private final IndexedTable<Activity, ActivityTotals> activities =
            new IndexedTable<>(ActivityTotals::new, totals -> totals.index);
    private final IndexedTable<ChareRef, ChareTotals> chares =
            new IndexedTable<>(ChareTotals::new, totals -> totals.index);

    private final TrafficCounters traffic = new TrafficCounters();
    private final EventBudget budget;
    private final List<Stripe> stripes;

    // Guarded by this.
    private @Nullable Recording recording;

    /** {@code stripeCount} is a power of two. */
    public Recorder(LongSupplier clock, int cores, int maxEvents, int stripeCount) {
        this.clock = clock;
        this.cores = cores;
        keepsEvents = maxEvents > 0;
        budget = new EventBudget(maxEvents, stripeCount);
        stripes = IntStream.range(0, stripeCount).mapToObj(Stripe::new).toList();
    }

    /** Returns the time on node 0's clock. Reading it may record a wait for a core, so the caller holds no stripe. */
    public long now() {
        return timeOf(clock.getAsLong());
    }

    /** Returns what node 0's clock read when this node's read {@code ownNanos}. */
    public long timeOf(long ownNanos) {
        return Math.max(0, ownNanos + clockOffsetNanos);
    }

    public void setClockOffset(long nanos) {
        clockOffsetNanos = nanos;
    }

    public void began(ChareRef chare) {
        long nowNanos = now();
        Stripe stripe = stripeOf(chare);
        synchronized (stripe) {
            int row = stripe.events.size();
            add(Activity.RUN, chare, null, nowNanos, nowNanos, 0, 0, Channels.NONE);
            ChareTotals totals = chares.get(chare);
            if (totals != null && !stripe.isFinished) {
                totals.runStartNanos = nowNanos;
                totals.runRow = stripe.events.size() > row ? row : ChareTotals.NOT_RUNNING;
            }
        }
    }

    public void ended(ChareRef chare) {
        long nowNanos = now();
        Stripe stripe = stripeOf(chare);
        synchronized (stripe) {
            ChareTotals totals = chares.get(chare);
            if (totals != null && !stripe.isFinished) {
                // The clock was read before the lock, so a run may have begun since.
                endRun(totals, Math.max(nowNanos, totals.runStartNanos));
            }
        }
    }

    private void endRun(ChareTotals totals, long endNanos) {
        totals.endRun(endNanos);
        if (totals.runRow != ChareTotals.NOT_RUNNING) {
            stripeOf(totals.chare).events.setEnd(totals.runRow, endNanos);
            totals.runRow = ChareTotals.NOT_RUNNING;
        }
    }

    /** Shows all that an inbox does from now on as the doing of another chare. */
    public void showAs(ChareRef inbox, ChareRef chare) {
        Stripe stripe = stripeOf(inbox);
        synchronized (stripe) {
            ChareTotals totals = stripe.isFinished ? null : totalsOf(inbox);
            if (totals != null) {
                totals.shownAs = chare;
            }
        }
    }

    private ChareRef shown(ChareRef chare) {
        ChareTotals totals = chare.id().kind() == Id.Kind.INBOX ? chares.get(chare) : null;
        return totals == null ? chare : Objects.requireNonNullElse(totals.shownAs, chare);
    }

    /** All addresses of a chare have the same stripe, and neighbouring members have different ones. */
    private Stripe stripeOf(ChareRef chare) {
        return stripes.get(((int) chare.id().counter() + Channels.memberOf(chare)) & (stripes.size() - 1));
    }

    public void sent(ChareRef source, ChareRef target, Tag<?> tag, long bytes) {
        Activity activity = new Activity(Category.SEND, "send", tag.name());
        add(activity, source, target, NOW, NOW, bytes, 0, Channels.ofMessages(source, target, tag));
    }

    public void received(ChareRef source, ChareRef target, Tag<?> tag, long bytes, String operation, long startNanos) {
        Activity activity = new Activity(Category.WAIT, operation, tag.name());
        add(activity, target, source, startNanos, NOW, bytes, Long.MAX_VALUE, Channels.ofMessages(source, target, tag));
    }

    /** Records the creation of a chare or a collection. A collection's first member stands for it. */
    public void spawned(ChareRef creator, Ref created) {
        add(new Activity(Category.SEND, SPAWN, null), creator, firstOf(created), NOW, NOW, 0, 0, Channels.NONE);
    }

    /** Records a wait for the end of a chare or a collection. */
    public void joined(ChareRef chare, Ref awaited, String operation, long startNanos) {
        add(
                new Activity(Category.WAIT, operation, null),
                chare,
                firstOf(awaited),
                startNanos,
                NOW,
                0,
                0,
                Channels.NONE);
    }

    private static ChareRef firstOf(Ref ref) {
        return ref instanceof CollectionRef members ? members.at(0) : (ChareRef) ref;
    }

    /** Records the sending of a reply or a fork, whose receiver the sender does not know. */
    public void sentOn(long channel, ChareRef source, String operation, long bytes) {
        add(new Activity(Category.SEND, operation, null), source, null, NOW, NOW, bytes, 0, channel);
    }

    /** Records a wait that has ended with what {@link #sentOn} sent. */
    public void receivedOn(
            long channel,
            @Nullable ChareRef source,
            ChareRef target,
            String operation,
            @Nullable String tag,
            long startNanos) {
        add(new Activity(Category.WAIT, operation, tag), target, source, startNanos, NOW, 0, Long.MAX_VALUE, channel);
    }

    /**
     * Records a collective call. Only the time until the last member arrived counts as waiting for that member.
     *
     * @param call from {@link Channels#ofCollectiveCall}
     */
    public void recordCollective(
            long call,
            ChareRef member,
            String operation,
            long bytes,
            long startNanos,
            @Nullable ChareRef last,
            long lastCameNanos) {
        add(new Activity(Category.WAIT, operation, null), member, last, startNanos, NOW, bytes, lastCameNanos, call);
    }

    public void waited(ChareRef chare, String operation, @Nullable String tag, long startNanos) {
        waited(chare, operation, tag, 0, startNanos);
    }

    public void waited(ChareRef chare, String operation, @Nullable String tag, long bytes, long startNanos) {
        Category category = operation.equals(SLEEP) ? Category.SLEEP : Category.WAIT;
        add(new Activity(category, operation, tag), chare, null, startNanos, NOW, bytes, 0, Channels.NONE);
    }

    /** Records a wait that has just ended, with its cause if it knows that. */
    public void waited(ChareRef chare, Wait wait, String operation, long startNanos) {
        if (wait instanceof RecordedWait recorded) {
            recorded.record(this, chare, operation, startNanos);
        } else {
            waited(chare, operation, null, startNanos);
        }
    }

    /** Records a time in which the chare could have run, but other chares of its node had the cores. */
    public void waitedForCore(ChareRef chare, long startNanos, long endNanos) {
        add(Activity.QUEUED, chare, null, Math.max(0, startNanos), Math.max(0, endNanos), 0, 0, Channels.NONE);
    }

    /** Records a time in which the operating system kept the chare's thread from a core. */
    public void wasPreempted(ChareRef chare, long startNanos, long endNanos) {
        add(Activity.PREEMPTED, chare, null, Math.max(0, startNanos), Math.max(0, endNanos), 0, 0, Channels.NONE);
    }

    public void countPacket(int peer, byte[][] parts, int moreBytes) {
        long bytes = moreBytes;
        for (byte[] part : parts) {
            bytes += part.length;
        }
        traffic.count(peer, bytes);
    }

    /** Either time may be {@link #NOW}. The wait counts against {@code peer} up to the time {@code blamedUntil}. */
    private void add(
            Activity activity,
            ChareRef address,
            @Nullable ChareRef peer,
            long fromNanos,
            long toNanos,
            long bytes,
            long blamedUntil,
            long channel) {
        long endNanos = toNanos == NOW ? now() : toNanos;
        ChareRef chare = shown(address);
        Stripe stripe = stripeOf(chare);
        synchronized (stripe) {
            if (stripe.isFinished) {
                return;
            }
            long startNanos = fromNanos == NOW ? endNanos : Math.min(fromNanos, endNanos);
            ChareTotals own = totalsOf(chare);
            ChareTotals other = peer == null ? null : totalsOf(shown(peer));
            long readyNanos = own == null ? endNanos : countTime(own, activity.category(), startNanos, endNanos);
            ActivityTotals totals = totalsOf(activity);
            stripe.count(totals, bytes, readyNanos - startNanos);

            long blamed = 0;
            if (own != null && other != null && mayBlame(own, other)) {
                blamed = Math.clamp(blamedUntil, startNanos, readyNanos) - startNanos;
                if (blamed > 0) {
                    own.addWaitFor(other, blamed);
                    stripe.blame(other, blamed);
                }
            }
            if (own != null && keepsEvents && hasRoom(stripe, startNanos, endNanos)) {
                stripe.events.add(new Events.Event(
                        own.index,
                        other == null ? Events.NO_CHARE : other.index,
                        totals.index,
                        startNanos,
                        endNanos,
                        bytes,
                        blamed,
                        channel));
            } else if (keepsEvents) {
                stripe.dropped++;
                budget.noteDrop(endNanos);
            }
        }
    }

    /** Adds an event's time to its chare's totals. Returns the event's end, without the waits for a core inside it. */
    private static long countTime(ChareTotals own, Category category, long startNanos, long endNanos) {
        if (category == Category.CORE) {
            own.addCoreWait(startNanos, endNanos);
            return endNanos;
        }
        long readyNanos = category == Category.SEND ? endNanos : own.takeReadyNanos(startNanos, endNanos);
        if (category == Category.WAIT) {
            own.subtractFromRun(startNanos, readyNanos);
        }
        return readyNanos;
    }

    /** The main chare mostly waits for results or hands out work, which makes nobody a straggler. */
    private static boolean mayBlame(ChareTotals waiter, ChareTotals awaited) {
        return waiter.index != awaited.index
                && !waiter.chare.id().kind().isHosted()
                && !awaited.chare.id().kind().isHosted();
    }

    private boolean hasRoom(Stripe stripe, long startNanos, long endNanos) {
        if (budget.take(stripe.index)) {
            return true;
        }
        // A wait is recorded when it ends. Keep one that began before the limit was reached, or the trace would show
        // that time as computing.
        budget.noteDrop(endNanos);
        return startNanos < budget.firstDropNanos();
    }

    private ActivityTotals totalsOf(Activity activity) {
        ActivityTotals totals =
                activities.entryOf(activity, activity.tag() == null ? Integer.MAX_VALUE : MOST_ACTIVITIES);
        return totals != null
                ? totals
                : requireNonNull(activities.entryOf(
                        new Activity(activity.category(), activity.operation(), "(other tags)"), Integer.MAX_VALUE));
    }

    private @Nullable ChareTotals totalsOf(ChareRef address) {
        return chares.entryOf(address.inContext(ChareRef.OWN_CONTEXT), MOST_CHARES);
    }

    /** Ends the recording, so that what it returns no longer changes. */
    public synchronized Recording finish() {
        if (recording == null) {
            stripes.forEach(Stripe::finish);
            long endNanos = now();
            List<ChareTotals> allChares = chares.toList();
            allChares.forEach(totals -> endRun(totals, endNanos));
            recording = new Recording(
                    cores,
                    activities.toList(),
                    allChares,
                    traffic.snapshot(),
                    stripes.stream().map(stripe -> stripe.events).toList(),
                    stripes.stream().mapToLong(stripe -> stripe.dropped).sum(),
                    Math.min(budget.firstDropNanos(), endNanos),
                    endNanos);
        }
        return recording;
    }
}
