package io.tempo.internal.bulk;

import io.tempo.spi.Strand;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A receiver's own array, offered to one message so that the elements go straight into it. An {@link IncomingArray}
 * claims it, or the receiver cancels it, whichever comes first.
 */
public final class PostedReceive {
    private static final AtomicReferenceFieldUpdater<PostedReceive, @Nullable Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(PostedReceive.class, Object.class, "state");
    private static final Object CANCELLED = new Object();

    final Region into;
    private final @Nullable Strand receiver;

    /** Null while it is open, and then the {@link IncomingArray} that has claimed it, or {@link #CANCELLED}. */
    private volatile @Nullable Object state;

    private volatile int elementsFilled;
    private volatile boolean isFilled;

    /** {@code receiver} is woken when the array is filled, or when the message that had claimed it is withdrawn. */
    public PostedReceive(Region into, @Nullable Strand receiver) {
        this.into = into;
        this.receiver = receiver;
    }

    /** Keeps messages from claiming the array. Returns false if one has claimed it already. */
    public boolean cancel() {
        return STATE.compareAndSet(this, null, CANCELLED) || state == CANCELLED;
    }

    /**
     * Takes the array back. Once this returns, nothing writes to it. A message that has filled a part of it goes on in
     * an array of its own if {@code keepsMessage} is true, and is dropped otherwise.
     */
    public void recall(boolean keepsMessage) {
        if (!cancel() && state instanceof IncomingArray message) {
            message.release(keepsMessage);
        }
    }

    public boolean isOpen() {
        return state == null;
    }

    public boolean isCancelled() {
        return state == CANCELLED;
    }

    public int elementsFilled() {
        return elementsFilled;
    }

    /** Returns the message that has filled the array, or null if none has yet. */
    public @Nullable IncomingArray filledBy() {
        return isFilled ? (IncomingArray) state : null;
    }

    boolean claimFor(IncomingArray message) {
        return STATE.compareAndSet(this, null, message);
    }

    void onProgress(int elements) {
        elementsFilled = elements;
    }

    void onFilled() {
        isFilled = true;
        wakeReceiver();
    }

    void onWithdrawn() {
        state = CANCELLED;
        wakeReceiver();
    }

    private void wakeReceiver() {
        if (receiver != null) {
            receiver.wake();
        }
    }
}
