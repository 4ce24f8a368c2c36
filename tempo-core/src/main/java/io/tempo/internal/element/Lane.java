package io.tempo.internal.element;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.EndNotification;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.ResumableChare;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Workload;
import io.tempo.internal.link.Burst;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.sync.Signal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some of one keyed array's elements on this node, under one lock. A method wakes runners, ends chares and reports to the
 * termination detector only after it has left that lock.
 */
final class Lane {
    private final ElementServices services;
    private final NodeContext node;
    private final RunQueue queue;
    private volatile boolean isHalted;

    /** Fires when the lane has halted and its last call has ended. */
    final Signal<Boolean> drained = new Signal<>();

    // Guarded by this.
    private ElementTable table = new ElementTable();
    private final List<LocalElement> forwards = new ArrayList<>();
    private final Set<LocalElement> withChare = new LinkedHashSet<>();
    private final Map<LocalElement, Call> runningGuests = new HashMap<>();
    private final BroadcastBytes broadcastBytes;
    private final Burst burst;
    private final @Nullable IdleTimer idleTimer;
    private KeyRanges.Range home;
    private @Nullable Failure failure;

    /** The elements that exist and are not guests. */
    private long residents;

    /** The calls that wait or run, and the {@link #closers}. */
    private long openCalls;

    /** The strands that close objects which have left this lane. */
    private int closers;

    /** Whether any object was {@link AutoCloseable}. Otherwise a halt need not visit the elements. */
    private boolean hasCloseables;

    /** Whether the termination detector counts this lane as running. */
    private boolean isCounted;

    private long begunCalls;
    private long queuedBytes;
    private long bytesUntilCheck = LocalChare.BYTES_PER_MAILBOX_CHECK;
    private long loadNanos;
    private short loadEpoch;

    /** What a runner with no call does next. */
    enum Next {
        SEARCH,
        WAIT,
        EXIT
    }

    @SuppressWarnings("NullAway") // The queue makes its first runner after this lane is published.
    Lane(ElementServices services, KeyRanges.Range home) {
        this.services = services;
        this.node = services.node();
        this.home = home;
        this.broadcastBytes = new BroadcastBytes(node.scheduler().parallelism());
        this.burst = new Burst(node.scheduler(), () -> changeBurst(Burst::tick));
        this.queue = new RunQueue(() -> new Runner(this, services), node.recorder());
        this.idleTimer =
                services.idleNanos() == 0 ? null : new IdleTimer(node.scheduler(), services.idleNanos(), this::sweep);
    }

    private static void wake(@Nullable Runner recruited) {
        if (recruited != null) {
            recruited.wake();
        }
    }

    /** As {@link LocalElements#post}. */
    boolean post(Key key, int hash, Call call, int senderNode) {
        Runner recruited;
        boolean isCheckDue;
        synchronized (this) {
            if (isHalted) {
                return true;
            }
            LocalElement element = table.entryOf(key, hash);
            if (element.holder != LocalElement.NOT_FORWARDED && !call.isEncoded()) {
                return false;
            }
            if (home.contains(element.position)) {
                add(element, call);
            } else {
                addForGuest(element, call);
            }
            isCheckDue = takeBacklogCheck();
            recruited = senderNode == node.index() && gathers() ? null : queue.recruit();
        }
        wake(recruited);
        if (isCheckDue) {
            services.handler().onBacklog(senderNode);
        }
        return true;
    }

    private boolean gathers() {
        boolean wasUnderWay = burst.isUnderWay();
        boolean gathers = burst.gathers(Thread.currentThread().threadId());
        if (!wasUnderWay && burst.isUnderWay()) {
            try {
                services.bursting().add(this);
            } catch (OutOfMemoryError e) {
                burst.end();
            }
        }
        return gathers;
    }

    void endBurstOfCurrentThread() {
        if (burst.isOf(Thread.currentThread().threadId())) {
            changeBurst(Burst::end);
        }
    }

    /** Also starts the calls that have gathered. */
    private void changeBurst(Consumer<Burst> change) {
        changeQueue(runQueue -> {
            change.accept(burst);
            if (!burst.isUnderWay()) {
                services.bursting().remove(this);
            }
        });
    }

