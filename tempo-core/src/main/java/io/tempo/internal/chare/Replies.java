package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.link.Oversized;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.codec.Codec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Brings what entry methods return or throw to the node of their caller. */
final class Replies {
    static final long NO_TICKET = 0;

    private final Node node;
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Long, Awaited> open = new ConcurrentHashMap<>();

    /** {@code packed} is a snapshot of the result, or for a failure the throwable or its bytes. */
    private record Reply(
            long ticket, ChareRef from, @Nullable Object packed, boolean isEncoded, boolean isFailure)
            implements Notice {
        @Override
        public void applyOn(Node node) {
            Awaited awaited = node.replies.open.get(ticket);
            if (awaited != null) {
                awaited.take(this);
            }
        }

        @Override
        public Fallback fallback() {
            return new DroppedReply(ticket, from);
        }
    }

    private record DroppedReply(long ticket, ChareRef from) implements Notice.Fallback {
        @Override
        public void applyOn(Node node, Oversized reply) {
            new Reply(ticket, from, reply.toException(), true).applyOn(node);
        }
    }

    /** The replies to one call, of one chare or of every member of a collection. */
    final class Awaited {
        final long ticket = tickets.incrementAndGet();
        final Signal<Boolean> done = new Signal<>();
        private final Ref target;

        // Guarded by this, and fixed once done.
        private final @Nullable Reply[] replies;
        private int missing;
        private @Nullable Reply failed;
        private @Nullable Outcome silentEnd;
        private int silentIndex;

        private Awaited(Ref target) {
            this.target = target;
            this.missing = target instanceof CollectionRef members ? members.size() : 1;
            this.replies = new @Nullable Reply[missing];
        }

        private ChareRef chareAt(int index) {
            return target instanceof CollectionRef members ? members.at(index) : (ChareRef) target;
        }

        private void take(Reply reply) {
            synchronized (this) {
                if (missing == 0) {
                    return;
                }
                replies[
                        target instanceof CollectionRef members
                                ? members.indexOf(reply.from.inContext(members.context()))
                                : 0] = reply;
                failed = reply.isFailure ? reply : null;
                missing = reply.isFailure ? 0 : missing - 1;
                if (missing > 0) {
                    return;
                }
            }
            abandon();
        }

        /** A reply comes before the news of its chare's end, unless the method left it to a {@link Pending}. */
        void watchForEnds() {
            for (int each = 0; each < replies.length && !done.hasFired(); each++) {
                int index = each;
                Signal<Outcome>.Subscription end =
                        node.ends.of(chareAt(index)).subscribe(outcome -> ended(index, outcome));
                done.subscribe(ignored -> end.cancel());
            }
        }

        private void ended(int index, Outcome outcome) {
            synchronized (this) {
                if (missing == 0 || replies[index] != null) {
                    return;
                }
                missing = 0;
                silentEnd = outcome;
                silentIndex = index;
            }
            abandon();
        }

        void abandon() {
            open.remove(ticket);
            done.fire(true);
        }

        synchronized List<@Nullable Object> results(Cell caller, String waiting) {
            node.failures.checkNoNodeLost(true);
            if (silentEnd != null) {
                PeerFailedException ended = node.failures.peerEnded(waiting, chareAt(silentIndex), silentEnd);
                StackTraces.fillIfFew(ended, caller);
                throw ended;
            }
            if (failed != null) {
                Throwable thrown = failed.packed instanceof Throwable local
                        ? local
                        : node.peers.controlCodec.decodeFailure((byte[]) requireNonNull(failed.packed));
                StackTraces.appendCaller(thrown);
                throw Replies.<RuntimeException>rethrow(thrown);
            }
            List<@Nullable Object> results = new ArrayList<>(replies.length);
            for (Reply reply : replies) {
                Object packed = requireNonNull(reply).packed;
                results.add(
                        !reply.isEncoded
                                ? node.codec.unpack(packed)
                                : node.codec.decode((byte[]) requireNonNull(packed)));
            }
            return results;
        }
    }

    Replies(Node node) {
        this.node = node;
    }

    Awaited expect(Ref target) {
        Awaited awaited = new Awaited(target);
        open.put(awaited.ticket, awaited);
        return awaited;
    }

    /** Throws, and sends nothing, if the result cannot be copied. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes every outcome on.
    void answer(EntryServer.Request request, ChareRef from, @Nullable Object result) {
        if (result instanceof Pending<?> later) {
            later.toFuture().thenAccept(value -> answer(request, from, value)).whenComplete((ignored, thrown) -> {
                if (thrown != null) {
                    refuse(request, from, Objects.requireNonNullElse(thrown.getCause(), thrown));
                }
            });
            return;
        }
        boolean isEncoded = !staysHere(request);
        send(
                request,
                new Reply(
                        request.ticket(),
                        from,
                        isEncoded ? node.codec.encode(result) : node.codec.pack(result),
                        isEncoded,
                        false));
    }

    void refuse(EntryServer.Request request, ChareRef from, Throwable thrown) {
        boolean isEncoded = !staysHere(request);
        send(
                request,
                new Reply(
                        request.ticket(),
                        from,
                        isEncoded ? node.peers.controlCodec.encodeFailure(thrown) : thrown,
                        isEncoded,
                        true));
    }

    private void send(EntryServer.Request request, Reply reply) {
        if (reply.isEncoded && isLogged(request)) {
            node.stepping.replyLog.reply(
                    new Output.Caller(request.replyNode(), request.ticket()),
                    Codec.bytesOf(reply.packed),
                    caller -> node.peers.tell(
                            caller.node(),
                            new Reply(caller.ticket(), reply.from, reply.packed, true, reply.isFailure)));
        } else {
            node.peers.tell(request.replyNode(), reply);
        }
    }

    /** A logged reply may go to another node after a rollback. */
    private boolean staysHere(EntryServer.Request request) {
        return request.replyNode() == node.index && !isLogged(request);
    }

    private boolean isLogged(EntryServer.Request request) {
        return node.stepping.savesCheckpoints()
                && node.stepping.replyLog.isLogged(new Output.Caller(request.replyNode(), request.ticket()));
    }

    /** Throws what an entry method threw, as it is. A checked exception is one that the method declares. */
    @SuppressWarnings("unchecked")
    static <T extends Throwable> RuntimeException rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
