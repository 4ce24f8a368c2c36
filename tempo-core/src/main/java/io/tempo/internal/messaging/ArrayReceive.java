package io.tempo.internal.messaging;

import static java.util.Objects.requireNonNull;

import io.tempo.LimitExceededException;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.PostedReceive;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.bulk.Shape;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import org.jspecify.annotations.Nullable;

/**
 * One receive into the caller's own array. While no match is in the mailbox, it keeps a long array posted there, so
 * that the next match goes straight into it.
 */
public final class ArrayReceive {
    /** How often a spin begins again because something has arrived, though not yet the whole message. */
    private static final int MOST_SPINS = 256;

    private final LocalChare chare;
    private final long context;
    private final Patterns<?> patterns;
    private final Region into;
    private @Nullable PostedReceive posted;
    private int elementsSeen;

    public ArrayReceive(LocalChare chare, long context, Patterns<?> patterns, Region into) {
        this.chare = chare;
        this.context = context;
        this.patterns = patterns;
        this.into = into;
    }

    /** Returns the match, or null if there is none yet. It has either filled the array, or is still in the mailbox. */
    public @Nullable Envelope look() {
        if (posted != null && !posted.cancel()) {
            elementsSeen = posted.elementsFilled();
            return filler();
        }
        Envelope found = chare.mailbox.peek(context, patterns);
        if (found == null && into.shape().bytes() >= Region.LONG_BYTES) {
            elementsSeen = 0;
            posted = new PostedReceive(into, chare.strand());
            chare.mailbox.post(context, patterns, posted);
        }
        return found;
    }

    /** As {@link #look}, but spins for a moment if that is likely to pay. */
    public @Nullable Envelope lookSoon() {
        Envelope found = look();
        for (int spins = 0; found == null && spins < MOST_SPINS && chare.spinUntil(this::hasNews); spins++) {
            chare.checkStopped();
            found = look();
        }
        return found;
    }

    private boolean hasNews() {
        PostedReceive receive = posted;
        if (receive == null || receive.isOpen()) {
            return chare.mailbox.hasArrivals();
        }
        return receive.elementsFilled() != elementsSeen || receive.filledBy() != null || receive.isCancelled();
    }

    /** Takes the array back. A message that has filled only a part of it goes to the mailbox. Call it on every path. */
    public void end() {
        if (posted != null) {
            chare.mailbox.clearPost();
            posted.recall(!chare.isStopped());
        }
    }

    /** Returns the message that has filled the array, or null if none has. */
    public @Nullable Envelope filler() {
        IncomingArray array = posted == null ? null : posted.filledBy();
        return array == null ? null : (Envelope) array.label();
    }

    /** Returns the shape of the message that has filled the array, or null if none has. */
    public @Nullable Shape filledShape() {
        IncomingArray array = posted == null ? null : posted.filledBy();
        return array == null ? null : array.shape();
    }

    /** Takes the match that {@link #look} has found in the mailbox, and copies it into the array. Returns its shape. */
    public Shape copyFromMailbox(Envelope envelope) {
        if (envelope.payload() instanceof Oversized dropped) {
            chare.mailbox.takePeeked(context, patterns);
            throw dropped.toException();
        }
        Codec codec = chare.node.codec();
        Codec.ArrayContents contents =
                codec.arrayIn(envelope.payload(), into.shape().isFlat());
        if (contents == null || !contents.shape().fitsInto(into.shape())) {
            throw misfit(envelope, contents == null ? null : contents.shape());
        }
        chare.mailbox.takePeeked(context, patterns);
        Object payload = envelope.open();
        contents.copier().accept(into);
        if (envelope.isRecyclable()) {
            codec.arrays().recycle(requireNonNull(payload));
        }
        return contents.shape();
    }

    private RuntimeException misfit(Envelope envelope, @Nullable Shape shape) {
        String expected = into.shape().isFlat() ? "primitive array" : "rectangular array or ByteBuffer";
        boolean isTooLong = shape != null && shape.isLike(into.shape());
        String problem = "The message " + envelope.tag() + " from " + envelope.source() + " is "
                + (shape == null ? "no " + expected : "a " + shape.describe())
                + ", which does not fit into a " + into.shape().describe() + (isTooLong ? "" : ": the types differ")
                + ". It is still in the mailbox.";
        return isTooLong ? new LimitExceededException(problem) : new IllegalArgumentException(problem);
    }
}