    /** Does for a call that a guest's home has passed on what {@link #count} and {@link #postToAll} do at that home. */
    private void addForGuest(LocalElement guest, Call call) {
        if (call instanceof Call.Query probe
                && probe.code() == null
                && !probe.mustWaitFor(guest, runningGuests.get(guest))) {
            services.handler().answer(probe, guest.key(), guest.object != null);
            if (!guest.isScheduled && guest.isVacant()) {
                table.remove(guest);
            }
            return;
        }
        if (call instanceof Call.Invocation invocation && invocation.broadcast() != Call.NO_BROADCAST) {
            queue.holdBack(invocation.broadcast());
        }
        add(guest, call);
    }

    private boolean takeBacklogCheck() {
        boolean isDue = bytesUntilCheck <= 0;
        if (isDue) {
            bytesUntilCheck = LocalChare.BYTES_PER_MAILBOX_CHECK;
        }
        return isDue;
    }

    private void add(LocalElement element, Call call) {
        bytesUntilCheck -= call.bytes();
        if (element.holder != LocalElement.NOT_FORWARDED) {
            if (call instanceof Call.Invocation invocation && invocation.broadcast() != Call.NO_BROADCAST) {
                bytesUntilCheck -= invocation.arguments().bytes();
            }
            services.handler().forward(element.holder, element.key(), call);
            return;
        }
        if (call instanceof Call.TaggedMessage message) {
            Object snapshot = message.value().snapshot(0, node.codec());
            chareOf(element)
                    .chare
                    .mailbox
                    .deliver(new Envelope(
                            ChareRef.OWN_CONTEXT,
                            message.source(),
                            message.tag(),
                            snapshot,
                            message.value().bytes()));
            return;
        }
        element.addCall(call);
        long sharedBytes = broadcastBytes.onQueued(call);
        bytesUntilCheck -= sharedBytes;
        countQueued(call.bytes() + sharedBytes);
        countOpened();
        if (!element.isScheduled) {
            queue.add(element);
        }
    }

    private void countOpened() {
        openCalls++;
        if (!isCounted) {
            isCounted = true;
            services.chares().termination().countStart();
        }
    }

    private void countTaken(Call call) {
        countQueued(-(long) call.bytes() - broadcastBytes.onTaken(call));
    }

    private void countQueued(long bytes) {
        Mailbox.countChange(services.chares().unreadBytes(), queuedBytes, queuedBytes + bytes);
        queuedBytes += bytes;
    }

    private ResumableChare chareOf(LocalElement element) {
        if (element.chare == null) {
            element.chare = new ResumableChare(
                    services.chares(), services.directory(), element.key().addressIn(services.array()));
            withChare.add(element);
        }
        return element.chare;
    }

    /** As {@link LocalElements#postToAll}. */
    long postToAll(Call call, List<Key> storedKeys, int senderNode) {
        Runner recruited;
        boolean isCheckDue;
        long[] posted = {0};
        synchronized (this) {
            if (call instanceof Call.Invocation invocation && !isHalted) {
                queue.holdBack(invocation.broadcast());
            }
            for (Key key : storedKeys) {
                if (!isHalted && home.contains(key.position())) {
                    table.entryOf(key, key.hashCode());
                }
            }
            table.forEach(element -> {
                if (home.contains(element.position)) {
                    add(element, call);
                    posted[0]++;
                }
            });
            isCheckDue = takeBacklogCheck();
            recruited = queue.recruit();
        }
        wake(recruited);
        if (isCheckDue) {
            services.handler().onBacklog(senderNode);
        }
        return posted[0];
    }

