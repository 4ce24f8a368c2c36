package io.tempo.internal.steal;

import io.tempo.internal.sync.Signal;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The forks on this node that have not begun, and the order in which they do. {@link WorkStealing}'s lock guards it. */
final class ForkQueue {
    /*
     * The deepest fork begins first. So a recursion is searched depth first, and holds threads only for a few paths from
     * its root, however wide it is. Forks of one depth begin in the order of their calls.
     *
     * Deep forks that keep coming must not hold back a shallow one for ever, since they may be waiting for its effect.
     * So now and then the oldest fork begins out of turn. In a recursion each of those opens another path, so the more
     * of them still run, the rarer it gets: n forks open about sqrt(n / 500) paths.
     */
    static final int TURNS_PER_OLDEST = 1024;
    static final int MOST_FORKS = 4096;
    static final int MOST_BYTES = 16 << 20;

    private final NavigableSet<Fork> deepestFirst = new TreeSet<>(ForkQueue::compare);
    private final SequencedSet<Fork> oldestFirst = new LinkedHashSet<>();
    private final Map<Fork, Signal<Boolean>> departures = new HashMap<>();
    private final AtomicInteger runningOutOfTurn = new AtomicInteger();
    private long serials;
    private long bytes;
    private long turnsSinceOldest;

    private static int compare(Fork first, Fork second) {
        int byDepth = Integer.compare(second.lineage.depth(), first.lineage.depth());
        return byDepth != 0 ? byDepth : Long.compare(first.serial, second.serial);
    }

    int size() {
        return deepestFirst.size();
    }

    boolean isEmpty() {
        return deepestFirst.isEmpty();
    }

    boolean contains(Fork fork) {
        return oldestFirst.contains(fork);
    }

    long nextSerial() {
        return serials;
    }

    void add(Fork fork) {
        fork.serial = serials++;
        deepestFirst.add(fork);
        oldestFirst.add(fork);
        bytes += fork.body().bytes();
    }

    /** If the queue is over its limits with this fork in it, returns a signal that fires when the fork leaves. */
    @Nullable
    Signal<Boolean> departureIfFull(Fork fork) {
        boolean isFull = size() > MOST_FORKS || bytes > MOST_BYTES;
        return isFull && oldestFirst.contains(fork) ? departures.computeIfAbsent(fork, key -> new Signal<>()) : null;
    }

    void remove(Fork fork) {
        deepestFirst.remove(fork);
        oldestFirst.remove(fork);
        bytes -= fork.body().bytes();
        Signal<Boolean> departure = departures.isEmpty() ? null : departures.remove(fork);
        if (departure != null) {
            departure.fire(true);
        }
    }

    /** Removes and returns the fork whose turn it is to begin. */
    Fork takeNext() {
        Fork next = deepestFirst.getFirst();
        if (next.equals(oldestFirst.getFirst())) {
            turnsSinceOldest = 0;
        } else if (++turnsSinceOldest >= TURNS_PER_OLDEST * (1L + runningOutOfTurn.get())) {
            turnsSinceOldest = 0;
            next = oldestFirst.getFirst();
            runningOutOfTurn.incrementAndGet();
            next.end.subscribe(end -> runningOutOfTurn.decrementAndGet());
        }
        remove(next);
        return next;
    }

    /** Returns the forks that would begin last, the very last one first. In a recursion they hold the most work. */
    List<Fork> last(int count) {
        return deepestFirst.descendingSet().stream().limit(count).toList();
    }

    List<Fork> select(Predicate<Fork> isChosen) {
        return oldestFirst.stream().filter(isChosen).toList();
    }
}
