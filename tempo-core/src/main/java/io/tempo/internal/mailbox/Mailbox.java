package io.tempo.internal.mailbox;

import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.PostedReceive;
import io.tempo.spi.Strand;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** A chare's messages. Any thread may deliver; only the owner receives. */
public final class Mailbox {
    /*
     * Senders push onto a lock-free stack. The owner swaps the whole stack out and reverses it, so one sender's
     * messages keep their order. Messages that the owner does not take at once go to the backlog, which is null while
     * it would be empty.
     *
     * No lost wake-up: the owner publishes what it expects and then looks at the stack once more, and a sender pushes
     * and then looks at the expectation. Swap either pair and each can miss the other.
     */
    private static final AtomicReferenceFieldUpdater<Mailbox, @Nullable Object> ARRIVALS =
            AtomicReferenceFieldUpdater.newUpdater(Mailbox.class, Object.class, "arrivals");
    private static final Object CLOSED = new Object();
    private static final long GRANULE_BYTES = 1024;

    /** Null, the newest {@link Envelope} on the stack, or {@link #CLOSED}. */
    private volatile @Nullable Object arrivals;

    private volatile @Nullable Expectation expectation;
    private volatile @Nullable Post post;
    private @Nullable Backlog backlog;

    /**
     * The unread bytes of all mailboxes that share this counter. It changes only in steps of {@link #GRANULE_BYTES}, so
     * most messages do not touch it.
     */
    private final LongAdder unread;

    // Only the owner writes these. Others read them as estimates.
    private long backlogBytes;
    private long takes;

    private record Expectation(long context, Patterns<?> patterns, Strand owner) {}

    private record Post(long context, Patterns<?> patterns, PostedReceive receive) {}

    public Mailbox() {
        this(new LongAdder());
    }

    public Mailbox(LongAdder unread) {
        this.unread = unread;
    }

    /** Adds a message, and wakes the owner if it waits for such a one. Returns false if the mailbox is closed. */
    public boolean deliver(Envelope envelope) {
        Object newest;
        long bytesBelow;
        do {
            newest = arrivals;
            if (newest == CLOSED) {
                return false;
            }
            Envelope below = (Envelope) newest;
            envelope.next = below;
            bytesBelow = below == null ? 0 : below.arrival;
            envelope.arrival = bytesBelow + envelope.bytes;
        } while (!ARRIVALS.compareAndSet(this, newest, envelope));
        count(granules(bytesBelow + envelope.bytes) - granules(bytesBelow));
        Expectation expected = expectation;
        if (expected != null && expected.context == envelope.context && expected.patterns.matches(envelope)) {
            expected.owner.wake();
        }
        return true;
    }

    private static long granules(long bytes) {
        return bytes & -GRANULE_BYTES;
    }

    private void count(long bytes) {
        if (bytes != 0) {
            unread.add(bytes);
        }
    }

    /** Removes and returns the oldest match. */
    public @Nullable Envelope take(long context, Patterns<?> patterns) {
        Envelope taken = remove(context, patterns);
        if (taken != null) {
            takes++;
            count(granules(backlogBytes - taken.bytes) - granules(backlogBytes));
            backlogBytes -= taken.bytes;
        }
        return taken;
    }

    private @Nullable Envelope remove(long context, Patterns<?> patterns) {
        Envelope found = takeFromBacklog(context, patterns);
        if (found != null) {
            return found;
        }
        Envelope oldest = collectArrivals();
        if (oldest == null) {
            return null;
        }
        if (oldest.context == context && patterns.matches(oldest)) {
            addToBacklog(oldest.next);
            oldest.next = null;
            return oldest;
        }
        addToBacklog(oldest);
        return takeFromBacklog(context, patterns);
    }

    /** Returns the oldest match, and leaves it in place. */
    public @Nullable Envelope peek(long context, Patterns<?> patterns) {
        addToBacklog(collectArrivals());
        return backlog == null ? null : backlog.find(context, patterns);
    }

    /** Tells whether the owner has seen messages that it has not taken. */
    public boolean hasBacklog() {
        return backlog != null;
    }

    /** Tells whether anything has come since the owner last found nothing. */
    public boolean hasArrivals() {
        return arrivals instanceof Envelope;
    }

    /**
     * Has {@code owner} woken by each later message that matches. The owner must try {@link #take} again before it
     * parks.
     */
    public void expect(long context, Patterns<?> patterns, Strand owner) {
        expectation = new Expectation(context, patterns, owner);
    }

    public void expectNothing() {
        expectation = null;
    }

