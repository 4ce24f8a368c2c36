package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One chare: its identity, its mailbox and its life. Its thread is only the means by which it runs. */
final class Cell extends Waiter {
    final ChareRef ref;
    final Branch branch;
    final Mailbox mailbox = new Mailbox();
    final Signal<Outcome> ending = new Signal<>();
    private final Strand strand;

    private volatile boolean isAboutToStop;
    private volatile boolean isStopped;
    private volatile boolean hasEnded;

    // Only the chare's own thread writes the rest.
    private @Nullable Body<Chare> body;
    private @Nullable Chare self;
    private boolean knowsOfFailure;
    private boolean isInCollective;
    private int splits;

    /** The non-blocking collectives that may still be under way, oldest first. */
    private @Nullable Queue<Meeting> underWay;

    Cell(Branch branch, ChareRef ref) {
        super(branch.node);
        this.branch = branch;
        this.ref = ref;
        this.strand =
                isHosted() ? node.scheduler.borrowedStrand() : node.scheduler.newStrand(ref.toString(), this::run);
    }

    private boolean isHosted() {
        return ref.id().kind().isHosted();
    }

    @Override
    Strand strand() {
        return strand;
    }

    void start(Body<Chare> startBody, Chare view) {
        body = startBody;
        self = view;
        strand.start();
    }

    private void run() {
        boolean threw = false;
        try {
            Thread.currentThread().setContextClassLoader(node.classLoader);
            requireNonNull(body).run(requireNonNull(self));
            awaitUnderWay();
        } catch (Throwable thrown) {
            // What a stopped chare throws is only the way that it unwinds.
            threw = !isStopped && !isAboutToStop();
            if (threw) {
                branch.failHere(ref, thrown);
            }
        } finally {
            body = null;
            self = null;
            end(threw);
            mailbox.discardBacklog();
        }
    }

    void began(Meeting meeting) {
        if (underWay == null) {
            underWay = new ArrayDeque<>(2);
        }
        while (!underWay.isEmpty() && underWay.element().isOver()) {
            underWay.remove();
        }
        underWay.add(meeting);
    }

    /** Other nodes take a member's end to mean that its node has sent all that it will for the member's calls. */
    private void awaitUnderWay() {
        while (underWay != null && !underWay.isEmpty()) {
            underWay.remove().awaitEnd(this);
        }
    }

    /** Returns a context that no address of this chare's creation has ever had. */
    long freshContext() {
        return (long) ++splits << Integer.SIZE | ref.index();
    }

    void prepareToStop() {
        isAboutToStop = true;
    }

    private void end(boolean threw) {
        synchronized (this) {
            if (hasEnded) {
                return;
            }
            hasEnded = true;
        }
        mailbox.close();
        ending.fire(Outcome.of(branch.failure(), threw));
        branch.memberEnded(this, threw);
    }

    /** Any thread may call it. A hosted chare has no body to unwind, so it ends at once. */
    void stop() {
        isStopped = true;
        strand.interrupt();
        if (isHosted()) {
            end(false);
        }
    }

    boolean isStopped() {
        return isStopped || branch.isStopped() || node.shutdown.hasStoppedChares();
    }

    /** Tells whether a stop is on its way that may have reached the chare's peers first. */
    private boolean isAboutToStop() {
        return isAboutToStop || branch.isAboutToStop() || node.shutdown.hasBegun();
    }

    /** Begins a Tempo call. */
    void enter() {
        enterToSend();
        checkPeers();
    }

    /** Begins a send, which a member may still make once it knows that its collection has failed. */
    void enterToSend() {
        checkStopped();
        if (hasEnded) {
            throw new IllegalStateException(ref + " has ended. Use a chare's self only inside its body.");
        }
        if (isInCollective) {
            throw new IllegalStateException(ref + " is inside a collective. An operator must not call Tempo.");
        }
        if (!knowsOfFailure) {
            checkPeers();
        }
    }

    void setInCollective(boolean isInside) {
        isInCollective = isInside;
    }

    @Override
    void checkStopped() {
        if (isStopped()) {
            throw stoppedError();
        }
    }

    private ChareStoppedError stoppedError() {
        return new ChareStoppedError(ref + " was stopped" + (node.shutdown.hasBegun() ? ": the job is closed." : "."));
    }

    @Override
    void checkPeers() {
        node.failures.checkNoNodeLost(isHosted());
        Failure failure = branch.failure();
        if (failure != null) {
            knowsOfFailure = true;
            throw failure.toPeerException(node);
        }
    }

    /** Returns what to throw when {@code peer} has ended, so that what this chare waits for cannot come. */
    PeerFailedException peerEnded(ChareRef peer, Outcome outcome, Wait wait) {
        checkPeers();
        if (isAboutToStop() || isStopped) {
            throw stoppedError();
        }
        return node.failures.peerEnded(ref + " waits " + wait.describe(), peer, outcome);
    }
}
