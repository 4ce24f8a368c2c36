package io.tempo.internal.future;

import static java.util.Objects.requireNonNull;

import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.codec.Handles;
import io.tempo.internal.codec.value.Exportable;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Lets the Pendings of forks and calls travel in values: it gives out their handles, and makes copies from handles. */
public final class SentPendings implements Handles {
    /** A ready result of at most this size travels in the handle, so that no node must keep it. */
    private static final int MOST_BYTES_IN_HANDLE = 1024;

    private static final int BITS_OF_COUNTER = 43;

    private final NodeContext node;
    private final ChareServices services;
    private final LostNodes lostNodes;
    private final Rpc rpc;
    private final ExportTable table;

    /** Each node has numbers of its own, so that node 0 can keep those of a node that has left. */
    private final AtomicLong numbers;

    private static final class Handle {
        final int node;
        final long number;

        /** The result, if it travels with the handle. */
        final Completion.@Nullable Value ready;

        /** Null once the handle has travelled. */
        final transient @Nullable ExportedResult export;

        Handle(int node, ExportedResult export) {
            this.node = node;
            this.number = export.number;
            this.export = export;
            this.ready =
                    export.completion.value() instanceof Completion.Value value && value.bytes() <= MOST_BYTES_IN_HANDLE
                            ? value
                            : null;
        }
    }

    private record Fetch(int node, long number) implements Request<Completion> {
        @Override
        public Completion answerOfLostNode() {
            return new Completion.NodeGone(node);
        }
    }

    private record HandOver(long number, Completion completion, int unreadCopies) implements ControlMessage {}

