package io.tempo.internal.chare;

import io.tempo.internal.address.Id;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the program's own threads that use this node: the chares that they drive, and their waits outside any chare.
 */
public final class HostThreads {
    private final Set<ChareSet> hosted = ConcurrentHashMap.newKeySet();
    private final Map<Long, ExternalWaiter> waiters = new ConcurrentHashMap<>();
    private final AtomicLong serials = new AtomicLong();
    private volatile @Nullable LocalChare main;

    /** Returns the main chare on node 0, and null on the other nodes. */
    public @Nullable LocalChare main() {
        return main;
    }

    /** Returns the sets of the main chare and of the open inboxes. */
    public Set<ChareSet> hosted() {
        return hosted;
    }

    void add(ChareSet set) {
        if (set.id.kind() == Id.Kind.MAIN) {
            main = set.chareInSlot(0);
        }
        hosted.add(set);
    }

    void remove(ChareSet set) {
        hosted.remove(set);
    }

    /** Returns a live hosted chare that the calling thread drives. It tries {@code likeliest} first. */
    @Nullable
    LocalChare drivenByCaller(@Nullable LocalChare likeliest) {
        return Stream.concat(Stream.of(likeliest, main), hosted.stream().map(set -> set.chareInSlot(0)))
                .filter(chare -> chare != null && !chare.hasEnded())
                .filter(chare -> chare.driver != null && Thread.currentThread().equals(chare.driver.thread))
                .findFirst()
                .orElse(null);
    }

    /** Returns the chare that a trace shows for the calling thread: the one that it drives, or else the main chare. */
    public @Nullable LocalChare tracedCaller() {
        LocalChare driven = drivenByCaller(null);
        return driven != null ? driven : main;
    }

    /** Tells whether the calling thread drives the main chare or an inbox of this node. */
    public boolean isAnyDrivenByCaller() {
        return drivenByCaller(null) != null;
    }

    long nextSerial() {
        return serials.incrementAndGet();
    }

    /** Returns the waits of the threads that drive no chare, by their serial numbers. */
    public Map<Long, ExternalWaiter> waiters() {
        return waiters;
    }
}