    /** As {@link LocalElements#count}. */
    LocalElements.Count count(Call.Query probe) {
        Runner recruited;
        LocalElements.Count count;
        synchronized (this) {
            Stream<LocalElement> running = queue.runners().stream()
                    .filter(runner -> runner.element != null && probe.mustWaitFor(runner.element, runner.call))
                    .map(runner -> runner.element);
            List<LocalElement> unsettled = Stream.concat(
                            running, queue.waiting().filter(element -> probe.mustWaitFor(element, null)))
                    .filter(element -> !isHalted && home.contains(element.position))
                    .toList();
            count = new LocalElements.Count(
                    residents
                            - unsettled.stream()
                                    .filter(element -> element.object != null)
                                    .count(),
                    unsettled.size() + forwards.size());
            unsettled.forEach(element -> add(element, probe));
            forwards.forEach(element -> add(element, probe));
            recruited = queue.recruit();
        }
        wake(recruited);
        return count;
    }

    /** Changes the run queue, and starts the work that this frees. */
    private void changeQueue(Consumer<RunQueue> change) {
        Runner recruited;
        synchronized (this) {
            change.accept(queue);
            recruited = queue.recruit();
        }
        wake(recruited);
    }

    void release(long broadcast) {
        changeQueue(runQueue -> runQueue.release(broadcast));
    }

    void setPaused(boolean isPaused) {
        changeQueue(runQueue -> runQueue.setPaused(isPaused));
    }

    void deferRunning() {
        changeQueue(RunQueue::deferRunning);
    }

    void endDeferral() {
        changeQueue(RunQueue::endDeferral);
    }

    /** Ends the runner's call if it has one, and gives it the next if it wants one. Tells whether it has got one. */
    boolean advance(Runner runner, long computedNanos, boolean wantsCall) {
        ResumableChare ended = null;
        Runner recruited;
        boolean hasFallenIdle;
        synchronized (this) {
            if (runner.element != null) {
                ended = endCall(runner, runner.element, computedNanos);
            }
            LocalElement next = wantsCall ? queue.take(runner) : null;
            runner.element = next;
            runner.call = next == null ? null : beginCall(runner, next);
            recruited = queue.recruit();
            hasFallenIdle = takeIdleness();
        }
        wake(recruited);
        if (ended != null) {
            ended.end();
        }
        onIdle(hasFallenIdle);
        return runner.element != null;
    }

    private Call beginCall(Runner runner, LocalElement element) {
        Call call = takeCall(element);
        if (home.contains(element.position)) {
            runner.series.list(call, element);
        } else {
            runningGuests.put(element, call);
        }
        return call;
    }

    /** As {@link Runner#hasNextCall}. */
    synchronized boolean hasNextCall(Runner runner) {
        LocalElement element = requireNonNull(runner.element);
        endSeries(runner, element);
        return isOpen()
                && !queue.isDeferring(element)
                && element.nextCall() instanceof Call.Invocation next
                && next.broadcast() == Call.NO_BROADCAST;
    }

    /** As {@link Runner#takeNextCall}. */
    synchronized @Nullable Call takeNextCall(Runner runner) {
        if (!hasNextCall(runner)) {
            return null;
        }
        LocalElement element = requireNonNull(runner.element);
        Call next = takeCall(element);
        openCalls--;
        runningGuests.replace(element, next);
        runner.call = next;
        runner.hasReturned = false;
        return next;
    }

    private Call takeCall(LocalElement element) {
        Call call = requireNonNull(element.nextCall());
        element.removeNextCall();
        countTaken(call);
        begunCalls++;
        return call;
    }

    /** Counts the calls that a runner has begun without the lock. Each of them has ended the call before it. */
    private void endSeries(Runner runner, LocalElement element) {
        for (int begun = runner.series.end(); begun > 0 && !isHalted; begun--) {
            takeCall(element);
            openCalls--;
        }
    }

    /** Returns the element's chare if that must end. */
    private @Nullable ResumableChare endCall(Runner runner, LocalElement element, long computedNanos) {
        endSeries(runner, element);
        if (runner.attached != null) {
            runner.attached.detach();
            runner.attached = null;
        }
        ResumableChare ended = element.chare != null && (isHalted || runner.isRemoving || element.chare.isEmpty())
                ? takeChare(element)
                : null;
        runner.isRemoving = false;
        runner.hasReturned = false;
        if (!runningGuests.isEmpty()) {
            runningGuests.remove(element);
        }
        if (isHalted) {
            closeLater(Stream.of(element));
        } else {
            restartIdleTime(element);
        }
        element.addLoad(loadEpoch, computedNanos);
        loadNanos += computedNanos;
        openCalls--;
        queue.onCallEnded();
        element.isScheduled = false;
        if (element.nextCall() != null && !isHalted) {
            queue.add(element);
        } else if (element.isVacant()) {
            table.remove(element);
        }
        return ended;
    }

