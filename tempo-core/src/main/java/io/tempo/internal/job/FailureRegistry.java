package io.tempo.internal.job;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareFailedException;
import io.tempo.DeadlockException;
import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Makes sure that no failure goes unnoticed. Node 0 keeps each failure until the program has been told of it. */
public final class FailureRegistry {
    private static final int MAX_SUPPRESSED = 8;

    private final NodeContext node;
    private final Rpc rpc;
    private final JobState job;
    private final AtomicInteger warnings = new AtomicInteger();

    // Guarded by this.
    private final Set<Id> told = new HashSet<>();
    private final Map<Id, Failure> untold = new LinkedHashMap<>();

    private record Failed(Failure failure) implements ControlMessage {}

    private record Told(Id id) implements ControlMessage {}

    public FailureRegistry(NodeContext node, Rpc rpc, JobState job) {
        this.node = node;
        this.rpc = rpc;
        this.job = job;
        rpc.on(Failed.class, failed -> keep(failed.failure));
        rpc.on(Told.class, message -> forget(message.id));
    }

    /**
     * Sends a failure to node 0. It does nothing once the whole job has failed, since that failure is the one to
     * report.
     */
    public void report(Failure failure) {
        if (!job.hasFailed()) {
            rpc.tellCoordinator(new Failed(failure));
        }
    }

    /** Makes this the failure of the whole job. Returns false if the job has failed already. */
    synchronized boolean failJob(Failure failure) {
        if (job.hasFailed()) {
            return false;
        }
        keep(failure);
        job.markFailed(failure);
        return true;
    }

    private synchronized void keep(Failure failure) {
        Id id = failure.culprit.id();
        if (!told.contains(id)) {
            if (!untold.containsKey(id) && id.kind() != Id.Kind.NODE) {
                node.scheduler().after(node.stopTimeoutNanos(), () -> warnIfUntold(id));
            }
            untold.merge(id, failure, Failure::first);
        }
    }

    /**
     * Logs a failure that the program has still not been told of. Closing the job would throw it, but a job may run for
     * ever.
     */
    private void warnIfUntold(Id id) {
        Failure failure;
        synchronized (this) {
            failure = untold.get(id);
        }
        if (failure != null && !job.isClosing() && warnings.incrementAndGet() <= MAX_SUPPRESSED) {
            try {
                node.log().logWarning("Nobody has been told yet that " + failure.summary);
            } catch (OutOfMemoryError e) {
                // A lost warning is no reason to fail the job.
            }
        }
    }

    public synchronized @Nullable Failure firstUntold() {
        return untold.values().stream().findFirst().orElse(null);
    }

    /** Notes that the program has been told of a failure, so that it is not thrown again at the end. */
    public void markTold(Failure failure) {
        // Every chare that is told sends this itself, so that node 0 gets it before the news of that chare's end.
        rpc.tellCoordinator(new Told(failure.culprit.id()));
    }

    private synchronized void forget(Id id) {
        told.add(id);
        untold.remove(id);
    }

    /**
     * Forgets the failures of a stepped array's members and the chares they started, since their work will run again.
     */
    public synchronized void forgetOwnedBy(Id owner) {
        told.remove(owner);
        untold.values().removeIf(failure -> owner.equals(failure.owner));
    }

    /** Forgets all failures, since the whole job goes back to a checkpoint. Keyed arrays get the same ids again. */
    public synchronized void forgetAll() {
        told.removeIf(id -> id.kind().isKeyed());
        untold.clear();
    }

    /** Throws, for a {@code join} or an {@code await}, if the outcome is a failure. */
    public void throwIfFailed(Outcome outcome) {
        throwIfJobFailed(true);
        Failure failure = outcome.failure();
        if (failure != null) {
            markTold(failure);
            throw exceptionFor(failure);
        }
    }

    /**
     * Makes the exception for a failure. It retries while other chares fill the heap, since an {@link OutOfMemoryError}
     * from here would hide the failure.
     */
    private ChareFailedException exceptionFor(Failure failure) {
        for (int attempt = 1; ; attempt++) {
            try {
                return failure.toException(node);
            } catch (OutOfMemoryError e) {
                if (!node.headroom().awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    /** Returns the exception to throw when an awaited chare has ended. Its message begins with {@code waiting}. */
    public PeerFailedException peerEnded(String waiting, ChareRef peer, Outcome outcome) {
        Failure failure = outcome.failure();
        if (failure == null) {
            return new PeerFailedException(waiting + ", but " + peer.describe() + " has ended.", peer, null);
        }
        markTold(failure);
        return new PeerFailedException(waiting + ", but " + failure.summary, peer, failure.cause(node));
    }

    /** On node 0, throws the first failure that nobody has been told of, with a few of the others suppressed. */
    public void throwUntold() {
        throwUntold(null);
    }

    /** As {@link #throwUntold()}, and adds as suppressed the deadlock that the failure may have caused. */
    public void throwUntold(@Nullable DeadlockException consequence) {
        List<Failure> all;
        synchronized (this) {
            all = List.copyOf(untold.values());
            told.addAll(untold.keySet());
            untold.clear();
        }
        if (!all.isEmpty()) {
            ChareFailedException first = all.getFirst().toException(node);
            all.stream().skip(1).limit(MAX_SUPPRESSED).forEach(other -> first.addSuppressed(other.toException(node)));
            if (consequence != null) {
                first.addSuppressed(new DeadlockException(requireNonNull(consequence.getMessage())));
            }
            throw first;
        }
    }

    /**
     * Throws if the whole job has failed.
     *
     * @param tellsHost whether the host program will see the exception, so that {@code close} need not throw it again
     */
    public void throwIfJobFailed(boolean tellsHost) {
        Failure failure = job.failure();
        if (failure != null) {
            if (tellsHost) {
                forget(failure.culprit.id());
            }
            throw failure.toPeerException(node);
        }
    }
}
