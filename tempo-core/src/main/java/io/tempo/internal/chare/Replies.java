package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.DeadlockException;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.link.Oversized;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings what entry methods return or throw to the node of their caller. */
final class Replies {
    static final long NO_TICKET = 0;

    private final Node node;
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Long, Awaited> open = new ConcurrentHashMap<>();
    private final Map<Subject.DeferredReply, Deferred> deferred = new ConcurrentHashMap<>();

    /** {@code packed} is a snapshot of the result, or for a failure the throwable or its bytes. */
    private record Reply(
            long ticket, ChareRef from, @Nullable Object packed, boolean isEncoded, boolean isFailure)
            implements ControlMessage {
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

    private record DroppedReply(long ticket, ChareRef from) implements ControlMessage.Fallback {
        @Override
        public void applyOn(Node node, Oversized reply) {
            new Reply(ticket, from, reply.toException(), false, true).applyOn(node);
        }
    }

    /** A reply that an actor of this node has left to a {@link Pending}. */
    static final class Deferred {
        final Subject.DeferredReply subject;
        final LocalChare actor;

        /** Null if it is not known what the Pending waits for. */
        final @Nullable Wait wait;

        /** Whether a periodic {@link WaitScan} has seen it. */
        volatile boolean isOld;

        private Deferred(EntryServer.Request request, LocalChare actor, Pending<?> later) {
            this.subject = new Subject.DeferredReply(request.replyNode(), request.ticket(), Subject.of(actor.ref));
            this.actor = actor;
            this.wait = later instanceof PendingResult<?, ?> result ? result.reason() : null;
        }
    }

    /** The replies to one call, of one chare or of every member of a collection. */
    final class Awaited implements DependentWait {
        final long ticket = tickets.incrementAndGet();
        final Signal<Boolean> done = new Signal<>();
        private final Ref target;
        private final String what;

        // Guarded by this, and fixed once done.
        private final @Nullable Reply[] replies;
        private int missing;
        private @Nullable Reply failed;
        private @Nullable Outcome silentEnd;
        private int silentIndex;

        private @Nullable String deadlock;

        private Awaited(Ref target, String what) {
            this.what = what;
            this.target = target;
            this.missing = target instanceof CollectionRef members ? members.size() : 1;
            this.replies = new @Nullable Reply[missing];
        }

        private ChareRef chareAt(int index) {
            return target instanceof CollectionRef members ? members.at(index) : (ChareRef) target;
        }

        @Override
        public String describe() {
            return "for the reply to " + what + " from " + target;
        }

        @Override
        public synchronized @Nullable Need need() {
            BitSet silent = new BitSet();
            for (int index = 0; index < replies.length; index++) {
                silent.set(index, replies[index] == null);
            }
            return missing == 0 ? null : Need.of(new Subject.OpenCall(node.index, ticket, target, silent));
        }

        /** An actor runs one call at a time, so it cannot answer its own while it waits. */
        @Override
        public void checkNotWaitingForItself(LocalChare waiter) {
            int own = target instanceof CollectionRef members
                    ? members.indexOf(waiter.ref.inContext(members.context()))
                    : waiter.isAt((ChareRef) target) ? 0 : -1;
            if (own < 0 || !node.detectsDeadlock) {
                return;
            }
            // A deferred reply is sent before its entry goes, so look for the entry first.
            boolean isDeferred =
                    deferred.containsKey(new Subject.DeferredReply(node.index, ticket, Subject.of(waiter.ref)));
            synchronized (this) {
                if (isDeferred || missing == 0 || replies[own] != null) {
                    return;
                }
            }
            throw new DeadlockException("Deadlock: " + waiter.ref + " would wait " + describe()
                    + ", but it must answer that call itself, and an actor runs one call at a time."
                    + " Call the object's method directly, or let the entry method return a Pending.");
        }

        private void fail(String report) {
            synchronized (this) {
                if (missing == 0) {
                    return;
                }
                missing = 0;
                deadlock = report;
            }
            abandon();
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

        synchronized List<@Nullable Object> results(LocalChare caller) {
            node.failures.checkNoNodeLost(true);
            if (deadlock != null) {
                throw new DeadlockException(deadlock);
            }
            if (silentEnd != null) {
                PeerFailedException ended =
                        node.failures.peerEnded("The caller waits " + describe(), chareAt(silentIndex), silentEnd);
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

    /** Makes an open call throw in its caller. A reply that still comes is dropped. */
    void failByDeadlock(long ticket, String report) {
        Awaited awaited = open.get(ticket);
        if (awaited != null) {
            awaited.fail(report);
        }
    }

    void forEachDeferred(Consumer<Deferred> action) {
        deferred.values().forEach(action);
    }

    Awaited expect(Ref target, String what) {
        Awaited awaited = new Awaited(target, what);
        open.put(awaited.ticket, awaited);
        return awaited;
    }

    /** Throws, and sends nothing, if the result cannot be copied. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes every outcome on.
    void answer(EntryServer.Request request, LocalChare actor, @Nullable Object result) {
        ChareRef from = actor.ref;
        if (result instanceof Pending<?> later) {
            Deferred entry = new Deferred(request, actor, later);
            deferred.put(entry.subject, entry);
            later.toFuture().thenAccept(value -> answer(request, actor, value)).whenComplete((ignored, thrown) -> {
                if (thrown != null) {
                    refuse(request, from, Objects.requireNonNullElse(thrown.getCause(), thrown));
                }
                deferred.remove(entry.subject, entry);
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