    private void restartIdleTime(LocalElement element) {
        if (idleTimer != null) {
            element.resetSweeps();
            idleTimer.start();
        }
    }

    /** Lets go of the elements that have been idle for long enough, but not while they are being moved or saved. */
    private void sweep() {
        changeQueue(runQueue -> {
            IdleTimer timer = requireNonNull(idleTimer);
            timer.stop();
            List<LocalElement> due = new ArrayList<>();
            table.forEach(element -> {
                if (element.object == null || element.isScheduled) {
                    return;
                }
                if (element.countSweep() && !runQueue.isPaused()) {
                    due.add(element);
                } else {
                    timer.start();
                }
            });
            for (LocalElement element : due) {
                if (element.chare != null || Closeables.of(element.object) != null) {
                    add(element, new Call.Eviction());
                } else {
                    setObject(element, null);
                    table.remove(element);
                }
            }
        });
    }

    /** Closes the objects of elements that this lane has let go of. That is the program's code, so it gets a strand. */
    private void closeLater(Stream<LocalElement> gone) {
        List<AutoCloseable> objects = gone.map(element -> Closeables.of(element.object))
                .filter(Objects::nonNull)
                .toList();
        if (objects.isEmpty()) {
            return;
        }
        closers++;
        countOpened();
        node.scheduler()
                .newStrand("closer of " + services.array() + "@node" + node.index(), () -> close(objects))
                .start();
    }

    private void close(List<AutoCloseable> objects) {
        Thread.currentThread().setContextClassLoader(node.classLoader());
        objects.forEach(object -> Closeables.close(object, services));
        boolean hasFallenIdle;
        synchronized (this) {
            closers--;
            openCalls--;
            hasFallenIdle = takeIdleness();
        }
        onIdle(hasFallenIdle);
    }

    private @Nullable ResumableChare takeChare(LocalElement element) {
        ResumableChare chare = element.chare;
        element.chare = null;
        withChare.remove(element);
        return chare;
    }

    private boolean takeIdleness() {
        boolean hasFallenIdle = isCounted && openCalls == 0;
        isCounted &= !hasFallenIdle;
        return hasFallenIdle;
    }

    private void onIdle(boolean hasFallenIdle) {
        if (hasFallenIdle) {
            services.chares().termination().countEnd();
        }
        if (isHalted && !hasOpenCalls()) {
            drained.fire(true);
        }
    }

    synchronized boolean hasOpenCalls() {
        return openCalls > 0;
    }

    /** As {@link LocalElements#hasUnfinishedCalls}. */
    synchronized boolean hasUnfinishedCalls() {
        return openCalls - closers
                > queue.runners().stream().filter(runner -> runner.hasReturned).count();
    }

    boolean hasWork() {
        return queue.hasWork();
    }

    /** Tells whether a call may begin. */
    boolean isOpen() {
        return !isHalted && !queue.isPaused();
    }

    /** Tells whether the calling runner should spin for the next call. In a burst that would keep calls from gathering. */
    synchronized boolean wantsSpin() {
        return queue.searching() == 1 && !isHalted && !burst.isUnderWay();
    }

    synchronized Next rest(Runner runner) {
        return queue.hasWork() ? Next.SEARCH : queue.rest(runner, !isHalted) ? Next.WAIT : Next.EXIT;
    }

    /** Gives the running element a chare on its runner's strand. */
    synchronized ResumableChare attach(Runner runner) {
        LocalElement element = requireNonNull(runner.element);
        endSeries(runner, element);
        ResumableChare resumable = chareOf(element);
        resumable.attach(runner.strand);
        runner.attached = resumable;
        if (isHalted) {
            halt(resumable.chare);
        }
        return resumable;
    }

