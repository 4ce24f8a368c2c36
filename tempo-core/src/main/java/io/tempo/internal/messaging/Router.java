package io.tempo.internal.messaging;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.chare.LocalChare;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes a chare's message to its receiver. If a method throws, it has sent nothing. */
public interface Router {
    /**
     * With {@code isGivenUp}, the sender will not touch the value again, so a local receiver needs no copy. A value that is a
     * {@link Region} stands for the elements of a slice.
     */
    void send(
            LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value, boolean isGivenUp);

    void sendAll(
            LocalChare sender, ChareRef source, CollectionRef target, long context, Tag<?> tag, @Nullable Object value);

    /** Copies a value now, for a timer to send later. */
    Prepared prepare(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value);

    /** Returns a value as its receiver gets it, which for the elements of a slice is a new array. */
    static @Nullable Object plain(@Nullable Object value) {
        return value instanceof Region slice ? slice.copy() : value;
    }

    /** A message that any thread can send, any number of times, without waiting. */
    record Prepared(int bytes, Runnable send, BooleanSupplier hasRoom) {}
}
