package io.tempo.internal.context;

import static java.util.Objects.requireNonNull;

import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.Match;
import io.tempo.Message;
import io.tempo.Scheduled;
import io.tempo.Select;
import io.tempo.Slice;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.bulk.Arguments;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.bulk.Shape;
import io.tempo.internal.chare.EndNotification;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.messaging.ArrayReceive;
import io.tempo.internal.messaging.PendingReceive;
import io.tempo.internal.messaging.Router;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Implements the sends and receives of {@link Chare}, for one of the chare's addresses. */
public abstract class MessagingContext implements Chare {
    public final LocalChare chare;
    protected final NodeContext node;
    protected final ContextServices services;
    final ChareRef address;

    MessagingContext(ContextServices services, LocalChare chare, ChareRef address) {
        this.services = services;
        this.chare = chare;
        this.node = chare.node;
        this.address = address;
    }

    @Override
    public ChareProxy proxy() {
        return address;
    }

    @Override
    public <T extends @Nullable Object> void send(ChareProxy to, Tag<T> tag, T value) {
        chare.enterToSend();
        services.router().send(chare, address, (ChareRef) node.resolve(to), tag, value, false);
    }

    @Override
    public <T extends @Nullable Object> void transfer(ChareProxy to, Tag<T> tag, T value) {
        chare.enterToSend();
        // On this node as on any other, a buffer must arrive as its remaining bytes, and a slice must be refused.
        boolean mayPassAsItIs = !(value instanceof ByteBuffer || value instanceof Slice);
        services.router().send(chare, address, (ChareRef) node.resolve(to), tag, value, mayPassAsItIs);
    }

    @Override
    public <A> void sendSlice(ChareProxy to, Tag<A> tag, Slice<A> slice) {
        chare.enterToSend();
        services.router().send(chare, address, (ChareRef) node.resolve(to), tag, Arguments.regionOf(slice), false);
    }

    @Override
    public <T extends @Nullable Object> void sendAll(CollectionProxy to, Tag<T> tag, T value) {
        chare.enterToSend();
        CollectionRef target = (CollectionRef) node.resolve(to);
        services.router().sendAll(chare, address, target, target.context(), tag, value);
    }

    @Override
    public <T extends @Nullable Object> Scheduled sendAfter(Duration delay, ChareProxy to, Tag<T> tag, T value) {
        return schedule(delay, false, to, tag, value);
    }

    @Override
    public <T extends @Nullable Object> Scheduled sendEvery(Duration period, ChareProxy to, Tag<T> tag, T value) {
        return schedule(period, true, to, tag, value);
    }

    private Scheduled schedule(Duration delay, boolean isPeriodic, ChareProxy to, Tag<?> tag, @Nullable Object value) {
        chare.enter();
        ChareRef target = (ChareRef) node.resolve(to);
        Router.Prepared send = services.router().prepare(chare, address, target, tag, value);
        return services.timers().start(chare, target, tag, delay, isPeriodic, send);
    }

    @Override
    public <T extends @Nullable Object> T receive(Match<T> match) {
        return this.<T>valueOf(take(address.context(), Patterns.of(match)));
    }

    @Override
    public <T extends @Nullable Object> Message<T> receiveMessage(Match<T> match) {
        return messageOf(take(address.context(), Patterns.of(match)));
    }

    @Override
    public <T extends @Nullable Object> Optional<Message<T>> poll(Match<T> match, Duration wait) {
        Envelope envelope = takeWithin(Patterns.of(match), wait);
        return envelope == null ? Optional.empty() : Optional.of(this.<T>messageOf(envelope));
    }

    @Override
    public boolean probe(Match<?> match) {
        chare.enter();
        boolean isThere = chare.mailbox.peek(address.context(), Patterns.of(match)) != null;
        if (!isThere) {
            node.poller().onWait();
            chare.strand().idle();
        }
        return isThere;
    }

    @Override
    public Select select() {
        return new Selector(this);
    }

    @Override
    public <A> int receiveInto(Match<A> match, A array) {
        return receiveElements(Arguments.writable(array, "receiveInto"), Patterns.of(match));
    }

    @Override
    public <A> int receiveSlice(Match<A> match, Slice<A> into) {
        return receiveElements(Arguments.regionOf(into), Patterns.of(match));
    }

