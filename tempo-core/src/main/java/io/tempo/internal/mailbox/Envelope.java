package io.tempo.internal.mailbox;

import io.tempo.ChareProxy;
import io.tempo.Tag;
import org.jspecify.annotations.Nullable;

/** A message in one mailbox. It is also the node of a linked list, so one envelope can be delivered only once. */
public final class Envelope {
    /** About what a message takes in memory, apart from its value. */
    public static final int OVERHEAD_BYTES = 64;

    /** Which of the receiver's addresses it was sent to. */
    final long context;

    final ChareProxy source;
    final Tag<?> tag;
    final int bytes;
    private @Nullable Object payload;

    /** Whether Tempo made the payload, an array, and may use it again once its elements are copied out. */
    private boolean isRecyclable;

    @Nullable
    Envelope next;

    @Nullable
    Envelope previous;

    /**
     * This field has two uses, to keep the object small. In a backlog it is the message's number in the order of
     * arrival, or {@link Backlog#TAKEN}. On the stack of arrivals it is the total bytes of this message and all older
     * ones.
     */
    long arrival;

    public Envelope(long context, ChareProxy source, Tag<?> tag, @Nullable Object payload) {
        this(context, source, tag, payload, 0);
    }

    public Envelope(long context, ChareProxy source, Tag<?> tag, @Nullable Object payload, int payloadBytes) {
        this.bytes = OVERHEAD_BYTES + payloadBytes;
        this.context = context;
        this.source = source;
        this.tag = tag;
        this.payload = payload;
    }

    /** Prepares to push this onto a stack whose newest message is {@code below}, and returns that stack's bytes. */
    long stackOn(@Nullable Envelope below) {
        long bytesBelow = below == null ? 0 : below.arrival;
        next = below;
        arrival = bytesBelow + bytes;
        return bytesBelow;
    }

    public Envelope markRecyclable() {
        isRecyclable = true;
        return this;
    }

    public boolean isRecyclable() {
        return isRecyclable;
    }

    public long context() {
        return context;
    }

    public int bytes() {
        return bytes;
    }

    public ChareProxy source() {
        return source;
    }

    public Tag<?> tag() {
        return tag;
    }

    public @Nullable Object payload() {
        return payload;
    }

    /** Returns the payload and forgets it, since an index may keep the envelope for a while after it is taken. */
    public @Nullable Object open() {
        Object contents = payload;
        payload = null;
        return contents;
    }
}
