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
     * If senders often run on other cores, the stack moves to a PaddedInbox for good. Idle chares do not pay for that.
     *
     * No lost wake-up: the owner publishes what it expects and then looks at the stack once more, and a sender pushes
     * and then looks at the expectation. Swap either pair and each can miss the other.
     */
    private static final AtomicReferenceFieldUpdater<Mailbox, @Nullable Object> ARRIVALS =
            AtomicReferenceFieldUpdater.newUpdater(Mailbox.class, Object.class, "arrivals");
    static final Object CLOSED = new Object();
    private static final long GRANULE_BYTES = 1024;

    /** Null, the newest {@link Envelope} on the stack, {@link #CLOSED}, or the {@link PaddedInbox} that has the stack. */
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

    /** Whether the owner has collected the message that is in the slot of the padded inbox. */
    private boolean isSlotRead;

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
            if (newest instanceof PaddedInbox padded) {
                return padded.deliver(envelope);
            }
            bytesBelow = envelope.stackOn((Envelope) newest);
        } while (!ARRIVALS.compareAndSet(this, newest, envelope));
        countChange(unread, bytesBelow, bytesBelow + envelope.bytes);
        Expectation expected = expectation;
        if (expected != null) {
            expected.wakeIfMatches(envelope);
        }
        return true;
    }

    /** Counts a change in the bytes of a stack or a backlog. */
    public static void countChange(LongAdder unread, long before, long after) {
        long change = (after & -GRANULE_BYTES) - (before & -GRANULE_BYTES);
        if (change != 0) {
            unread.add(change);
        }
    }

    /** Moves the stack to a padded inbox, and returns that, or null if it is closed. The owner must expect nothing. */
    public @Nullable PaddedInbox pad() {
        PaddedInbox padded = new PaddedInbox(unread);
        while (true) {
            Object newest = arrivals;
            if (newest != null && !(newest instanceof Envelope)) {
                return newest instanceof PaddedInbox earlier ? earlier : null;
            }
            padded.top = newest;
            if (ARRIVALS.compareAndSet(this, newest, padded)) {
                return padded;
            }
        }
    }

    private @Nullable Object top() {
        Object newest = arrivals;
        return newest instanceof PaddedInbox padded ? padded.top : newest;
    }

    /** It fails, too, if the stack has moved since the caller read {@link #top}. */
    private boolean replaceTop(@Nullable Object expected, @Nullable Object replacement) {
        return arrivals instanceof PaddedInbox padded
                ? PaddedInbox.TOP.compareAndSet(padded, expected, replacement)
                : ARRIVALS.compareAndSet(this, expected, replacement);
    }

    private @Nullable Envelope unreadInSlot() {
        return !isSlotRead && arrivals instanceof PaddedInbox padded ? padded.readSlot() : null;
    }

    /** Removes and returns the oldest match, or the one with the least key if the patterns want that. */
    public @Nullable Envelope take(long context, Patterns<?> patterns) {
        if (patterns.ordersByKey()) {
            addToBacklog(collectArrivals());
            return countTaken(takeFromBacklog(context, patterns));
        }
        return countTaken(remove(context, patterns));
    }

    /** Removes the message that {@link #peek} has just returned, even if one with a lower key has come since. */
    public void takePeeked(long context, Patterns<?> patterns) {
        countTaken(takeFromBacklog(context, patterns));
    }

    private @Nullable Envelope countTaken(@Nullable Envelope taken) {
        if (taken != null) {
            takes++;
            countChange(unread, backlogBytes, backlogBytes - taken.bytes);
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

    /** Returns what {@link #take} would, and leaves it in place. */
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
        Object newest = arrivals;
        return newest instanceof PaddedInbox padded
                ? (!isSlotRead && padded.isSlotFull()) || padded.top instanceof Envelope
                : newest instanceof Envelope;
    }

    /**
     * Has {@code owner} woken by each later message that matches. The owner must try {@link #take} again before it
     * parks.
     */
    public void expect(long context, Patterns<?> patterns, Strand owner) {
        setExpectation(new Expectation(context, patterns, owner, null));
    }

    /** As {@link #expect(long, Patterns, Strand)}. Whoever delivers a match also runs {@code beforeWake}, which must not block. */
    public void expect(long context, Patterns<?> patterns, Strand owner, Runnable beforeWake) {
        setExpectation(new Expectation(context, patterns, owner, beforeWake));
    }

    public void expectNothing() {
        setExpectation(null);
    }

    private void setExpectation(@Nullable Expectation expected) {
        if (arrivals instanceof PaddedInbox padded) {
            padded.expectation = expected;
        } else {
            expectation = expected;
        }
    }

    /**
     * Offers the owner's array to the next message that matches. The owner must have found no match with {@link #peek},
     * and must cancel {@code receive} before it looks at the mailbox again.
     */
    public void post(long context, Patterns<?> patterns, PostedReceive receive) {
        openSlot();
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
        // The message cannot overtake an earlier one. That one is either still on the stack or in the slot, or the
        // owner has seen it before it posted this receive, or has cancelled this receive to look at it.
        Post posted = post;
        return posted != null
                && top() == null
                && !(arrivals instanceof PaddedInbox padded && padded.isSlotFull())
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
        Envelope inSlot = unreadInSlot();
        return backlogBytes
                + (inSlot == null ? 0 : inSlot.bytes)
                + (top() instanceof Envelope newest ? newest.arrival : 0);
    }

    /** Estimates the number of unread messages. Any thread may call it. */
    public int depth() {
        Backlog held = backlog;
        int depth = held == null ? 0 : held.size();
        depth += unreadInSlot() == null ? 0 : 1;
        if (top() instanceof Envelope newest) {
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
        addChain(unreadInSlot(), seen, limit);
        int older = seen.size();
        addChain(top() instanceof Envelope newest ? newest : null, seen, limit);
        Collections.reverse(seen.subList(older, seen.size()));
        return seen;
    }

    private static void addChain(@Nullable Envelope chain, List<Envelope> seen, int limit) {
        for (Envelope envelope = chain; envelope != null && seen.size() < limit; envelope = envelope.next) {
            seen.add(envelope);
        }
    }

    /** Drops all unread messages. Only the owner may call it. */
    public void clear() {
        Envelope unused = collectArrivals();
        discardBacklog(true);
    }

    /** Refuses all later messages. Any thread may call it. */
    public void close() {
        Object newest;
        do {
            newest = top();
        } while (!replaceTop(newest, CLOSED));
        if (newest instanceof Envelope envelope) {
            countChange(unread, envelope.arrival, 0);
        }
    }

    /** Stops counting the unread messages of a closed mailbox. If the caller is the owner, it also frees them. */
    public void discardBacklog(boolean isOwner) {
        if (backlogBytes != 0) {
            synchronized (this) {
                countChange(unread, backlogBytes, 0);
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

    private void openSlot() {
        if (arrivals instanceof PaddedInbox padded) {
            padded.openSlot(isSlotRead);
            isSlotRead = false;
        }
    }

    /** Empties the slot and the stack, and returns their messages as a chain from the oldest. */
    private @Nullable Envelope collectArrivals() {
        // The slot is opened only now, since a write right after reading it would delay the owner's answer.
        openSlot();
        Envelope inSlot = null;
        Object top;
        do {
            top = top();
            inSlot = inSlot != null || top == CLOSED ? inSlot : unreadInSlot();
        } while (top instanceof Envelope && !replaceTop(top, null));
        Envelope oldest = top instanceof Envelope newest ? reverse(newest) : null;
        if (inSlot == null) {
            return oldest;
        }
        isSlotRead = true;
        countChange(unread, backlogBytes, backlogBytes + inSlot.bytes);
        backlogBytes += inSlot.bytes;
        inSlot.next = oldest;
        return inSlot;
    }

    /** Counts the messages of a stack as the backlog's, and returns them as a chain from the oldest. */
    private @Nullable Envelope reverse(Envelope newest) {
        countChange(
                unread,
                (backlogBytes & -GRANULE_BYTES) + (newest.arrival & -GRANULE_BYTES),
                backlogBytes + newest.arrival);
        backlogBytes += newest.arrival;
        Envelope envelope = newest;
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
