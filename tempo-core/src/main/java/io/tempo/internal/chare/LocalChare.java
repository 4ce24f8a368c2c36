package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import io.tempo.Select;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.scheduler.ComputeTimer;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Sleep;
import io.tempo.internal.sync.Stopwatch;
import io.tempo.internal.sync.Waiter;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One chare on this node: its address, its mailbox, and the state of its run. */
public final class LocalChare extends Waiter implements Runnable {
    /** Flow control checks a receiver's mailbox once for this many bytes from a sender, or from a link. */
    public static final int BYTES_PER_MAILBOX_CHECK = 16 << 10;

    /** A chare that has received this many messages with no send between them counts as the consumer of a stream. */
    private static final byte STREAM_FROM_RECEIVES = 64;

    private static final byte PADS_FROM_WAITS = 64;

    public final ChareRef ref;
    public final ChareSet set;
    public final Mailbox mailbox;
    public final Signal<Outcome> ending = new Signal<>();
    /** Null unless a thread of the host program drives the chare. */
    public final @Nullable ExternalDriver driver;

    /** It changes only for a {@link ResumableChare}. */
    private Strand strand;

    private volatile boolean isAboutToStop;
    private volatile boolean isStopped;
    private volatile boolean hasEnded;

    /** The futures that its entry methods have returned, and that are not complete. It changes under this object's lock. */
    private volatile int openFutures;

    // Only the chare's own thread writes the fields below.
    private @Nullable Body<Chare> body;
    private @Nullable Chare self;
    private boolean knowsOfFailure;
    private boolean isInCollective;
    private boolean isInRecordedWait;
    private byte receivesInARow;
    private byte concurrentWaits;
    private long messagesSent;
    private long bytesSent;
    private int splits;
    private int bytesUntilMailboxCheck;
    private @Nullable IntConsumer sendObserver;

    /** The non-blocking collectives that may still be under way, oldest first. */
    private @Nullable Queue<CollectiveCall> openCalls;

    /**
     * The end of the current supervised run or step. For a step it is made only when {@link #scope()} is first called.
     */
    private @Nullable Signal<Outcome> scope;

    LocalChare(ChareSet set, ChareRef ref) {
        super(set.services.node());
        this.set = set;
        this.ref = ref;
        this.mailbox = new Mailbox(set.services.unreadBytes());
        this.driver = ref.id().kind().isHosted() ? new ExternalDriver() : null;
        Strand own = isHosted() || ref.id().kind() == Id.Kind.ELEMENT
                ? node.scheduler().borrowedStrand()
                : node.scheduler().newStrand(threadName(ref, node.index()), this);
        this.strand = ref.id().isStepped() ? new Stopwatch(own, timerOfLoad(node)) : own;
    }

    private static ComputeTimer timerOfLoad(NodeContext node) {
        boolean mayBalance =
                !node.isAlone() && !node.settings().steps().balancePeriod().isZero();
        return mayBalance ? ComputeTimer.of(node.scheduler()) : ComputeTimer.rough(node.scheduler());
    }

    private static String threadName(ChareRef ref, int node) {
        return ref + "@node" + node;
    }

    public String threadName() {
        return threadName(ref, node.index());
    }

    private boolean isHosted() {
        return driver != null;
    }

    @Override
    public Strand strand() {
        return strand;
    }

    void runOn(Strand other) {
        strand = other;
    }

    public void start(Body<Chare> startBody, Chare context) {
        body = startBody;
        self = context;
        strand.start();
    }

    @Override
    public void run() {
        boolean threw = false;
        try {
            begin();
            checkStopped();
            requireNonNull(body).run(requireNonNull(self));
            node.scheduler().beginCall();
            awaitOpenCalls();
            if (!isStopped() && set.failure() == null) {
                set.services.unreadMessages().note(ref, mailbox);
            }
        } catch (Throwable thrown) {
            // A stopped chare unwinds by throwing, and that is no failure.
            threw = !isStopped && !isAboutToStop();
            if (threw) {
                // Only the first failure of a collection is reported, so the others need no stack trace.
                if (set.failure() == null) {
                    StackTraces.fillIfEmpty(thrown);
                }
                set.failHere(ref, thrown);
            }
        } finally {
            body = null;
            self = null;
            closeScope();
            end(threw || set.isAbandoned());
            mailbox.discardBacklog(true);
        }
    }

    private void begin() {
        CurrentChare.set(this);
        Thread.currentThread().setContextClassLoader(node.classLoader());
        if (node.recorder() != null) {
            node.recorder().began(ref);
        }
    }

    /** A wait inside a collective, or inside {@link #recordAsOneWait}, is recorded as part of that call. */
    @Override
    protected @Nullable ChareRef recordedAs() {
        return isInCollective || isInRecordedWait ? null : ref;
    }

    /** Runs a call that waits several times, and records it as one wait. */
    public void recordAsOneWait(String operation, Runnable call) {
        Recorder recorder = node.recorder();
        long startNanos = recorder == null ? 0 : recorder.now();
        isInRecordedWait = true;
        try {
            call.run();
        } finally {
            isInRecordedWait = false;
            if (recorder != null) {
                recorder.waited(ref, operation, null, startNanos);
            }
        }
    }

