package io.tempo.internal.actor;

import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.CurrentChare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.future.StageResult;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.trace.Channels;
import io.tempo.internal.trace.Recorder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings what entry methods return or throw to the node of their caller. */
public final class Replies {
    static final long NO_TICKET = 0;

    private final NodeContext node;
    private final Rpc rpc;
    private final ReplyPackets packets;
    private final ReplyRecorder recorder;
    private final AtomicLong tickets;
    private final Map<Long, PendingCall> open = new ConcurrentHashMap<>();
    private final Map<Subject.DeferredReply, DeferredReply> deferred = new ConcurrentHashMap<>();

    private final PendingCall.Registry registry = new PendingCall.Registry() {
        @Override
        public boolean isDeferred(long ticket, ChareRef actor) {
            return deferred.containsKey(new Subject.DeferredReply(node.index(), ticket, Subject.of(actor)));
        }

        @Override
        public void onDone(long ticket) {
            open.remove(ticket);
        }
    };

    public Replies(NodeContext node, Network network, Rpc rpc, ReplyRecorder recorder) {
        this.node = node;
        this.rpc = rpc;
        this.recorder = recorder;
        this.tickets = new AtomicLong(firstTicketOf(node.job()));
        this.packets = new ReplyPackets(node, network, this::onReply);
        network.onPacket(PacketType.REPLY, packets);
        rpc.on(Reply.class, this::onReply);
        rpc.onFallback(
                Reply.Dropped.class,
                (reply, dropped) ->
                        onReply(new Reply(reply.ticket(), reply.from(), dropped.toException(), false, true)));
    }

    /**
     * Each job has tickets of its own, since a checkpoint can hold a call of an earlier job, whose reply must match no call of
     * this one. The high bit gives them all the same encoded length, so that a simulation takes the same time in every run.
     */
    private static long firstTicketOf(int job) {
        return 1L << 62 | Integer.toUnsignedLong(job) << 29;
    }

    private void onReply(Reply reply) {
        PendingCall call = open.get(reply.ticket());
        if (call != null) {
            call.take(reply);
        }
    }

    /** Makes an open call throw in its caller. A reply that still comes is dropped. */
    public void failByDeadlock(long ticket, String report) {
        PendingCall call = open.get(ticket);
        if (call != null) {
            call.fail(report);
        }
    }

    public void forEachDeferred(Consumer<DeferredReply> action) {
        deferred.values().stream()
                .sorted(Comparator.comparingLong((DeferredReply reply) -> reply.caller.ticket())
                        .thenComparingInt(reply -> reply.caller.node()))
                .forEach(action);
    }

    PendingCall expect(EntryCall call, @Nullable Signal<Outcome> end) {
        PendingCall pending = new PendingCall(node, tickets.incrementAndGet(), call, end, registry);
        open.put(pending.ticket, pending);
        return pending;
    }

    /**
     * Fails the open calls whose route has this end, when it fires. If each call subscribed by itself, all callers and
     * repliers would meet at the signal's lock.
     */
    public void failCallsAt(Signal<Outcome> end) {
        end.subscribe(outcome -> openInOrder().forEach(PendingCall::failIfEnded));
    }

    /** The map's own order depends on the job's number, and a simulation must not. */
    private Stream<PendingCall> openInOrder() {
        return open.values().stream().sorted(Comparator.comparingLong(call -> call.ticket));
    }

    /**
     * Sends a method's result to its caller, or defers the reply if the result is a {@link Pending}. Throws, and sends
     * nothing, if the result cannot be copied.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes every outcome on.
    public void answer(Caller caller, LocalChare actor, @Nullable Object result) {
        ChareRef from = actor.ref;
        if (result instanceof Pending<?> later) {
            DeferredReply entry = new DeferredReply(caller, actor, later);
            deferred.put(entry.subject, entry);
            CompletableFuture<?> future =
                    later instanceof StageResult<?> stage ? stage.replyOf(actor) : later.toFuture();
            future.thenAccept(value -> answerNow(caller, from, value)).whenComplete((ignored, thrown) -> {
                if (thrown != null) {
                    sendFailure(caller, from, Objects.requireNonNullElse(thrown.getCause(), thrown));
                }
                deferred.remove(entry.subject, entry);
            });
        } else {
            answerNow(caller, from, result);
        }
    }

    /** As {@link #answer}, for a result that is sent as it is. */
    public void answerNow(Caller caller, ChareRef from, @Nullable Object result) {
        boolean isEncoded = !staysHere(caller);
        send(
                caller,
                new Reply(
                        caller.ticket(),
                        from,
                        isEncoded ? node.codec().encode(result) : node.codec().pack(result),
                        isEncoded,
                        false));
    }

    public void sendFailure(Caller caller, ChareRef from, Throwable thrown) {
        boolean isEncoded = !staysHere(caller);
        send(
                caller,
                new Reply(
                        caller.ticket(),
                        from,
                        isEncoded ? node.controlCodec().encodeFailure(thrown) : thrown,
                        isEncoded,
                        true));
    }

    private void send(Caller caller, Reply reply) {
        if (caller.node() >= node.count()) {
            // The call was saved in a checkpoint, by a job that had more nodes. Nobody waits for its reply.
            return;
        }
        trace(caller, reply);
        if (reply.isEncoded() && recorder.records(caller)) {
            recorder.record(
                    caller,
                    Codec.bytesOf(reply.packed()),
                    latest -> rpc.tell(
                            latest.node(),
                            new Reply(latest.ticket(), reply.from(), reply.packed(), true, reply.isFailure())));
        } else if (!packets.trySend(caller.node(), reply)) {
            rpc.tell(caller.node(), reply);
        }
    }

    /** A deferred reply is sent by a thread that runs no chare, and has no event. */
    private void trace(Caller caller, Reply reply) {
        Recorder tracer = node.recorder();
        LocalChare replier = tracer == null ? null : CurrentChare.on(node);
        if (tracer != null && replier != null) {
            long bytes = reply.isFailure() ? 0 : Codec.sizeOf(reply.packed());
            tracer.sentOn(Channels.ofReply(caller.node(), caller.ticket()), replier.ref, Recorder.REPLY, bytes);
        }
    }

    /**
     * Tells whether a reply need not be encoded. A recorded reply must be, since it may later be sent to another node.
     */
    private boolean staysHere(Caller caller) {
        return caller.node() == node.index() && !recorder.records(caller);
    }

    /** Returns the calls from this node that wait for the reply of an element now. */
    public OpenCalls callsToElementsOf(Id array) {
        return new OpenCalls(
                openInOrder().filter(call -> call.isToElementOf(array)).toList());
    }

    /** Returns the callers whose replies this node has deferred. */
    public List<Caller> deferredCallers() {
        return deferred.values().stream().map(reply -> reply.caller).toList();
    }
}
