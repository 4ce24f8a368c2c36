package io.tempo.internal.element;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.CurrentChare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.ResumableChare;
import io.tempo.internal.chare.StackTraces;
import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.link.Burst;
import io.tempo.internal.scheduler.ComputeTimer;
import io.tempo.internal.scheduler.CoreWaits;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Sleep;
import io.tempo.internal.sync.Stopwatch;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A strand that runs the calls of one lane's elements, one after the other. */
public final class Runner implements Runnable, CurrentChare.Source {
    /** Virtual threads have no time slices, so a runner counts each such stretch of running as one poll of its strand. */
    private static final long POLL_NANOS = 100_000;

    private static final long NOT_QUEUED = -1;
    private static final int MOST_POLLS = 64;
    private static final int WAITS_AFTER_BATCH = 64;
    private static final Wait FOR_CALLS = () -> "for a call to an element";

    private final Lane lane;
    private final ElementServices services;
    private final NodeContext node;
    private final @Nullable Stopwatch stopwatch;
    final Strand strand;
    private volatile boolean isStarted;
    private volatile boolean isRecruited;

    // Only this runner's thread writes these, under the lane's lock.
    @Nullable
    LocalElement element;

    @Nullable
    Call call;

    @Nullable
    ResumableChare attached;

    /** When the call began to wait for a runner, on the recorder's clock. It is {@link #NOT_QUEUED} once that is recorded. */
    long queuedAtNanos = NOT_QUEUED;

    /** Whoever has the call's reply sees this set, since it is written before that is sent. */
    boolean hasReturned;

    // Only this runner's thread uses these.
    final CallSeries series = new CallSeries();
    boolean isRemoving;
    private @Nullable AutoCloseable leaving;
    private long callsSinceWait;
    private int waitsWithoutSpin;
    private @Nullable Object verifiedSelf;
    private long polledAtNanos;

    /** A wait that ends whatever the chares do. */
    private record RuntimeWait(String describe) implements Wait {}

    @SuppressWarnings("NullAway") // The strand uses this object only once it is started.
    Runner(Lane lane, ElementServices services) {
        this.lane = lane;
        this.services = services;
        this.node = services.node();
        Strand own = node.scheduler().newStrand(services.array() + "@node" + node.index(), this);
        this.stopwatch = services.measuresLoad() ? new Stopwatch(own, ComputeTimer.of(node.scheduler())) : null;
        this.strand = stopwatch != null ? stopwatch : own;
    }

    /** Returns the runner whose thread the caller is, or null. */
    public static @Nullable Runner current() {
        return CurrentChare.source() instanceof Runner runner ? runner : null;
    }

    /** Starts or wakes a runner that has been recruited. */
    void wake() {
        if (isStarted) {
            isRecruited = true;
            strand.wake();
            return;
        }
        isStarted = true;
        try {
            strand.start();
        } catch (OutOfMemoryError e) {
            // The lane counts on this runner, and no other will come.
            services.chares().aborter().onHeapFull();
        }
    }

    @Override
    public void run() {
        CurrentChare.set(this);
        Thread.currentThread().setContextClassLoader(node.classLoader());
        do {
            polledAtNanos =
                    node.scheduler().isSimulated() ? 0 : node.scheduler().nowNanos();
            boolean hasCall = lane.advance(this, 0, true);
            while (hasCall) {
                long computedNanos = runCalls();
                int polls = pollsDue();
                hasCall = lane.advance(this, computedNanos, polls == 0);
                if (polls > 0) {
                    // This is between two calls, so that no other runner is recruited while this one yields.
                    for (int poll = 0; poll < polls; poll++) {
                        strand.idle();
                    }
                    hasCall = lane.advance(this, 0, true);
                }
            }
        } while (awaitWork());
    }