    /**
     * Offers the owner's array to the next message that matches. The owner must have found no match with {@link #peek},
     * and must cancel {@code receive} before it looks at the mailbox again.
     */
    public void post(long context, Patterns<?> patterns, PostedReceive receive) {
        post = new Post(context, patterns, receive);
    }

    public void clearPost() {
        post = null;
    }

    public boolean hasPost() {
        return post != null;
    }

    /**
     * Lets a message whose elements are about to arrive claim the owner's array, and tells whether it did. Such a message
     * is never delivered: the owner gets {@code envelope} as the label of {@code array}.
     */
    public boolean offer(Envelope envelope, IncomingArray array) {
        // The message cannot overtake an earlier one. That one is either still on the stack, or the owner has seen it
        // before it posted this receive, or has cancelled this receive to look at it.
        Post posted = post;
        return posted != null
                && arrivals == null
                && posted.context == envelope.context
                && posted.patterns.matches(envelope)
                && array.claim(posted.receive, envelope);
    }

    /** Counts a message that the owner has got through its posted array. */
    public void countTake() {
        takes++;
    }

    /** Estimates the bytes of the unread messages. Any thread may call it. */
    public long unreadBytes() {
        return backlogBytes + (arrivals instanceof Envelope newest ? newest.arrival : 0);
    }

    /** Estimates the number of unread messages. Any thread may call it. */
    public int depth() {
        Backlog held = backlog;
        int depth = held == null ? 0 : held.size();
        if (arrivals instanceof Envelope newest) {
            // The owner may reverse the list during this walk, so limit the walk to the most messages that these bytes
            // can be.
            long most = newest.arrival / Envelope.OVERHEAD_BYTES;
            for (Envelope envelope = newest; envelope != null && most-- > 0; envelope = envelope.next) {
                depth++;
            }
        }
        return depth;
    }

    /** Returns how many messages the owner has taken. Any thread may call it. */
    public long takes() {
        return takes;
    }

    /**
     * Returns up to {@code limit} unread messages. Any thread may call it, but it is exact only while the owner waits.
     */
    public List<Envelope> unreadMessages(int limit) {
        List<Envelope> seen = new ArrayList<>();
        Backlog held = backlog;
        addChain(held == null ? null : held.first(), seen, limit);
        int older = seen.size();
        addChain(arrivals instanceof Envelope newest ? newest : null, seen, limit);
        Collections.reverse(seen.subList(older, seen.size()));
        return seen;
    }

    private static void addChain(@Nullable Envelope chain, List<Envelope> seen, int limit) {
        for (Envelope envelope = chain; envelope != null && seen.size() < limit; envelope = envelope.next) {
            seen.add(envelope);
        }
    }

    /** Refuses all later messages. Any thread may call it. */
    public void close() {
        if (ARRIVALS.getAndSet(this, CLOSED) instanceof Envelope newest) {
            count(-granules(newest.arrival));
        }
    }

    /** Stops counting the unread messages of a closed mailbox. If the caller is the owner, it also frees them. */
    public void discardBacklog(boolean isOwner) {
        if (backlogBytes != 0) {
            synchronized (this) {
                count(-granules(backlogBytes));
                backlogBytes = 0;
            }
        }
        if (isOwner) {
            backlog = null;
        }
    }

    private @Nullable Envelope takeFromBacklog(long context, Patterns<?> patterns) {
        Backlog held = backlog;
        Envelope found = held == null ? null : held.find(context, patterns);
        if (held != null && found != null) {
            held.remove(found);
            if (held.isEmpty()) {
                backlog = null;
            }
        }
        return found;
    }

    /** Empties the stack, and returns its messages as a chain from the oldest. */
    private @Nullable Envelope collectArrivals() {
        Envelope envelope;
        do {
            if (!(arrivals instanceof Envelope newest)) {
                return null;
            }
            envelope = newest;
        } while (!ARRIVALS.compareAndSet(this, envelope, null));
        count(granules(backlogBytes + envelope.arrival) - granules(backlogBytes) - granules(envelope.arrival));
        backlogBytes += envelope.arrival;
        Envelope oldest = null;
        while (envelope != null) {
            Envelope older = envelope.next;
            envelope.next = oldest;
            oldest = envelope;
            envelope = older;
        }
        return oldest;
    }

    private void addToBacklog(@Nullable Envelope chain) {
        while (chain != null) {
            if (backlog == null) {
                backlog = new Backlog();
            }
            Envelope following = chain.next;
            backlog.add(chain);
            chain = following;
        }
    }
}
