package io.tempo.internal.trace;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.Activity.Category;
import io.tempo.internal.trace.Recording.ActivityTotals;
import io.tempo.internal.trace.Recording.ChareTotals;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Records one node's totals, and its events up to a limit. All its tables are bounded. Any thread may call it. An event
 * locks only the {@link Stripe} of its chare, so chares on different cores seldom meet.
 */
public final class Recorder {
    public static final String SLEEP = "sleep";

    private static final int MOST_ACTIVITIES = 1000;
    private static final int MOST_CHARES = 1 << 20;

    private final LongSupplier clock;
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
    public Recorder(LongSupplier clock, int maxEvents, int stripeCount) {
        this.clock = clock;
        keepsEvents = maxEvents > 0;
        budget = new EventBudget(maxEvents, stripeCount);
        stripes = IntStream.range(0, stripeCount).mapToObj(Stripe::new).toList();
    }

    /** Returns the time on node 0's clock. */
    public long now() {
        return Math.max(0, clock.getAsLong() + clockOffsetNanos);
    }

    public void setClockOffset(long nanos) {
        clockOffsetNanos = nanos;
    }

    public void began(ChareRef chare) {
        Stripe stripe = stripeOf(chare);
        synchronized (stripe) {
            int row = stripe.events.size();
            add(Activity.RUN, chare, null, now(), 0, 0, Events.NO_CHANNEL);
            if (stripe.events.size() > row) {
                requireNonNull(totalsOf(chare)).runRow = row;
            }
        }
    }

    public void ended(ChareRef chare) {
        Stripe stripe = stripeOf(chare);
        synchronized (stripe) {
            ChareTotals totals = chares.get(chare);
            if (totals != null && !stripe.isFinished) {
                endRun(totals, now());
            }
        }
    }

    private void endRun(ChareTotals totals, long endNanos) {
        if (totals.runRow != ChareTotals.NOT_RUNNING) {
            stripeOf(totals.chare).events.setEnd(totals.runRow, endNanos);
            totals.runRow = ChareTotals.NOT_RUNNING;
        }
    }

    /** All addresses of a chare have the same stripe, and neighbouring members have different ones. */
    private Stripe stripeOf(ChareRef chare) {
        return stripes.get(((int) chare.id().counter() + memberOf(chare)) & (stripes.size() - 1));
    }

    /** Tells apart the members of a collection, and the elements of a keyed array. */
    private static int memberOf(ChareRef chare) {
        return chare.index() + chare.id().elementName().hashCode();
    }

    public void sent(ChareRef source, ChareRef target, Tag<?> tag, long bytes) {
        add(
                new Activity(Category.SEND, "send", tag.name()),
                source,
                target,
                -1,
                bytes,
                0,
                channel(source, target, tag));
    }

    public void received(ChareRef source, ChareRef target, Tag<?> tag, long bytes, String operation, long startNanos) {
        // The main chare mostly waits for results, which makes nobody a straggler.
        long blamedUntil = target.id().kind().isHosted() ? 0 : Long.MAX_VALUE;
        add(
                new Activity(Category.WAIT, operation, tag.name()),
                target,
                source,
                startNanos,
                bytes,
                blamedUntil,
                channel(source, target, tag));
    }

    /** Records a collective call. Only the time until the last member arrived counts as waiting for that member. */
    public void recordCollective(
            ChareRef member,
            String operation,
            long bytes,
            long startNanos,
            @Nullable ChareRef last,
            long lastCameNanos) {
        add(
                new Activity(Category.WAIT, operation, null),
                member,
                last,
                startNanos,
                bytes,
                lastCameNanos,
                Events.NO_CHANNEL);
    }

    public void waited(ChareRef chare, String operation, @Nullable String tag, long startNanos) {
        Category category = operation.equals(SLEEP) ? Category.SLEEP : Category.WAIT;
        add(new Activity(category, operation, tag), chare, null, startNanos, 0, 0, Events.NO_CHANNEL);
    }

    public void countPacket(int peer, byte[][] parts, int moreBytes) {
        long bytes = moreBytes;
        for (byte[] part : parts) {
            bytes += part.length;
        }
        traffic.count(peer, bytes);
    }

    /** {@code fromNanos} is the event's start, or negative for an event that takes no time. */
    private void add(
            Activity activity,
            ChareRef chare,
            @Nullable ChareRef peer,
            long fromNanos,
            long bytes,
            long blamedUntil,
            long channel) {
        Stripe stripe = stripeOf(chare);
        synchronized (stripe) {
            if (stripe.isFinished) {
                return;
            }
            long endNanos = now();
            long startNanos = fromNanos < 0 ? endNanos : Math.min(fromNanos, endNanos);
            ActivityTotals totals = totalsOf(activity);
            stripe.count(totals, bytes, endNanos - startNanos);

            ChareTotals own = totalsOf(chare);
            ChareTotals other = peer == null ? null : totalsOf(peer);
            long blamed = 0;
            if (own != null
                    && other != null
                    && own.index != other.index
                    && !other.chare.id().kind().isHosted()) {
                blamed = Math.clamp(blamedUntil, startNanos, endNanos) - startNanos;
                own.waitedNanos += blamed;
                if (blamed > 0) {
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

    private static long channel(ChareRef source, ChareRef target, Tag<?> tag) {
        return mix(
                        mix(mix(tag.name().hashCode(), tag.key().orElse(Long.MIN_VALUE)), fingerprint(source)),
                        fingerprint(target))
                | 1;
    }

    private static long fingerprint(ChareRef chare) {
        return mix(mix(mix(chare.id().creator(), chare.id().counter()), memberOf(chare)), chare.context());
    }

    private static long mix(long hash, long value) {
        long mixed = (hash * 0x9E3779B97F4A7C15L + value) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 29);
    }

    /** Ends the recording, so that what it returns no longer changes. */
    public synchronized Recording finish() {
        if (recording == null) {
            stripes.forEach(Stripe::finish);
            long endNanos = now();
            List<ChareTotals> allChares = chares.toList();
            allChares.forEach(totals -> endRun(totals, endNanos));
            recording = new Recording(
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