    /** Runs the call that the lane has given, and as much of its series as it may. Returns their computing time. */
    private long runCalls() {
        if (stopwatch != null) {
            stopwatch.lap();
        }
        runCall(requireNonNull(call));
        while (series.hasNext() && !isRemoving && lane.isOpen() && nanosSincePoll() < POLL_NANOS) {
            hasReturned = false;
            runCall(series.next());
        }
        verifiedSelf = null;
        if (stopwatch == null) {
            return 0;
        }
        services.handler().onLoad(node.scheduler().nowNanos());
        return stopwatch.lap();
    }

    private void runCall(Call next) {
        callsSinceWait++;
        try {
            // An interrupt was meant for an earlier call, unless the lane has halted. That is known before the
            // interrupt.
            Thread.interrupted();
            enter();
            if (queuedAtNanos != NOT_QUEUED) {
                recordQueueTime(next);
            }
            if (next instanceof Call.Eviction) {
                evict();
            } else {
                services.handler().run(this, next);
            }
        } catch (Throwable thrown) {
            onThrown(thrown);
        }
        // This comes after the reply, since closing may change what the call has returned.
        closeLeaving();
        if (attached != null && attached.chare.isStopped() && !lane.isHalted()) {
            services.handler().onStopped();
        }
    }

    /**
     * The time covers this runner's own wait for a core. That is not recorded again, since the element has had no chare so
     * far. Queries and evictions are left out, as they are from the rest of a recording.
     */
    private void recordQueueTime(Call next) {
        Recorder recorder = requireNonNull(node.recorder());
        long nowNanos = recorder.now();
        long shortestNanos = node.scheduler().isSimulated() ? 1 : CoreWaits.SHORTEST_NANOS;
        if (next instanceof Call.Invocation && nowNanos - queuedAtNanos >= shortestNanos) {
            recorder.waitedForCore(address(), queuedAtNanos, nowNanos);
        }
        queuedAtNanos = NOT_QUEUED;
    }

    private void evict() {
        // A cached object is gone already if its element has moved since the sweep.
        isRemoving = object() != null && !(object() instanceof CachedObject);
        unload();
        hasReturned = true;
    }

    private void closeLeaving() {
        AutoCloseable object = leaving;
        if (object != null) {
            leaving = null;
            Closeables.close(object, services);
        }
    }

    private void onThrown(Throwable thrown) {
        // A call that is stopped unwinds by throwing, and that is no failure.
        if (!lane.isHalted()
                && !services.chares().job().isClosing()
                && (attached == null || !attached.chare.isAboutToStop())) {
            StackTraces.fillIfEmpty(thrown);
            services.handler().onFailure(address(), thrown);
        }
    }

    private long nanosSincePoll() {
        return node.scheduler().isSimulated() ? 0 : node.scheduler().nowNanos() - polledAtNanos;
    }

    private int pollsDue() {
        long polls = nanosSincePoll() / POLL_NANOS;
        polledAtNanos += polls * POLL_NANOS;
        return (int) Math.min(polls, MOST_POLLS);
    }

    /** Waits until there may be work, and returns false if this runner should exit instead. */
    private boolean awaitWork() {
        // Calls that come in batches leave long gaps, in which spinning would take a core from their sender.
        waitsWithoutSpin = callsSinceWait >= Burst.FEWEST_CALLS ? WAITS_AFTER_BATCH : Math.max(0, waitsWithoutSpin - 1);
        callsSinceWait = 0;
        if (waitsWithoutSpin == 0 && lane.wantsSpin() && node.poller().spinUntil(strand, lane::hasWork)) {
            return true;
        }
        node.poller().onWait();
        isRecruited = false;
        Lane.Next next = lane.rest(this);
        while (next == Lane.Next.WAIT && !isRecruited) {
            Thread.interrupted();
            strand.park(FOR_CALLS, Scheduler.NO_DEADLINE);
        }
        return next != Lane.Next.EXIT;
    }

    /** As {@link LocalChare#enter}, but it gives the element a chare only if there may be something to throw. */
    public void enter() {
        if (lane.isHalted() || attached != null || node.headroom().mayBeFull()) {
            chare().enter();
        } else {
            node.scheduler().beginCall();
        }
    }

    /** Throws if the running call is being stopped, or its array has failed. */
    public void checkRunning() {
        if (lane.isHalted() || attached != null) {
            chare().checkStopped();
            chare().checkPeers();
        }
    }

