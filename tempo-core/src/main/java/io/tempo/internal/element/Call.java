package io.tempo.internal.element;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Key;
import io.tempo.internal.codec.Codec;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What is sent to an element. Nobody changes it, so many elements can share one. */
public sealed interface Call {
    /** About what a waiting call takes in memory, apart from its values. */
    int OVERHEAD_BYTES = 128;

    /** What a call that many elements share takes for each of them, apart from its values. */
    int SHARED_BYTES = 8;

    /** Stands for all threads of a node that run no chare. */
    int HOST_THREAD = 0;

    long NO_BROADCAST = 0;

    /** What it adds to the node's unread bytes while it waits for one element. */
    int bytes();

    /** A hash of the chare or element that has sent it, by which {@code size} finds its own caller's earlier calls. */
    int sender();

    /** Tells whether it can go to another node as it is. */
    boolean isEncoded();

    /** Returns it in a form that can. This may run code of the program, and throws if a value cannot be copied. */
    Call encode(Codec codec);

    /** A call that holds no value of the program in a form that would have to be encoded or counted. */
    sealed interface WithoutArguments extends Call {
        @Override
        default int bytes() {
            return SHARED_BYTES;
        }

        @Override
        default boolean isEncoded() {
            return true;
        }

        @Override
        default Call encode(Codec codec) {
            return this;
        }
    }

    /**
     * A call of an entry method.
     *
     * @param method its number among the methods of the array's interface
     * @param replyTo null for a void method
     * @param broadcast {@link #NO_BROADCAST}, or the number of a call to all elements, which makes no element
     * @param source null unless the job is profiled or traced
     */
    record Invocation(
            int method,
            Values arguments,
            @Nullable Caller replyTo,
            int sender,
            long broadcast,
            @Nullable ChareRef source,
            int bytes)
            implements Call {
        public static Invocation of(
                int method,
                Values arguments,
                @Nullable Caller replyTo,
                int sender,
                long broadcast,
                @Nullable ChareRef source) {
            int bytes = broadcast == NO_BROADCAST ? OVERHEAD_BYTES + arguments.bytes() : SHARED_BYTES;
            return new Invocation(method, arguments, replyTo, sender, broadcast, source, bytes);
        }

        @Override
        public boolean isEncoded() {
            return arguments.isEncoded();
        }

        @Override
        public Call encode(Codec codec) {
            return of(method, arguments.encode(codec), replyTo, sender, broadcast, source);
        }
    }

    /**
     * One element's part in {@code size}, {@code gather} or {@code reduce}. It makes no element.
     *
     * @param collector where the results of the element's home are collected
     * @param code null if it only asks whether the element exists
     * @param asker the key of the caller, if that is an element of the same array
     */
    record Query(
            Caller collector,
            @Nullable SharedCode code,
            int sender,
            @Nullable Key asker) implements WithoutArguments {
        /** Tells whether an element must run this behind its other calls, or whether it can be counted at once. */
        boolean mustWaitFor(LocalElement element, @Nullable Call running) {
            // An element that asks cannot wait for its own call to end.
            return ((running != null && running.sender() == sender)
                            || element.calls().stream().anyMatch(call -> call.sender() == sender))
                    && (asker == null || !Arrays.equals(asker.bytes(), element.keyBytes));
        }
    }

    /** A tagged message. It does not wait for its turn, but goes straight into the element's mailbox. */
    record TaggedMessage(ChareRef source, Tag<?> tag, Values value) implements Call {
        @Override
        public int bytes() {
            return OVERHEAD_BYTES + value.bytes();
        }

        @Override
        public int sender() {
            return source.hashCode();
        }

        @Override
        public boolean isEncoded() {
            return value.isEncoded();
        }

        @Override
        public Call encode(Codec codec) {
            return new TaggedMessage(source, tag, value.encode(codec));
        }
    }

    /** Has an idle element leave. It is a call so that the object is closed before the key's next one is made or loaded. */
    record Eviction() implements WithoutArguments {
        @Override
        public int sender() {
            return HOST_THREAD;
        }
    }

    /** A function that is decoded by the first element that runs it, and then shared by the others on its node. */
    final class SharedCode {
        private final byte[] encoded;
        private transient volatile @Nullable Object decoded;

        public SharedCode(byte[] encoded) {
            this.encoded = encoded;
        }

        public Object get(Codec codec) {
            Object known = decoded;
            if (known == null) {
                known = requireNonNull(codec.decode(encoded));
                decoded = known;
            }
            return known;
        }
    }
}