    private record Cancel(long number) implements Request<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return false;
        }
    }

    public SentPendings(ChareServices services, LostNodes lostNodes) {
        this.node = services.node();
        this.services = services;
        this.lostNodes = lostNodes;
        this.rpc = services.rpc();
        this.table = new ExportTable(node.scheduler());
        this.numbers = new AtomicLong((long) node.index() << BITS_OF_COUNTER);
        rpc.on(HandOver.class, handOver -> {
            ExportedResult result = new ExportedResult(node, handOver.number, null);
            result.complete(handOver.completion);
            table.adopt(result, handOver.unreadCopies);
        });
        rpc.onRequest(Fetch.class, fetch -> {
            ExportedResult result = table.onDecoded(fetch.number);
            if (result != null) {
                return result.completion;
            }
            return Signal.fired(
                    fetch.node == node.index() ? new Completion.Expired(fetch.node) : fetch.answerOfLostNode());
        });
        rpc.onRequest(Cancel.class, cancel -> {
            ExportedResult result = table.find(cancel.number);
            return result == null ? Signal.fired(false) : result.cancel();
        });
    }

    @Override
    public @Nullable Object handleOf(Exportable object) {
        PendingResult<?, ?> pending = (PendingResult<?, ?>) object;
        if (pending.workOn(node) == null) {
            return null;
        }
        ExportedResult result = exportOf(pending);
        if (pending.hasEnded()) {
            collect(pending, result);
        }
        return new Handle(node.index(), result);
    }

    private ExportedResult exportOf(PendingResult<?, ?> pending) {
        return (ExportedResult) pending.export(() -> {
            ExportedResult result = new ExportedResult(node, numbers.incrementAndGet(), pending);
            if (!pending.hasEnded()) {
                completeLater(pending, result);
            }
            return result;
        });
    }

    /** The node does not leave the job meanwhile, since the copies depend on it. */
    private void completeLater(PendingResult<?, ?> pending, ExportedResult result) {
        services.job().countFuture(true);
        // The program's serializers may block, so they cannot run on the thread that ends the work. And a long chain of
        // copies would overflow that thread's stack.
        pending.whenDone(() -> node.scheduler()
                .newStrand("future@node" + node.index(), () -> {
                    try {
                        collect(pending, result);
                    } finally {
                        services.job().countFuture(false);
                    }
                })
                .start());
    }

    /** A copy passes its completion on without decoding it. */
    private void collect(PendingResult<?, ?> ended, ExportedResult result) {
        if (ended.workOn(node) instanceof Copy copy) {
            result.complete(requireNonNull(copy.completion.value()));
        } else {
            result.collect();
        }
    }

    @Override
    public void onEncoded(byte[] encoded, List<Object> handles) {
        List<ExportedResult> toFetch = handles.stream()
                .map(Handle.class::cast)
                .filter(handle -> handle.ready == null)
                .map(handle -> requireNonNull(handle.export))
                .toList();
        if (!toFetch.isEmpty()) {
            table.onEncoded(encoded, toFetch);
        }
    }

    @Override
    public Exportable objectOf(Object value) {
        Handle handle = (Handle) value;
        Copy copy = new Copy(handle);
        if (handle.ready != null) {
            copy.completion.fire(handle.ready);
        } else {
            Fetch fetch = new Fetch(handle.node, handle.number);
            rpc.ask(handle.node, fetch).subscribe(how -> {
                if (how.equals(fetch.answerOfLostNode())) {
                    rpc.askCoordinator(fetch).subscribe(copy.completion::fire);
                } else {
                    copy.completion.fire(how);
                }
            });
        }
        return new PendingResult<Completion, @Nullable Object>(
                services, null, copy.completion, copy, this::resultOf, copy);
    }

    /** Gives node 0 the results that this node keeps. Call it before this node leaves the job, and then drain the links. */
    public void handOver() {
        table.unreadCopiesOfCompleted()
                .forEach((result, unreadCopies) -> rpc.tellCoordinator(
                        new HandOver(result.number, requireNonNull(result.completion.value()), unreadCopies)));
    }

    /** The work behind a decoded Pending, and the wait for it. */
    private final class Copy implements PendingResult.Work<Completion>, Wait {
        final Signal<Completion> completion = new Signal<>();
        private final int sender;
        private final long number;

        Copy(Handle handle) {
            this.sender = handle.node;
            this.number = handle.number;
        }

        @Override
        public Signal<Boolean> cancel() {
            return rpc.ask(sender, new Cancel(number)).map(isCancelled -> {
                // The answer to the fetch may come later, and this copy must be done when cancel returns.
                if (isCancelled) {
                    completion.fire(new Completion.Cancelled());
                }
                return isCancelled;
            });
        }

        @Override
        public String operation() {
            return "await";
        }

        @Override
        public String describe() {
            return "for the result of a Pending that node " + sender + " has sent";
        }
    }

    private @Nullable Object resultOf(Completion completion) {
        services.failures().throwIfJobFailed(true);
        return switch (completion) {
            case Completion.Value value -> node.codec().decode(value.encoded());
            case Completion.Thrown thrown ->
                throw SentPendings.<RuntimeException>rethrow(node.controlCodec().decodeFailure(thrown.encoded()));
            case Completion.Failed failed -> {
                services.failures().markTold(failed.failure());
                throw failed.failure().toException(node);
            }
            case Completion.Cancelled cancelled -> throw PendingResult.cancelled();
            case Completion.NodeGone gone -> throw exceptionFor(gone.node());
            case Completion.Expired expired ->
                throw new TempoException(
                        "Node " + expired.node() + " no longer keeps the result of this Pending, because the"
                                + " value that held it stayed unread for too long. Keep the original Pending until its copies are read.");
        };
    }

    private PeerFailedException exceptionFor(int gone) {
        String reason = lostNodes.reasons().get(gone);
        Failure loss = reason == null ? Failure.ofLeftNode(node, gone, false) : Failure.ofLostNode(node, gone, reason);
        return new PeerFailedException(
                "The result of this Pending was to come from node " + gone + ", but " + loss.summary,
                loss.culprit,
                loss.cause(node));
    }

    /** A checked exception is one that an entry method declares. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> RuntimeException rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
