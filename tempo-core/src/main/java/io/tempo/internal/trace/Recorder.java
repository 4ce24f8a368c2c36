package io.tempo.internal.trace;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.Activity.Category;
import io.tempo.internal.trace.Recording.ActivityTotals;
import io.tempo.internal.trace.Recording.ChareTotals;
import io.tempo.internal.trace.Recording.Traffic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Records one node's totals, and its events up to a limit. All its tables are bounded. Any thread may call it. */
public final class Recorder {
    public static final String SLEEP = "sleep";

    private static final int MOST_ACTIVITIES = 1000;
    private static final int MOST_CHARES = 1 << 20;

    private final LongSupplier clock;
    private final int maxEvents;
    private volatile long clockOffsetNanos;

    // Guarded by this.
    private final Map<Activity, ActivityTotals> activities = new LinkedHashMap<>();
    private final Map<ChareRef, ChareTotals> chares = new LinkedHashMap<>();
    private final Map<Integer, Traffic> traffic = new TreeMap<>();
    private final Events events = new Events();
    private long dropped;
    private long firstDropNanos = Long.MAX_VALUE;
    private boolean isFinished;

    public Recorder(LongSupplier clock, int maxEvents) {
        this.clock = clock;
        this.maxEvents = maxEvents;
    }

    /** Returns the time on node 0's clock. */
    public long now() {
        return Math.max(0, clock.getAsLong() + clockOffsetNanos);
    }

    public void setClockOffset(long nanos) {
        clockOffsetNanos = nanos;
    }

    public synchronized void began(ChareRef chare) {
        int row = events.size();
        add(Activity.RUN, chare, null, now(), 0, 0, Events.NO_CHANNEL);
        if (events.size() > row) {
            requireNonNull(totalsOf(chare)).runRow = row;
        }
    }

    public synchronized void ended(ChareRef chare) {
        ChareTotals totals = chares.get(chare);
        if (totals != null && totals.runRow != ChareTotals.NOT_RUNNING && !isFinished) {
            events.setEnd(totals.runRow, now());
            totals.runRow = ChareTotals.NOT_RUNNING;
        }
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

    public synchronized void countPacket(int peer, byte[][] parts, int moreBytes) {
        if (!isFinished) {
            Traffic link = traffic.computeIfAbsent(peer, Traffic::new);
            link.packets++;
            link.bytes += moreBytes;
            for (byte[] part : parts) {
                link.bytes += part.length;
            }
        }
    }

    /** {@code fromNanos} is the event's start, or negative for an event that takes no time. */
    private synchronized void add(
            Activity activity,
            ChareRef chare,
            @Nullable ChareRef peer,
            long fromNanos,
            long bytes,
            long blamedUntil,
            long channel) {
        if (isFinished) {
            return;
        }
        long endNanos = now();
        long startNanos = fromNanos < 0 ? endNanos : Math.min(fromNanos, endNanos);
        ActivityTotals totals = totalsOf(activity);
        totals.calls++;
        totals.bytes += bytes;
        totals.nanos += endNanos - startNanos;

        ChareTotals own = totalsOf(chare);
        ChareTotals other = peer == null ? null : totalsOf(peer);
        long blamed = 0;
        if (own != null
                && other != null
                && own.index != other.index
                && !other.chare.id().kind().isHosted()) {
            blamed = Math.clamp(blamedUntil, startNanos, endNanos) - startNanos;
            own.waitedNanos += blamed;
            other.awaitedNanos += blamed;
        }
        if (events.size() == maxEvents && maxEvents > 0) {
            firstDropNanos = Math.min(firstDropNanos, endNanos);
        }
        // A wait is recorded when it ends. Keep one that began before the limit was reached, or the trace would show
        // that time as computing.
        if (own != null && maxEvents > 0 && (events.size() < maxEvents || startNanos < firstDropNanos)) {
            events.add(new Events.Event(
                    own.index,
                    other == null ? Events.NO_CHARE : other.index,
                    totals.index,
                    startNanos,
                    endNanos,
                    bytes,
                    blamed,
                    channel));
        } else if (maxEvents > 0) {
            dropped++;
            firstDropNanos = Math.min(firstDropNanos, endNanos);
        }
    }

    private ActivityTotals totalsOf(Activity activity) {
        boolean hasRoom =
                activities.size() < MOST_ACTIVITIES || activity.tag() == null || activities.containsKey(activity);
        return activities.computeIfAbsent(
                hasRoom ? activity : new Activity(activity.category(), activity.operation(), "(other tags)"),
                key -> new ActivityTotals(activities.size(), key));
    }

    private @Nullable ChareTotals totalsOf(ChareRef address) {
        ChareRef chare = address.inContext(ChareRef.OWN_CONTEXT);
        return chares.size() < MOST_CHARES
                ? chares.computeIfAbsent(chare, key -> new ChareTotals(chares.size(), key))
                : chares.get(chare);
    }

    private static long channel(ChareRef source, ChareRef target, Tag<?> tag) {
        return mix(
                        mix(mix(tag.name().hashCode(), tag.key().orElse(Long.MIN_VALUE)), fingerprint(source)),
                        fingerprint(target))
                | 1;
    }

    private static long fingerprint(ChareRef chare) {
        return mix(mix(mix(chare.id().creator(), chare.id().counter()), chare.index()), chare.context());
    }

    private static long mix(long hash, long value) {
        long mixed = (hash * 0x9E3779B97F4A7C15L + value) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 29);
    }

    /** Ends the recording, so that what it returns no longer changes. */
    public synchronized Recording finish() {
        chares.keySet().forEach(this::ended);
        isFinished = true;
        long endNanos = now();
        return new Recording(
                List.copyOf(activities.values()),
                List.copyOf(chares.values()),
                List.copyOf(traffic.values()),
                events,
                dropped,
                Math.min(firstDropNanos, endNanos),
                endNanos);
    }
}
