package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import io.tempo.Select;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One chare: its identity, its mailbox and its life. Its thread is only the means by which it runs. */
final class LocalChare extends Waiter implements Runnable {
    private static final byte STREAM_FROM_RECEIVES = 64;

    final ChareRef ref;
    final ChareSet set;
    final Mailbox mailbox;
    final Signal<Outcome> ending = new Signal<>();
    /** Null unless a thread of the host program drives the chare. */
    final @Nullable ExternalDriver driver;

    private final Strand strand;

    private volatile boolean isAboutToStop;
    private volatile boolean isStopped;
    private volatile boolean hasEnded;

    // Only the chare's own thread writes the rest.
    private @Nullable Body<Chare> body;
    private @Nullable Chare self;
    private boolean knowsOfFailure;
    private boolean isInCollective;
    private byte receivesInARow;
    long messagesSent;
    long bytesSent;
    int splits;
    private int bytesUntilLook;

    /** The non-blocking collectives that may still be under way, oldest first. */
    private @Nullable Queue<Rendezvous> underWay;

    /** The end of the current supervised run, or of the current step once somebody waits for that. */
    private @Nullable Signal<Outcome> scope;

    LocalChare(ChareSet set, ChareRef ref) {
        super(set.node);
        this.set = set;
        this.ref = ref;
        this.mailbox = new Mailbox(node.pressure.unread);
        this.driver = ref.id().kind().isHosted() ? new ExternalDriver() : null;
        Strand own = isHosted()
                ? node.scheduler.borrowedStrand()
                : node.scheduler.newStrand(threadName(ref, node.index), this);
        this.strand = ref.id().isStepped() ? new Stopwatch(own, node.scheduler) : own;
    }

    private static String threadName(ChareRef ref, int node) {
        return ref + "@node" + node;
    }

    String threadName() {
        return threadName(ref, node.index);
    }

