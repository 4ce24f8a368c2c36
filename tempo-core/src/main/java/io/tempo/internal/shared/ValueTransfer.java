package io.tempo.internal.shared;

import io.tempo.TempoException;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.shared.handle.SharedCopy;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Carries a shared value from one node to another. The sender encodes it while the receiver decodes it, with a bounded number
 * of pieces between them. So neither node ever holds the value a second time as bytes.
 */
final class ValueTransfer {
    /** About 2 MiB. */
    private static final int WINDOW_PIECES = 16;

    private static final Wait FOR_PEER = () -> "for the other end of a shared value's transfer";

    private final Rpc rpc;
    private final LocalCopies copies;
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Long, Incoming> incoming = new ConcurrentHashMap<>();

    /** Asks for a value. The answer follows its last piece. */
    private record Pull(SharedRef value, int asker, long ticket) implements Request<Sent> {
        @Override
        public Sent answerOfLostNode() {
            return Sent.ABSENT;
        }
    }

    private record Sent(boolean isAbsent, @Nullable String problem) {
        static final Sent ABSENT = new Sent(true, null);
    }

    /** The answer comes when the piece is taken. It is false if the receiver wants no more. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Piece(long ticket, byte[] bytes) implements Request<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return false;
        }
    }

    private record Unread(Piece piece, Signal<Boolean> answer) {}

    private record Incoming(BackgroundTask reader, Queue<Unread> pieces) {
        /** Blocks for the next piece, and returns null after the last. */
        byte @Nullable [] next(Signal<Sent> sent) {
            while (!sent.hasFired() && pieces.isEmpty() && reader.mayPark(FOR_PEER, Scheduler.NO_DEADLINE)) {
                reader.strand().park(FOR_PEER, Scheduler.NO_DEADLINE);
            }
            Unread unread = pieces.poll();
            if (unread == null) {
                return null;
            }
            unread.answer.fire(true);
            return unread.piece.bytes;
        }
    }

    ValueTransfer(Rpc rpc, BackgroundTask.Starter tasks, LocalCopies copies) {
        this.rpc = rpc;
        this.copies = copies;
        rpc.onRequest(Pull.class, pull -> {
            Signal<Sent> sent = new Signal<>();
            tasks.start("sender of " + pull.value, task -> sent.fire(send(pull, task)));
            return sent;
        });
        rpc.onRequest(Piece.class, this::onPiece);
    }

    private Sent send(Pull pull, BackgroundTask task) {
        try {
            LocalCopies.Entry fetching = copies.find(pull.value);
            if (fetching != null && copies.contentsOf(pull.value) == null) {
                task.await(fetching.settled(), () -> "for " + pull.value);
            }
            SharedCopy.Contents contents = copies.contentsOf(pull.value);
            if (contents == null) {
                return Sent.ABSENT;
            }
            Queue<Signal<Boolean>> window = new ArrayDeque<>();
            ValueStreams.write(ValueStreams.codecOf(task.node), contents.value(), piece -> {
                if (window.size() == WINDOW_PIECES && !task.await(window.remove(), FOR_PEER)) {
                    throw new IOException("the receiver has given up");
                }
                window.add(rpc.ask(pull.asker, new Piece(pull.ticket, piece)));
            });
            return new Sent(false, null);
        } catch (IOException | RuntimeException | Error e) {
            return new Sent(false, ErrorText.describeOn(task.node, e));
        }
    }

    private Signal<Boolean> onPiece(Piece piece) {
        Signal<Boolean> answer = new Signal<>();
        // Adding inside the map's lock keeps a piece from arriving unanswered after the reader has left.
        Incoming open = incoming.computeIfPresent(piece.ticket, (ticket, transfer) -> {
            transfer.pieces.add(new Unread(piece, answer));
            return transfer;
        });
        if (open == null) {
            answer.fire(false);
        } else {
            open.reader.strand().wake();
        }
        return answer;
    }

    /** Blocks while it fetches a value. Returns null if the source does not have it, or is lost. */
    SharedCopy.@Nullable Contents fetch(SharedRef value, int source, BackgroundTask task) throws IOException {
        long ticket = tickets.incrementAndGet();
        Incoming transfer = new Incoming(task, new ConcurrentLinkedQueue<>());
        incoming.put(ticket, transfer);
        Signal<Sent> sent = rpc.ask(source, new Pull(value, task.node.index(), ticket));
        sent.subscribe(ignored -> task.strand().wake());
        try {
            return new SharedCopy.Contents(
                    ValueStreams.read(ValueStreams.codecOf(task.node), () -> transfer.next(sent)));
        } catch (TempoException notRebuilt) {
            Sent outcome = sent.value();
            if (outcome != null && outcome.isAbsent) {
                return null;
            }
            throw outcome != null && outcome.problem != null ? new TempoException(outcome.problem) : notRebuilt;
        } finally {
            incoming.remove(ticket);
            transfer.pieces.forEach(unread -> unread.answer.fire(false));
        }
    }
}