    @Override
    public NodeContext node() {
        return node;
    }

    @Override
    public LocalChare chare() {
        return (attached != null ? attached : lane.attach(this)).chare;
    }

    @Override
    public @Nullable LocalChare existingChare() {
        return attached == null ? null : attached.chare;
    }

    public Id array() {
        return services.array();
    }

    public Key key() {
        return requireNonNull(element).key();
    }

    /** Returns the running element's {@link Call#sender}. */
    public int sender() {
        return requireNonNull(element).hash ^ services.array().hashCode();
    }

    ChareRef address() {
        return attached != null ? attached.chare.ref : key().addressIn(services.array());
    }

    /** Tells whether {@code self}, which has this array and key, belongs to the running element. */
    public boolean runs(Object self, Id array, Object key) {
        @SuppressWarnings("ReferenceEquality") // It only saves encoding the key again.
        boolean isSame = self == verifiedSelf
                || (array.equals(services.array()) && Arrays.equals(KeyCodec.encode(key), key().bytes()));
        if (isSame) {
            verifiedSelf = self;
        }
        return isSame;
    }

    /** Returns the running element's object, or null if it has none. */
    public @Nullable Object object() {
        return requireNonNull(element).object;
    }

    public void setObject(Object made) {
        lane.setObject(requireNonNull(element), made);
    }

    /** Has the element removed when its call returns. */
    public void remove() {
        isRemoving = true;
    }

    /** Says that the program's code has returned. It comes before the reply, whose receiver may count the elements. */
    public void onReturned() {
        hasReturned = true;
        if (isRemoving) {
            unload();
        }
    }

    public boolean isRemoving() {
        return isRemoving;
    }

    /** Keeps the element's messages, timers and watches after all, since its removal has failed. */
    public void cancelRemoval() {
        isRemoving = false;
    }

    /** Takes the running element's object, if it has one, out of its lane. It is closed when the call ends. */
    public void unload() {
        Object object = object();
        if (object != null) {
            leaving = Closeables.of(object);
            lane.setObject(requireNonNull(element), null);
        }
    }

    /** As {@link #unload}, but it closes the object at once, so that the call can go on with a new one. */
    public void unloadAndClose() {
        unload();
        closeLeaving();
    }

    /** Tells whether {@link #takeNextCall} would now give a call. */
    public boolean hasNextCall() {
        return !isRemoving && lane.hasNextCall(this);
    }

    /**
     * Ends the running call and begins the element's next one, which the handler must then run. It returns null, and does
     * nothing, unless that is a call of an entry method to this element alone, and may begin now.
     */
    public @Nullable Call takeNextCall() {
        Call next = lane.takeNextCall(this);
        if (next != null) {
            Thread.interrupted();
        }
        return next;
    }

    /**
     * Waits until a signal's earlier listeners have run. It is for work of the runtime that ends by itself, so no stop or
     * interrupt cuts it short, and the element needs no chare for it.
     */
    public void awaitRuntime(Signal<?> done, String reason) {
        AtomicBoolean isDone = new AtomicBoolean();
        done.subscribe(value -> {
            isDone.set(true);
            if (!strand.isCurrent()) {
                strand.wake();
            }
        });
        while (!isDone.get()) {
            Thread.interrupted();
            node.poller().onWait();
            strand.park(new RuntimeWait(reason), Scheduler.NO_DEADLINE);
        }
    }

    /**
     * Runs a wait that ends whatever the elements do, and begins no other call of the lane meanwhile. Otherwise every
     * ready element would begin the same wait, each on a thread of its own.
     */
    public void runWithLanePaused(Runnable wait) {
        lane.setPaused(true);
        try {
            wait.run();
        } finally {
            lane.setPaused(false);
        }
    }

    /** Tells whether its call can go on without any other chare. */
    boolean isComputing() {
        Wait wait = strand.waiting();
        return element != null && (wait == null || wait instanceof Sleep || wait instanceof RuntimeWait);
    }
}
