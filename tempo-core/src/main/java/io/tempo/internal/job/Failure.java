package io.tempo.internal.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.ChareFailedException;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import org.jspecify.annotations.Nullable;

/** Describes an exception that failed a chare or a collection. It can be sent to another node. */
public final class Failure {
    public final ChareRef culprit;
    public final String summary;
    /** The stepped array whose rollback undoes this failure, if there is one. */
    final @Nullable Id owner;

    private final long atNanos;
    private final boolean isSecondary;

    /**
     * The cause is decoded only when a chare asks for it, since decoding runs the user's code. Empty in a job of one
     * node.
     */
    private final byte[] encodedCause;

    private transient volatile @Nullable Throwable cause;

    private Failure(NodeContext node, ChareRef culprit, @Nullable Id owner, String summary, Throwable cause) {
        this.owner = owner;
        this.culprit = culprit;
        this.summary = summary;
        this.atNanos = node.scheduler().nowNanos();
        this.isSecondary = cause instanceof PeerFailedException;
        this.encodedCause = node.isAlone() ? new byte[0] : node.controlCodec().encodeFailure(cause);
        this.cause = cause;
    }

    /** Makes a failure with no cause. {@link #cause} then gives an {@link OutOfMemoryError}. */
    private Failure(ChareRef culprit, String summary, long atNanos) {
        this.owner = null;
        this.culprit = culprit;
        this.summary = summary;
        this.atNanos = atNanos;
        this.isSecondary = false;
        this.encodedCause = new byte[0];
    }

    public static Failure of(NodeContext node, ChareRef culprit, @Nullable Id owner, Throwable thrown) {
        Throwable original = thrown instanceof PeerFailedException ? thrown.getCause() : null;
        String where = node.isAlone() && !(thrown instanceof OutOfMemoryError) ? "" : " on node " + node.index();
        String summary = culprit.describe() + " failed" + where + ": " + describe(thrown);
        return new Failure(node, culprit, owner, summary, requireNonNullElse(original, thrown));
    }

    /** Returns a failure that the runtime has found, for a chare that threw nothing itself. */
    public static Failure ofRuntime(NodeContext node, ChareRef culprit, TempoException problem) {
        return new Failure(node, culprit, null, requireNonNull(problem.getMessage()), problem);
    }

    public static Failure ofLostNode(NodeContext node, int lost, String reason) {
        String summary = "node " + lost + " is lost: " + reason;
        return new Failure(node, nodeAsCulprit(node, lost), null, summary, new TempoException(summary));
    }

    public static Failure ofLeftNode(NodeContext node, int left, boolean isStillLeaving) {
        String summary = "node " + left + (isStillLeaving ? " is leaving" : " has left") + " the job";
        return new Failure(node, nodeAsCulprit(node, left), null, summary, new TempoException(summary));
    }

    static Failure ofFullHeap(NodeContext node, String summary) {
        return new Failure(
                nodeAsCulprit(node, node.index()), summary, node.scheduler().nowNanos());
    }

    private static ChareRef nodeAsCulprit(NodeContext node, int index) {
        return new ChareRef(
                new Id(node.job(), index, Long.MIN_VALUE, Id.Kind.NODE, ""), 0, ChareRef.OWN_CONTEXT, index);
    }

    private static String describe(Throwable thrown) {
        try {
            return thrown.toString();
        } catch (RuntimeException | StackOverflowError brokenGetMessage) {
            return thrown.getClass().getName();
        }
    }

    /**
     * Picks which of two failures to report. An original failure wins over a {@link #isSecondary secondary} one.
     * Otherwise the earlier one wins.
     */
    public static Failure first(@Nullable Failure known, Failure found) {
        if (known == null) {
            return found;
        }
        if (known.isSecondary != found.isSecondary) {
            return known.isSecondary ? found : known;
        }
        return found.atNanos < known.atNanos ? found : known;
    }

    /** Tells whether the culprit failed only because it waited for a chare that had ended. */
    public boolean isSecondary() {
        return isSecondary;
    }

    public Throwable cause(NodeContext node) {
        Throwable decoded = cause;
        if (decoded == null) {
            decoded = encodedCause.length == 0
                    ? new OutOfMemoryError(summary)
                    : node.controlCodec().decodeFailure(encodedCause);
            cause = decoded;
        }
        return decoded;
    }

    public PeerFailedException toPeerException(NodeContext node) {
        return new PeerFailedException(summary, culprit, cause(node));
    }

    public ChareFailedException toException(NodeContext node) {
        return new ChareFailedException(summary, culprit, cause(node));
    }
}
