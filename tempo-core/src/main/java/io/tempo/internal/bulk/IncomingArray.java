package io.tempo.internal.bulk;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The elements of one message while they arrive. They go into a {@link PostedReceive} if it can claim one, even
 * halfway, and otherwise into an array of their own. One thread writes them. The lock lets the receiver take its array
 * back from another thread.
 */
public final class IncomingArray {
    /** What {@link #finish} returns if the elements are in the receiver's own array. */
    public static final Object IN_PLACE = new Object();

    private final Shape shape;
    private final ArrayPool pool;

    private @Nullable PostedReceive posted;
    private @Nullable Object label;

    /** If this is not null, it holds the elements that have arrived. Otherwise the posted array does. */
    private @Nullable Object own;

    private @Nullable Region ownRegion;
    private int filled;
    private boolean isDropped;
    private boolean isOver;

    public IncomingArray(Shape shape, ArrayPool pool) {
        this.shape = shape;
        this.pool = pool;
    }

    public Shape shape() {
        return shape;
    }

    /** Tells whether it has no receiver's array, and could use one. */
    public synchronized boolean canClaim() {
        return posted == null && !isDropped;
    }

    /** Claims the array if it is open and large enough. The receiver can then read {@code newLabel} from this. */
    public synchronized boolean claim(PostedReceive receive, @Nullable Object newLabel) {
        if (!canClaim() || !shape.fitsInto(receive.into.shape()) || !receive.claimFor(this)) {
            return false;
        }
        posted = receive;
        label = newLabel;
        return true;
    }

    public synchronized @Nullable Object label() {
        return label;
    }

    /** Takes the next elements from a little-endian buffer. If it runs out of heap, it can be called again. */
    public synchronized void write(ByteBuffer source, int count) {
        if (!isDropped) {
            target().decode(source, filled, count);
            advance(count);
        }
    }

    /** Takes all elements at once, from a sender on this node. */
    public synchronized void writeAll(Region source) {
        source.copyTo(target());
        advance(source.length());
    }

    private void advance(int count) {
        filled += count;
        if (posted != null) {
            posted.onProgress(filled);
        }
    }

    private Region target() {
        if (posted == null) {
            return ownRegion != null ? ownRegion : allocate();
        }
        Object early = own;
        if (early != null) {
            requireNonNull(ownRegion).copyTo(posted.into, 0, filled);
            own = null;
            ownRegion = null;
            pool.recycle(early);
        }
        return posted.into;
    }

    private Region allocate() {
        Object value = pool.take(shape);
        ownRegion = requireNonNull(Region.of(value));
        own = value;
        return ownRegion;
    }

    /** Ends the message. Returns {@link #IN_PLACE}, the value that holds the elements, or null if it was dropped. */
    public synchronized @Nullable Object finish() {
        isOver = true;
        if (posted == null) {
            return own;
        }
        posted.onFilled();
        return IN_PLACE;
    }

    /** Discards the elements, both those that have arrived and those that still will. */
    public synchronized void drop() {
        if (!isOver) {
            isDropped = true;
            own = null;
            ownRegion = null;
            if (posted != null) {
                posted.onWithdrawn();
                posted = null;
            }
        }
    }

    /** Gives the posted array back, unless the message is complete. */
    synchronized void release(boolean keepsMessage) {
        if (isOver || posted == null) {
            return;
        }
        try {
            if (keepsMessage && own == null) {
                posted.into.copyTo(allocate(), 0, filled);
            }
        } catch (OutOfMemoryError noRoom) {
            // The receiver's next receive reports the message as too large for the heap.
            keepsMessage = false;
        }
        posted.onWithdrawn();
        posted = null;
        if (!keepsMessage) {
            drop();
        }
    }
}
