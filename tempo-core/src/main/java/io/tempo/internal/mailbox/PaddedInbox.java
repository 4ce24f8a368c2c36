package io.tempo.internal.mailbox;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.Tag;
import io.tempo.internal.codec.value.Words;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The senders' side of a {@link Mailbox} whose senders run on other cores. Its stack has cache lines of its own, so the
 * owner's bookkeeping does not take them away from the senders. In front of the stack is a <i>slot</i> for one message of
 * a few numbers, which reaches a spinning owner in the very cache line that it polls.
 */
public final class PaddedInbox extends PaddedInboxFields {
    /*
     * The slot keeps the order of messages. A sender uses it only if the stack is empty, so the owner has collected all
     * earlier messages. And the owner reads the stack's top before the slot, so if it sees a later message on the stack,
     * it also sees the one in the slot, and puts that first.
     */
    private static final AtomicLongFieldUpdater<PaddedInboxFields> SLOT =
            AtomicLongFieldUpdater.newUpdater(PaddedInboxFields.class, "slot");
    static final AtomicReferenceFieldUpdater<PaddedInboxFields, @Nullable Object> TOP =
            AtomicReferenceFieldUpdater.newUpdater(PaddedInboxFields.class, Object.class, "top");

    private static final int MOST_WORDS = 3;

    // The states of the slot. A full one holds the payload's form and length, and is not negative.
    private static final long SHUT = -1;
    private static final long OPEN = -2;
    private static final long WRITING = -3;
    private static final int LENGTH_BITS = 2;

    @SuppressWarnings("unused")
    private long pad0, pad1, pad2, pad3, pad4, pad5, pad6, pad7, pad8, pad9, pad10, pad11, pad12, pad13, pad14, pad15;

    PaddedInbox(LongAdder unread) {
        super(unread);
        slot = SHUT;
    }

    /** As {@link Mailbox#deliver}. */
    public boolean deliver(Envelope envelope) {
        if (!putInSlot(envelope) && !push(envelope)) {
            return false;
        }
        Expectation expected = expectation;
        if (expected != null) {
            expected.wakeIfMatches(envelope);
        }
        return true;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean push(Envelope envelope) {
        Object newest;
        long bytesBelow;
        do {
            newest = top;
            if (newest == Mailbox.CLOSED) {
                return false;
            }
            bytesBelow = envelope.stackOn((Envelope) newest);
        } while (!TOP.compareAndSet(this, newest, envelope));
        Mailbox.countChange(unread, bytesBelow, bytesBelow + envelope.bytes);
        return true;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean putInSlot(Envelope envelope) {
        Object payload = envelope.payload();
        Words form = Words.formOf(payload);
        // A transferred array must arrive as the same object.
        if (payload == null || form == null || !(form.isBoxed() || envelope.isRecyclable())) {
            return false;
        }
        int length = form.isBoxed() ? 1 : Array.getLength(payload);
        if (length == 0 || length > MOST_WORDS || !SLOT.compareAndSet(this, OPEN, WRITING)) {
            return false;
        }
        if (top != null) {
            SLOT.lazySet(this, SHUT);
            return false;
        }
        // These seldom change, and storing a reference is slow.
        if (source != envelope.source || tag != envelope.tag || context != envelope.context) {
            source = envelope.source;
            tag = envelope.tag;
            context = envelope.context;
        }
        word0 = form.get(payload, 0);
        if (length > 1) {
            word1 = form.get(payload, 1);
            word2 = form.get(payload, length - 1);
        }
        slot = (long) form.code() << LENGTH_BITS | length;
        return true;
    }

    boolean isSlotFull() {
        return slot >= 0;
    }

    /** Returns a copy of the message in the slot, or null if there is none. It stays there until {@link #openSlot}. */
    @Nullable
    Envelope readSlot() {
        long full = slot;
        if (full < 0) {
            return null;
        }
        Words form = Words.withCode((int) (full >>> LENGTH_BITS));
        int length = (int) full & (1 << LENGTH_BITS) - 1;
        Object payload = form.isBoxed() ? form.box(word0) : form.newArray(length);
        for (int word = 0; word < length && !form.isBoxed(); word++) {
            form.set(payload, word, word == 0 ? word0 : word == 1 ? word1 : word2);
        }
        int bytes = form.isBoxed() ? 0 : length * form.kind().elementBytes();
        return new Envelope(context, requireNonNull(source), requireNonNull(tag), payload, bytes);
    }

    /** Lets senders use the slot. Only the owner calls it, and says whether it has read a message that is still there. */
    void openSlot(boolean isRead) {
        if (isRead || slot == SHUT) {
            SLOT.lazySet(this, OPEN);
        }
    }
}

/** The JVM lays out a superclass's fields first, so these keep the fields below away from the object before. */
@SuppressWarnings("unused")
abstract class PaddedInboxFront {
    // Without this, the JVM would put a small field of a subclass into the gap after the object's header.
    private int gap;
    private long pad0, pad1, pad2, pad3, pad4, pad5, pad6, pad7, pad8, pad9, pad10, pad11, pad12, pad13, pad14, pad15;
}

abstract class PaddedInboxFields extends PaddedInboxFront {
    volatile long slot;
    long word0;
    long word1;
    long word2;
    long context;

    /** As the field {@code arrivals} of a {@link Mailbox}. */
    volatile @Nullable Object top;

    volatile @Nullable Expectation expectation;

    @Nullable
    ChareProxy source;

    @Nullable
    Tag<?> tag;

    final LongAdder unread;

    PaddedInboxFields(LongAdder unread) {
        this.unread = unread;
    }
}
