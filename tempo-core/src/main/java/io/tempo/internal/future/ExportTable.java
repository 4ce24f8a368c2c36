package io.tempo.internal.future;

import static java.util.Objects.requireNonNull;

import io.tempo.spi.Scheduler;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Decides how long a node keeps the results of the Pendings that it has sent. */
final class ExportTable {
    /*
     * A handle lives in bytes, which may be decoded once, often (a sendAll, a retried fork) or never (a dropped message). No node
     * sees all of those, so a result is kept for as long as one of these holds:
     *
     * 1. The work has not ended.
     * 2. This node still has the Pending, or bytes with its handle. The garbage collector tells.
     * 3. Fewer handles have been decoded than encoded, and the work has ended less than an hour ago.
     * 4. It is among the latest results whose handles have all been decoded once, for those who decode them again.
     */
    static final Duration LONGEST_KEEP = Duration.ofHours(1);
    static final int MOST_READ_BYTES = 32 << 20;

    private static final int BYTES_PER_ENTRY = 256;
    private static final long SWEEP_NANOS = 10_000_000_000L;

    private final Scheduler scheduler;

    // Guarded by this. The linked sets have their oldest entry first.
    private final Map<Long, WeakReference<ExportedResult>> byNumber = new HashMap<>();

    @SuppressWarnings("UndefinedEquals") // An entry lasts as long as that very array.
    private final Map<byte[], List<ExportedResult>> heldByBytes = new WeakHashMap<>();

    private final Set<ExportedResult> open = new LinkedHashSet<>();
    private final Set<ExportedResult> unread = new LinkedHashSet<>();
    private final Set<ExportedResult> read = new LinkedHashSet<>();
    private long readBytes;
    private boolean isSweepDue;

    ExportTable(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Notes that {@code encoded} has one handle for each of the results. */
    void onEncoded(byte[] encoded, List<ExportedResult> results) {
        List<ExportedResult> added = new ArrayList<>();
        synchronized (this) {
            heldByBytes.put(encoded, results);
            for (ExportedResult result : results) {
                if (byNumber.putIfAbsent(result.number, new WeakReference<>(result)) == null) {
                    added.add(result);
                }
                result.unreadCopies++;
                place(result);
            }
            sweepLater();
        }
        added.forEach(result -> result.completion.subscribe(how -> place(result)));
    }

    /** Keeps a complete result of a node that leaves. */
    synchronized void adopt(ExportedResult result, int unreadCopies) {
        byNumber.put(result.number, new WeakReference<>(result));
        result.unreadCopies = unreadCopies;
        place(result);
        sweepLater();
    }

    /** Returns the complete results that are kept whatever the garbage collector does. */
    synchronized Map<ExportedResult, Integer> unreadCopiesOfCompleted() {
        Map<ExportedResult, Integer> copies = new LinkedHashMap<>();
        read.forEach(result -> copies.put(result, 0));
        unread.forEach(result -> copies.put(result, result.unreadCopies));
        return copies;
    }

    /** Notes that a handle has been decoded, and returns its result if that is still kept. */
    synchronized @Nullable ExportedResult onDecoded(long number) {
        ExportedResult result = find(number);
        if (result != null) {
            result.unreadCopies = Math.max(0, result.unreadCopies - 1);
            place(result);
        }
        return result;
    }

    synchronized @Nullable ExportedResult find(long number) {
        WeakReference<ExportedResult> known = byNumber.get(number);
        return known == null ? null : known.get();
    }

    private synchronized void place(ExportedResult result) {
        release(result);
        result.keptSinceNanos = scheduler.nowNanos();
        if (!result.completion.hasFired()) {
            open.add(result);
        } else if (result.unreadCopies > 0) {
            unread.add(result);
        } else {
            read.add(result);
            readBytes += bytesOf(result);
            while (readBytes > MOST_READ_BYTES && read.size() > 1) {
                release(read.iterator().next());
            }
        }
    }

    private void release(ExportedResult result) {
        open.remove(result);
        unread.remove(result);
        if (read.remove(result)) {
            readBytes -= bytesOf(result);
        }
    }

    private static long bytesOf(ExportedResult result) {
        return (long) BYTES_PER_ENTRY
                + requireNonNull(result.completion.value()).bytes();
    }

    private void sweepLater() {
        if (!isSweepDue) {
            isSweepDue = true;
            scheduler.whenIdle(SWEEP_NANOS, this::sweep);
        }
    }

    private synchronized void sweep() {
        long oldestNanos = scheduler.nowNanos() - LONGEST_KEEP.toNanos();
        for (Set<ExportedResult> kept : List.of(unread, read)) {
            kept.stream()
                    .takeWhile(result -> result.keptSinceNanos <= oldestNanos)
                    .toList()
                    .forEach(this::release);
        }
        byNumber.values().removeIf(known -> known.refersTo(null));
        isSweepDue = false;
        // A WeakHashMap lets go of its stale values only when it is used, as here.
        if (!heldByBytes.isEmpty() || !byNumber.isEmpty()) {
            sweepLater();
        }
    }
}
