package io.tempo.internal.future;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.job.Failure;
import io.tempo.internal.sync.Signal;
import org.jspecify.annotations.Nullable;

/** What a node keeps of a Pending that it has sent. The Pending refers to it, and so keeps it alive. */
final class ExportedResult implements PendingResult.Export {
    final long number;
    final Signal<Completion> completion = new Signal<>();

    /** The encoded handles less the decoded ones. {@link ExportTable}'s lock guards it. */
    int unreadCopies;

    /** When the table last began to hold it. {@link ExportTable}'s lock guards it. */
    long keptSinceNanos;

    private final NodeContext node;

    /** Null once the work has ended, so that the decoded result is not kept beside the encoded one. */
    private volatile @Nullable PendingResult<?, ?> original;

    ExportedResult(NodeContext node, long number, @Nullable PendingResult<?, ?> original) {
        this.node = node;
        this.number = number;
        this.original = original;
    }

    Signal<Boolean> cancel() {
        PendingResult<?, ?> open = original;
        return open == null ? Signal.fired(false) : open.beginCancel();
    }

    /** Takes the completion from the original, whose work has ended. It runs the program's serializers. */
    void collect() {
        PendingResult<?, ?> ended = original;
        if (ended == null) {
            return;
        }
        Failure failure = ended.failure();
        if (failure != null) {
            complete(new Completion.Failed(failure));
            return;
        }
        try {
            onResult(ended.result());
        } catch (Throwable thrown) {
            fail(thrown);
        }
    }

    @Override
    public void onResult(@Nullable Object result) {
        if (completion.hasFired()) {
            return;
        }
        Completion value;
        try {
            value = new Completion.Value(node.codec().encode(result));
        } catch (RuntimeException | OutOfMemoryError cannotBeCopied) {
            fail(cannotBeCopied);
            return;
        }
        complete(value);
    }

    private void fail(Throwable thrown) {
        complete(new Completion.Thrown(node.controlCodec().encodeFailure(thrown)));
    }

    void complete(Completion how) {
        completion.fire(how);
        original = null;
    }
}