    synchronized void setObject(LocalElement element, @Nullable Object object) {
        if (home.contains(element.position) && !isHalted) {
            residents += (object == null ? 0 : 1) - (element.object == null ? 0 : 1);
        }
        element.object = object;
        hasCloseables |= Closeables.of(object) != null;
    }

    boolean isHalted() {
        return isHalted;
    }

    /** As {@link LocalElements#halt}. */
    void halt(@Nullable Failure cause) {
        List<ResumableChare> dormant = new ArrayList<>();
        List<Runner> idle;
        boolean hasFallenIdle;
        synchronized (this) {
            isHalted = true;
            failure = cause;
            idle = queue.clear();
            openCalls = closers;
            if (hasCloseables) {
                closeAllButRunning();
            }
            if (idleTimer != null) {
                idleTimer.stop();
            }
            table = new ElementTable();
            forwards.clear();
            residents = 0;
            countQueued(-queuedBytes);
            for (Runner runner : queue.runners()) {
                if (runner.element != null) {
                    openCalls++;
                    withChare.remove(runner.element);
                    haltCall(runner);
                }
            }
            List.copyOf(withChare).forEach(element -> dormant.add(requireNonNull(takeChare(element))));
            hasFallenIdle = takeIdleness();
        }
        idle.forEach(Runner::wake);
        dormant.forEach(ResumableChare::end);
        onIdle(hasFallenIdle);
    }

    /** A running element is closed when its call ends. */
    private void closeAllButRunning() {
        Set<@Nullable LocalElement> running = new HashSet<>();
        queue.runners().forEach(runner -> running.add(runner.element));
        Stream.Builder<LocalElement> all = Stream.builder();
        table.forEach(all);
        closeLater(all.build().filter(element -> !running.contains(element)));
    }

    private void haltCall(Runner runner) {
        if (runner.attached != null) {
            halt(runner.attached.chare);
        } else if (failure == null) {
            runner.strand.interrupt();
        }
    }

    private void halt(LocalChare running) {
        if (failure == null) {
            running.stop();
        } else {
            running.set.fail(failure);
            running.strand().wake();
        }
    }

    /** Stops counting the calls that still run after a halt. */
    void abandon() {
        boolean wasCounted;
        synchronized (this) {
            wasCounted = isCounted;
            isCounted = false;
        }
        onIdle(wasCounted);
    }

    /** As {@link Workload#stampIfStill}. */
    synchronized long stampIfStill() {
        boolean isActive = queue.searching() > 0
                || closers > 0
                || queue.hasWork()
                || queue.hasDeferredCalls()
                || queue.runners().stream().anyMatch(runner -> runner.element != null && runner.attached == null);
        return isActive ? Workload.ACTIVE : 2 * begunCalls + openCalls;
    }

    /** Tells whether a call to one of the chosen elements runs, and does not wait for another chare. */
    synchronized boolean isComputing(Predicate<LocalElement> isChosen) {
        return queue.runners().stream().anyMatch(runner -> runner.isComputing() && isChosen.test(runner.element));
    }

    /** Returns the calls that run without a chare. */
    synchronized List<Workload.Running> running() {
        return queue.runners().stream()
                .filter(runner -> runner.element != null && runner.attached == null && !runner.hasReturned)
                .map(runner -> new Workload.Running(runner.address(), runner.strand))
                .toList();
    }

    synchronized long queuedBytes() {
        return queuedBytes;
    }

    synchronized long begunCalls() {
        return begunCalls;
    }

    /** As {@link LocalElements#takeLoad}. */
    synchronized long takeLoad() {
        long nanos = loadNanos;
        loadNanos = 0;
        return nanos;
    }

    synchronized void forgetElementLoads() {
        loadEpoch++;
    }

    synchronized void forEachLoad(LocalElements.LoadVisitor visitor) {
        table.forEach(element -> {
            if (element.loadIn(loadEpoch) > 0) {
                visitor.visit(element.position, element.loadIn(loadEpoch), element.isFixed());
            }
        });
    }

