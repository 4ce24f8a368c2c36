package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.LimitExceededException;
import io.tempo.Match;
import io.tempo.Message;
import io.tempo.Scheduled;
import io.tempo.Select;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.codec.PrimitiveArray;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import java.lang.reflect.Array;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The sends and receives of a chare, at one of its addresses. */
abstract class MessagingView implements Chare {
    final Cell cell;
    final Node node;
    final ChareRef address;

    MessagingView(Cell cell, ChareRef address) {
        this.cell = cell;
        this.node = cell.node;
        this.address = address;
    }

    @Override
    public ChareProxy proxy() {
        return address;
    }

    @Override
    public <T extends @Nullable Object> void send(ChareProxy to, Tag<T> tag, T value) {
        cell.enterToSend();
        node.router.send(cell, address, (ChareRef) node.resolve(to), tag, value, false);
    }

    @Override
    public <T extends @Nullable Object> void transfer(ChareProxy to, Tag<T> tag, T value) {
        cell.enterToSend();
        node.router.send(cell, address, (ChareRef) node.resolve(to), tag, value, true);
    }

    @Override
    public <T extends @Nullable Object> void sendAll(CollectionProxy to, Tag<T> tag, T value) {
        cell.enterToSend();
        CollectionRef target = (CollectionRef) node.resolve(to);
        node.router.sendAll(cell, address, target, target.context(), tag, value);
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
        cell.enter();
        ChareRef target = (ChareRef) node.resolve(to);
        Router.Prepared send = node.router.prepare(cell, address, target, tag, value);
        return node.scheduledSends.start(cell, target, tag, delay, isPeriodic, send);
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
        cell.enter();
        boolean isThere = cell.mailbox.peek(address.context(), Patterns.of(match)) != null;
        if (!isThere) {
            cell.strand().idle();
        }
        return isThere;
    }

    @Override
    public Select select() {
        return new Selector(this);
    }

    @Override
    public <A> int receiveInto(Match<A> match, A array) {
        PrimitiveArray kind = PrimitiveArray.require(array, "receiveInto");
        Patterns<A> patterns = Patterns.of(match);
        cell.enter();
        long startNanos = now(node.recorder);
        Envelope envelope = cell.mailbox.peek(address.context(), patterns);
        if (envelope == null && cell.spinUntil(cell.mailbox::hasArrivals)) {
            envelope = cell.mailbox.peek(address.context(), patterns);
        }
        if (envelope == null) {
            Reception reception = reception(address.context(), patterns);
            envelope = orThrow(reception.await(reception, Scheduler.NO_DEADLINE, true), reception);
        }
        if (envelope.payload() instanceof Oversized dropped) {
            cell.mailbox.take(address.context(), patterns);
            throw dropped.toException();
        }
        Codec.ArrayContents contents = node.codec.arrayIn(envelope.payload());
        int room = Array.getLength(array);
        if (contents == null || contents.kind() != kind || contents.length() > room) {
            String problem = "The message " + envelope.tag() + " from " + envelope.source() + " is "
                    + (contents == null
                            ? "no primitive array"
                            : "a " + contents.kind().describe(contents.length()))
                    + ", which does not fit into a " + kind.describe(room) + ". It is still in the mailbox.";
            throw contents != null && contents.kind() == kind
                    ? new LimitExceededException(problem)
                    : new IllegalArgumentException(problem);
        }
        record("receive", patterns, startNanos, envelope);
        requireNonNull(cell.mailbox.take(address.context(), patterns)).open();
        contents.copier().accept(array);
        return contents.length();
    }

    Envelope take(long context, Patterns<?> patterns) {
        cell.enter();
        long startNanos = now(node.recorder);
        cell.beforeReceive();
        Envelope envelope = Reception.takeSoon(cell, cell.mailbox, context, patterns);
        try {
            if (envelope == null) {
                Reception reception = reception(context, patterns);
                envelope = orThrow(reception.await(reception, Scheduler.NO_DEADLINE, false), reception);
            }
        } finally {
            record("receive", patterns, startNanos, envelope);
        }
        cell.checkStopped();
        return envelope;
    }

    static long now(@Nullable Recorder recorder) {
        return recorder == null ? 0 : recorder.now();
    }

    private void record(String operation, Patterns<?> patterns, long startNanos, @Nullable Envelope envelope) {
        Recorder recorder = node.recorder;
        if (recorder != null && envelope == null) {
            recorder.waited(cell.ref, operation, patterns.soleName(), startNanos);
        } else if (recorder != null && envelope != null) {
            recorder.received(
                    (ChareRef) envelope.source(),
                    cell.ref.inContext(envelope.context()),
                    envelope.tag(),
                    Codec.sizeOf(envelope.payload()),
                    operation,
                    startNanos);
        }
    }

    private Reception reception(long context, Patterns<?> patterns) {
        List<ChareRef> senders = new ArrayList<>();
        for (ChareProxy sender : patterns.senders()) {
            senders.add((ChareRef) node.resolve(sender));
        }
        return new Reception(cell, cell.mailbox, context, patterns, senders);
    }

    private Envelope orThrow(@Nullable Envelope envelope, Reception reception) {
        if (envelope == null) {
            throw reception.failure(cell);
        }
        return envelope;
    }

    @Nullable
    Envelope takeWithin(Patterns<?> patterns, Duration wait) {
        requireNonNull(wait, "wait");
        cell.enter();
        long startNanos = now(node.recorder);
        Envelope envelope = cell.mailbox.take(address.context(), patterns);
        try {
            if (envelope == null) {
                Reception reception = new Reception(cell, cell.mailbox, address.context(), patterns, List.of());
                envelope = reception.await(reception, node.deadlineAfter(wait), false);
            }
        } finally {
            record("poll", patterns, startNanos, envelope);
        }
        cell.checkStopped();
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
            return (T) (packed instanceof Ends.News news ? news.open(node) : node.codec.unpack(packed));
        } catch (OutOfMemoryError e) {
            if (Codec.bytesOf(packed) <= Oversized.SHORT_BYTES) {
                throw e;
            }
            throw new Oversized(((ChareRef) envelope.source()).node(), node.index, Codec.bytesOf(packed)).toException();
        }
    }

    @SuppressWarnings("unchecked")
    <T extends @Nullable Object> Message<T> messageOf(Envelope envelope) {
        return new Message<>(envelope.source(), (Tag<T>) envelope.tag(), this.<T>valueOf(envelope));
    }
}