    /** Notes a non-blocking collective call, which must be over before the chare or its step ends. */
    public void onCallBegun(CollectiveCall call) {
        if (openCalls == null) {
            openCalls = new ArrayDeque<>(2);
        }
        while (!openCalls.isEmpty() && openCalls.element().isOver()) {
            openCalls.remove();
        }
        openCalls.add(call);
    }

    /**
     * Waits for the chare's non-blocking collectives. They must be over before it ends, because the other nodes then
     * expect no more messages for its calls.
     */
    private void awaitOpenCalls() {
        while (openCalls != null && !openCalls.isEmpty()) {
            CollectiveCall oldest = openCalls.remove();
            ignoringInterrupts(() -> oldest.awaitEnd(this));
        }
    }

    /** Runs one of Tempo's own waits, and repeats it if an interrupt cuts it short. A stop still ends it. */
    public void ignoringInterrupts(Runnable wait) {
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
    public void clearInterrupt() {
        if (!isHosted() && Thread.currentThread().isInterrupted()) {
            Thread.interrupted();
        }
    }

    /**
     * Drops the interrupt if this is a member of a stepped array with none of the program's code on its stack. An
     * interrupt that was meant for a step can arrive after the step has ended.
     */
    @Override
    protected void onInterrupt(Wait wait) {
        if (ref.id().isStepped() && StatusReport.placeIn(strand.stack()).isEmpty()) {
            clearInterrupt();
        } else {
            super.onInterrupt(wait);
        }
    }

    /**
     * Returns the signal that ends the chare's timers and watches: the end of the chare, its step or its supervised
     * run.
     */
    public Signal<Outcome> scope() {
        if (scope == null && ref.id().isStepped()) {
            scope = new Signal<>();
        }
        return scope != null ? scope : ending;
    }

    /**
     * Runs code in a nested scope. If the code throws, its timers and watches end at once. If it returns, they last
     * until the outer scope ends.
     */
    public void runInOwnScope(Select.Action code) throws Exception {
        runInScope(code, false);
    }

    /** As {@link #runInOwnScope}, but the code's timers and watches also end when it returns. */
    public void runInClosedScope(Select.Action code) throws Exception {
        runInScope(code, true);
    }

    private void runInScope(Select.Action code, boolean endsAtReturn) throws Exception {
        Signal<Outcome> outer = scope();
        Signal<Outcome> inner = new Signal<>();
        Signal<Outcome>.Subscription nesting = outer.subscribe(inner::fire);
        Signal<Outcome> previous = scope;
        scope = inner;
        boolean mustEnd = true;
        try {
            code.run();
            mustEnd = endsAtReturn;
        } finally {
            scope = previous;
            if (mustEnd) {
                nesting.cancel();
                inner.fire(Outcome.CLEAN);
            }
        }
    }

    /**
     * Ends what a step has left open and no checkpoint could hold: its collective calls, timers, watches and interrupt.
     */
    public void endStep() {
        clearInterrupt();
        awaitOpenCalls();
        closeScope();
    }

    private void closeScope() {
        if (scope != null) {
            scope.fire(Outcome.CLEAN);
            scope = null;
        }
    }

    public synchronized void countOpenFuture(boolean isBegin) {
        openFutures += isBegin ? 1 : -1;
    }

    public boolean hasOpenFutures() {
        return openFutures > 0;
    }

    /** Returns a context number for a split. No address of this chare's collection has had it before. */
    public long freshContext() {
        return (long) ++splits << Integer.SIZE | ref.index();
    }

    void prepareToStop() {
        isAboutToStop = true;
    }

    void end(boolean threw) {
        synchronized (this) {
            if (hasEnded) {
                return;
            }
            hasEnded = true;
        }
        set.services.totals().add(messagesSent, bytesSent, mailbox.takes());
        // An element's run has ended with its call, and by now the next may have begun in another chare.
        if (node.recorder() != null && ref.id().kind() != Id.Kind.ELEMENT) {
            node.recorder().ended(ref);
        }
        mailbox.close();
        ending.fire(Outcome.of(set.failure(), threw));
        set.memberEnded(this, threw);
    }

    /** Stops the chare. Any thread may call it. A hosted chare has no body to unwind, so it ends at once. */
    public void stop() {
        isStopped = true;
        strand.interrupt();
        if (isHosted()) {
            end(false);
            mailbox.discardBacklog(false);
        }
    }

    public boolean isAt(ChareRef address) {
        return ref.index() == address.index() && ref.id().equals(address.id());
    }

    /** The answer changes only under this object's lock. */
    public boolean hasEnded() {
        return hasEnded;
    }

    public boolean isStopped() {
        return isStopped || set.isStopped() || set.services.job().isStopped();
    }

    /** Tells whether a stop is coming. It may have reached other chares already. */
    public boolean isAboutToStop() {
        return isAboutToStop || set.isAboutToStop() || set.services.job().isClosing();
    }

    /** Begins a Tempo call. Throws if the chare is stopped or has ended, or if its collection or the job has failed. */
    public void enter() {
        enterToSend();
        checkPeers();
    }

    /** As {@link #enter}, for a send. A member may still send after it has been told that its collection has failed. */
    public void enterToSend() {
        node.scheduler().beginCall();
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
     * Lingers briefly if the chare consumes a stream, so that it takes its messages in batches. If it took each as it
     * came, the mailbox's cache line would move between two cores for every message.
     */
    public void beforeReceive() {
        if (receivesInARow < STREAM_FROM_RECEIVES) {
            receivesInARow++;
        } else if (!mailbox.hasBacklog()) {
            strand.linger();
            countConcurrentWait();
        }
    }

    @Override
    public boolean spinUntil(BooleanSupplier ready) {
        boolean isReady = super.spinUntil(ready);
        if (isReady) {
            countConcurrentWait();
        }
        return isReady;
    }

    /** Notes that the chare has waited while its senders ran. If it often does, its mailbox is worth padding. */
    private void countConcurrentWait() {
        if (concurrentWaits < PADS_FROM_WAITS && ++concurrentWaits == PADS_FROM_WAITS) {
            set.publishInbox(ref.index(), mailbox.pad());
        }
    }

    public void countSent(int messages, int bytesEach) {
        receivesInARow = 0;
        messagesSent += messages;
        bytesSent += (long) messages * bytesEach;
    }

    /** Notes that the chare sends to chares of the creation {@code target} on the node {@code host}. */
    public void noteSendTo(Id target, int host) {
        if (sendObserver != null && host != node.index() && target.equals(ref.id())) {
            sendObserver.accept(host);
        }
    }

    /** Returns what is told of each other node on which this chare sends to a member of its own collection, if anything is. */
    public @Nullable IntConsumer sendObserver() {
        return sendObserver;
    }

    public void setSendObserver(@Nullable IntConsumer observer) {
        sendObserver = observer;
    }

    /** Notes a call that shows that the chare does more than consume a stream. */
    public void endRunOfReceives() {
        // Senders read this cache line, so it is not written without need.
        if (receivesInARow != 0) {
            receivesInARow = 0;
        }
    }

    public void setInCollective(boolean isInside) {
        isInCollective = isInside;
    }

    @Override
    public void checkStopped() {
        if (driver != null) {
            driver.checkNotCutShort();
        }
        if (isStopped()) {
            mailbox.discardBacklog(false);
            throw stoppedError();
        }
    }

    /** Counts bytes that this chare sends within its node, and tells whether a mailbox check is due. */
    public boolean countForFlowControl(int bytes) {
        bytesUntilMailboxCheck = (int) Math.max(0, (long) bytesUntilMailboxCheck - bytes);
        return bytesUntilMailboxCheck == 0;
    }

    /**
     * Returns true once for each {@link #BYTES_PER_MAILBOX_CHECK} sent: flow control should then check the receiver's
     * mailbox.
     */
    public boolean takeMailboxCheck() {
        if (bytesUntilMailboxCheck > 0) {
            return false;
        }
        bytesUntilMailboxCheck = BYTES_PER_MAILBOX_CHECK;
        return true;
    }

    /** Another thread may read a stale count. */
    public long messagesSent() {
        return messagesSent;
    }

    /** Another thread may read a stale count. */
    public long bytesSent() {
        return bytesSent;
    }

    /** Returns how often this chare has split its collection. A checkpoint keeps the count. */
    public int splits() {
        return splits;
    }

    public void restoreSplits(int count) {
        splits = count;
    }

    /**
     * Returns the waiter that stands for this chare: the chare itself, or its host thread's wait for a {@link Pending}.
     */
    public Waiter currentWaiter() {
        ExternalWaiter awaiting = driver == null ? null : driver.awaiting();
        return awaiting != null ? awaiting : this;
    }

    /** Tells whether the chare cannot take its messages for now, and may depend on its senders to go on. */
    public boolean isWaitingForOthers() {
        Wait wait = strand.waiting();
        return hasEnded || (wait != null && !(wait instanceof Sleep)) || (driver != null && driver.awaiting() != null);
    }

    private ChareStoppedError stoppedError() {
        return new ChareStoppedError(
                ref + " was stopped" + (set.services.job().isClosing() ? ": the job is closed." : "."));
    }

    @Override
    public void checkPeers() {
        set.services.failures().throwIfJobFailed(isHosted());
        // A host thread skips the heap check, since it must stay able to receive the failure.
        if (!isHosted() && node.headroom().mayBeFull()) {
            node.headroom().check(() -> set.failure() != null || isStopped());
        }
        Failure failure = set.failure();
        if (failure != null) {
            knowsOfFailure = true;
            throw failure.toPeerException(node);
        }
    }

    /** Returns the exception to throw when a wait cannot end because {@code peer} has ended. */
    public PeerFailedException peerEnded(ChareRef peer, Outcome outcome, Wait wait) {
        checkPeers();
        if (isAboutToStop() || isStopped) {
            throw stoppedError();
        }
        PeerFailedException ended = set.services.failures().peerEnded(ref + " waits " + wait.describe(), peer, outcome);
        StackTraces.fillIfFew(ended, this);
        return ended;
    }
}