    private boolean isHosted() {
        return driver != null;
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

    @Override
    public void run() {
        boolean threw = false;
        try {
            begin();
            checkStopped();
            requireNonNull(body).run(requireNonNull(self));
            node.scheduler.beginCall();
            awaitUnderWay();
            if (!isStopped() && set.failure() == null) {
                node.unreadMail.note(this);
            }
        } catch (Throwable thrown) {
            // What a stopped chare throws is only the way that it unwinds.
            threw = !isStopped && !isAboutToStop();
            if (threw) {
                // Only the first failure of a collection is reported, so the others need no trace.
                if (set.failure() == null) {
                    StackTraces.fillIfEmpty(thrown);
                }
                set.failHere(ref, thrown);
            }
        } finally {
            body = null;
            self = null;
            closeScope();
            end(threw);
            mailbox.discardBacklog(true);
        }
    }

    private void begin() {
        Thread.currentThread().setContextClassLoader(node.classLoader);
        if (node.recorder != null) {
            node.recorder.began(ref);
        }
    }

    /** A wait inside a collective is recorded as part of that call. */
    @Override
    <T> @Nullable T await(Signal<T> signal, Wait wait, long deadlineNanos, String operation) {
        Recorder recorder = node.recorder;
        if (recorder == null || isInCollective) {
            return super.await(signal, wait, deadlineNanos, operation);
        }
        long startNanos = recorder.now();
        try {
            return super.await(signal, wait, deadlineNanos, operation);
        } finally {
            if (wait instanceof Rendezvous rendezvous) {
                rendezvous.record(recorder, ref, operation, 0, startNanos);
            } else {
                recorder.waited(ref, operation, null, startNanos);
            }
        }
    }

    void began(Rendezvous rendezvous) {
        if (underWay == null) {
            underWay = new ArrayDeque<>(2);
        }
        while (!underWay.isEmpty() && underWay.element().isOver()) {
            underWay.remove();
        }
        underWay.add(rendezvous);
    }

    /** Other nodes take a member's end to mean that its node has sent all that it will for the member's calls. */
    private void awaitUnderWay() {
        while (underWay != null && !underWay.isEmpty()) {
            Rendezvous oldest = underWay.remove();
            ignoringInterrupts(() -> oldest.awaitEnd(this));
        }
    }

    /** Runs a wait of Tempo's own, again if an interrupt cuts it short. A stop has a mark besides, and still ends it. */
    void ignoringInterrupts(Runnable wait) {
        while (true) {
            clearInterrupt();
            try {
                wait.run();
                return;
            } catch (CancellationException interrupted) {
                if (isHosted()) {
                    throw interrupted;
                }
            }
        }
    }

    /** Drops an interrupt that the program's code has left behind. A host thread keeps its flag. */
    void clearInterrupt() {
        if (!isHosted() && Thread.currentThread().isInterrupted()) {
            Thread.interrupted();
        }
    }

    /** An interrupt that was meant for a step can come late, when none of the program's code is on the stack. */
    @Override
    void onInterrupt(Wait wait) {
        if (ref.id().isStepped() && StatusReport.placeIn(strand.stack()).isEmpty()) {
            clearInterrupt();
        } else {
            super.onInterrupt(wait);
        }
    }

    /** Returns what ends this chare's timers and watches: its own end, or that of its step or supervised run. */
    Signal<Outcome> scope() {
        if (scope == null && ref.id().isStepped()) {
            scope = new Signal<>();
        }
        return scope != null ? scope : ending;
    }

    /** Runs code whose timers and watches end at once if it throws. If it returns, they last as the caller's own do. */
    void runInOwnScope(Select.Action code) throws Exception {
        Signal<Outcome> outer = scope();
        Signal<Outcome> inner = new Signal<>();
        Signal<Outcome>.Subscription nesting = outer.subscribe(inner::fire);
        Signal<Outcome> previous = scope;
        scope = inner;
        try {
            code.run();
        } catch (Exception thrown) {
            nesting.cancel();
            inner.fire(Outcome.CLEAN);
            throw thrown;
        } finally {
            scope = previous;
        }
    }

    /** Leaves nothing of a step behind that a checkpoint could not hold. */
    void endStep() {
        clearInterrupt();
        awaitUnderWay();
        closeScope();
    }

    private void closeScope() {
        if (scope != null) {
            scope.fire(Outcome.CLEAN);
            scope = null;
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
        node.meter.keep(this);
        if (node.recorder != null) {
            node.recorder.ended(ref);
        }
        mailbox.close();
        ending.fire(Outcome.of(set.failure(), threw));
        set.memberEnded(this, threw);
    }

    /** Any thread may call it. A hosted chare has no body to unwind, so it ends at once. */
    void stop() {
        isStopped = true;
        strand.interrupt();
        if (isHosted()) {
            end(false);
            mailbox.discardBacklog(false);
        }
    }

    boolean isAt(ChareRef address) {
        return ref.index() == address.index() && ref.id().equals(address.id());
    }

    /** It changes only under this object's lock. */
    boolean hasEnded() {
        return hasEnded;
    }

    boolean isStopped() {
        return isStopped || set.isStopped() || node.shutdown.hasStoppedChares();
    }

    /** Tells whether a stop is on its way that may have reached the chare's peers first. */
    private boolean isAboutToStop() {
        return isAboutToStop || set.isAboutToStop() || node.shutdown.hasBegun();
    }

    /** Begins a Tempo call. */
    void enter() {
        enterToSend();
        checkPeers();
    }

    /** Begins a send, which a member may still make once it knows that its collection has failed. */
    void enterToSend() {
        node.scheduler.beginCall();
        if (driver != null) {
            driver.thread = Thread.currentThread();
        }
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

    /**
     * Has a chare that only consumes take its messages in batches. Taking each as it comes would pull the mailbox's
     * cache line away from the sender every time.
     */
    void beforeReceive() {
        if (receivesInARow < STREAM_FROM_RECEIVES) {
            receivesInARow++;
        } else if (!mailbox.hasBacklog()) {
            strand.linger();
        }
    }

    void countSent(int messages, int bytesEach) {
        receivesInARow = 0;
        messagesSent += messages;
        bytesSent += (long) messages * bytesEach;
    }

    void setInCollective(boolean isInside) {
        receivesInARow = 0;
        isInCollective = isInside;
    }

    @Override
    void checkStopped() {
        if (driver != null) {
            driver.checkNoDeadlock();
        }
        if (isStopped()) {
            mailbox.discardBacklog(false);
            throw stoppedError();
        }
    }

    /** Counts bytes that this chare sends on its node, and tells whether {@link FlowControl} should look. */
    boolean isDueForLook(int bytes) {
        bytesUntilLook = (int) Math.max(0, (long) bytesUntilLook - bytes);
        return bytesUntilLook == 0;
    }

    /** Tells whether a look is due, and starts the count again if so. */
    boolean takeLook() {
        if (bytesUntilLook > 0) {
            return false;
        }
        bytesUntilLook = FlowControl.BYTES_PER_LOOK;
        return true;
    }

    /** Tells whether the chare cannot take its messages for now, and may depend on its senders to go on. */
    boolean isWaitingForOthers() {
        Wait wait = strand.waiting();
        return hasEnded || (wait != null && !(wait instanceof Sleep)) || (driver != null && driver.standIn() != null);
    }

    /** A wait that depends on nobody. */
    record Sleep(Duration duration) implements Wait {
        @Override
        public String describe() {
            return "in a sleep of " + duration;
        }

        @Override
        public String operation() {
            return Recorder.SLEEP;
        }
    }

    private ChareStoppedError stoppedError() {
        return new ChareStoppedError(ref + " was stopped" + (node.shutdown.hasBegun() ? ": the job is closed." : "."));
    }

    @Override
    void checkPeers() {
        node.failures.checkNoNodeLost(isHosted());
        Failure failure = set.failure();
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
        PeerFailedException ended = node.failures.peerEnded(ref + " waits " + wait.describe(), peer, outcome);
        StackTraces.fillIfFew(ended, this);
        return ended;
    }
}