    private int receiveElements(Region into, Patterns<?> patterns) {
        chare.enter();
        long startNanos = now(node.recorder());
        ArrayReceive receive = new ArrayReceive(chare, address.context(), patterns, into);
        Envelope envelope = awaitArray(receive, patterns);
        Shape shape = receive.filledShape();
        if (shape != null) {
            chare.mailbox.countTake();
        } else {
            shape = receive.copyFromMailbox(envelope);
        }
        if (node.recorder() != null) {
            recordReceived(node.recorder(), "receive", startNanos, envelope, shape.bytes());
        }
        return shape.length();
    }

    private Envelope awaitArray(ArrayReceive receive, Patterns<?> patterns) {
        try {
            Envelope envelope = receive.lookSoon();
            if (envelope == null) {
                PendingReceive pending = pending(address.context(), patterns);
                envelope = orThrow(pending.await(pending, Scheduler.NO_DEADLINE, receive), pending);
            }
            receive.end();
            return envelope;
        } catch (RuntimeException | Error cutShort) {
            receive.end();
            // A message that filled the array at the last moment is in no mailbox, and would be lost.
            Envelope filler = receive.filler();
            if (filler == null || chare.isStopped()) {
                throw cutShort;
            }
            return filler;
        }
    }

    public Envelope take(long context, Patterns<?> patterns) {
        chare.enter();
        long startNanos = now(node.recorder());
        chare.beforeReceive();
        Envelope envelope = PendingReceive.takeSoon(chare, chare.mailbox, context, patterns);
        try {
            if (envelope == null) {
                PendingReceive pending = pending(context, patterns);
                envelope = orThrow(pending.await(pending, Scheduler.NO_DEADLINE, null), pending);
            }
        } finally {
            record("receive", patterns, startNanos, envelope);
        }
        chare.checkStopped();
        return envelope;
    }

    static long now(@Nullable Recorder recorder) {
        return recorder == null ? 0 : recorder.now();
    }

    private void record(String operation, Patterns<?> patterns, long startNanos, @Nullable Envelope envelope) {
        Recorder recorder = node.recorder();
        if (recorder != null && envelope == null) {
            recorder.waited(chare.ref, operation, patterns.soleName(), startNanos);
        } else if (recorder != null && envelope != null) {
            recordReceived(recorder, operation, startNanos, envelope, Codec.sizeOf(envelope.payload()));
        }
    }

    private void recordReceived(Recorder recorder, String operation, long startNanos, Envelope envelope, long bytes) {
        recorder.received(
                (ChareRef) envelope.source(),
                chare.ref.inContext(envelope.context()),
                envelope.tag(),
                bytes,
                operation,
                startNanos);
    }

    private PendingReceive pending(long context, Patterns<?> patterns) {
        List<ChareRef> senders = new ArrayList<>();
        for (ChareProxy sender : patterns.senders()) {
            senders.add((ChareRef) node.resolve(sender));
        }
        return new PendingReceive(chare, services.deathWatch(), chare.mailbox, context, patterns, senders);
    }

    private Envelope orThrow(@Nullable Envelope envelope, PendingReceive pending) {
        if (envelope == null) {
            throw pending.failure(chare);
        }
        return envelope;
    }

    @Nullable
    Envelope takeWithin(Patterns<?> patterns, Duration wait) {
        requireNonNull(wait, "wait");
        chare.enter();
        long startNanos = now(node.recorder());
        Envelope envelope = chare.mailbox.take(address.context(), patterns);
        try {
            if (envelope == null) {
                PendingReceive pending = new PendingReceive(
                        chare, services.deathWatch(), chare.mailbox, address.context(), patterns, List.of());
                envelope = pending.await(pending, node.deadlineAfter(wait), null);
            }
        } finally {
            record("poll", patterns, startNanos, envelope);
        }
        chare.checkStopped();
        return envelope;
    }

    @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"
    }) // The tag's type is the program's word.
    private <T extends @Nullable Object> T valueOf(Envelope envelope) {
        Object packed = envelope.open();
        if (packed instanceof Oversized dropped) {
            throw dropped.toException();
        }
        try {
            return (T)
                    (packed instanceof EndNotification notification
                            ? notification.open(node)
                            : node.codec().unpack(packed));
        } catch (OutOfMemoryError e) {
            if (Codec.bytesOf(packed) <= Oversized.SHORT_BYTES) {
                throw e;
            }
            throw new Oversized(((ChareRef) envelope.source()).node(), node.index(), Codec.bytesOf(packed))
                    .toException();
        }
    }

    @SuppressWarnings("unchecked")
    public <T extends @Nullable Object> Message<T> messageOf(Envelope envelope) {
        return new Message<>(envelope.source(), (Tag<T>) envelope.tag(), this.<T>valueOf(envelope));
    }
}