    /** As {@link LocalElements#rehome}. */
    synchronized void rehome(KeyRanges.Range range) {
        home = range;
        forwards.forEach(table::remove);
        forwards.clear();
        for (Runner runner : queue.runners()) {
            if (runner.element != null && !home.contains(runner.element.position)) {
                runningGuests.put(runner.element, requireNonNull(runner.call));
            }
        }
        residents = 0;
        table.forEach(element -> residents += element.object != null && home.contains(element.position) ? 1 : 0);
    }

    /** Adds the chosen entries to a list, without the forwards. */
    synchronized void collect(Predicate<LocalElement> isChosen, List<LocalElement> into) {
        table.forEach(element -> {
            if (element.holder == LocalElement.NOT_FORWARDED && isChosen.test(element)) {
                into.add(element);
            }
        });
    }

    synchronized boolean isEmpty() {
        return table.size() == 0;
    }

    /** Returns the elements that run a call, or have a timer or a watch. */
    synchronized List<LocalElement> bound() {
        return Stream.concat(
                        queue.runners().stream().map(runner -> runner.element).filter(Objects::nonNull),
                        withChare.stream()
                                .filter(element -> requireNonNull(element.chare).hasTimersOrWatches()))
                .distinct()
                .toList();
    }

    /** As {@link LocalElements#stateOf}. */
    synchronized ElementState stateOf(LocalElement element) {
        List<Call> calls = new ArrayList<>(0);
        if (element.chare != null) {
            for (Envelope envelope : element.chare.chare.mailbox.unreadMessages(Integer.MAX_VALUE)) {
                Object payload =
                        envelope.payload() instanceof EndNotification end ? end.open(node) : envelope.payload();
                calls.add(new Call.TaggedMessage(
                        (ChareRef) envelope.source(), envelope.tag(), Values.ofSnapshot(payload)));
            }
        }
        calls.addAll(element.calls());
        return new ElementState(element.key(), element.object instanceof CachedObject ? null : element.object, calls);
    }

    /** As {@link LocalElements#drop}. */
    void drop(LocalElement element) {
        ResumableChare ended;
        boolean hasFallenIdle;
        synchronized (this) {
            if (isHalted) {
                return;
            }
            openCalls -= element.calls().size();
            element.calls().forEach(this::countTaken);
            element.clearCalls();
            if (hasCloseables) {
                closeLater(Stream.of(element));
            }
            setObject(element, null);
            table.remove(element);
            ended = takeChare(element);
            hasFallenIdle = takeIdleness();
        }
        if (ended != null) {
            ended.end();
        }
        onIdle(hasFallenIdle);
    }

    /** As {@link LocalElements#put}. */
    void put(ElementState state, int hash) {
        changeQueue(runQueue -> {
            if (!isHalted && (state.object() != null || !state.calls().isEmpty())) {
                LocalElement element = table.entryOf(state.key(), hash);
                setObject(element, state.object());
                restartIdleTime(element);
                state.calls().forEach(call -> add(element, call));
            }
        });
    }

    synchronized void addForward(Key key, int hash, int holder) {
        if (!isHalted) {
            LocalElement forward = table.entryOf(key, hash);
            forward.holder = holder;
            forwards.add(forward);
        }
    }

    synchronized void setFixed(LocalElement element) {
        element.setFixed();
    }

    /** Returns who waits for the reply to a call that waits or runs here. */
    synchronized List<Caller> callers() {
        List<@Nullable Call> calls = new ArrayList<>();
        queue.runners().forEach(runner -> calls.add(runner.call));
        queue.waiting().forEach(element -> calls.addAll(element.calls()));
        queue.runners().stream()
                .map(runner -> runner.element)
                .filter(Objects::nonNull)
                .forEach(element -> calls.addAll(element.calls()));
        return calls.stream()
                .map(call -> call instanceof Call.Invocation invocation ? invocation.replyTo() : null)
                .filter(Objects::nonNull)
                .toList();
    }

    void releaseAll() {
        changeQueue(RunQueue::releaseAll);
    }
}
