package io.tempo.internal.coordinator;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.recovery.ArrayEvent;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeLostException;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the strand on node 0 that coordinates the job's stepped arrays. Other threads queue new arrays, events and
 * requests here, and the strand passes them to the {@link StepDriver}.
 */
final class StepCoordinator {
    private final NodeContext node;
    private final CoordinatorServices services;
    private final Queue<SteppedArray> created = new ConcurrentLinkedQueue<>();
    private final Queue<ArrayEvent> events = new ConcurrentLinkedQueue<>();
    private final Queue<QuiescenceRequest> quiescenceRequests = new ConcurrentLinkedQueue<>();
    private final Map<Id, RollbackGuard> guards = new ConcurrentHashMap<>();

    /** Counts the arrays that are made and have not ended. */
    private final AtomicInteger running = new AtomicInteger();

    private volatile Signal<Boolean> wakeUp = new Signal<>();
    private volatile @Nullable StepDriver driver;
    private final AtomicBoolean isStarted = new AtomicBoolean();
    private final Queue<Consumer<MembershipChanges>> changeRequests = new ConcurrentLinkedQueue<>();

    /** Work that a join or a leave has for this strand. If a node is lost meanwhile, it runs again after the recovery. */
    interface Change<T> {
        T apply(MembershipChanges changes) throws IOException;
    }

    /** @param losses how many nodes were lost when the main chare began to wait */
    private record QuiescenceRequest(int losses, Signal<Boolean> isNoted) {}

    StepCoordinator(CoordinatorServices services) {
        this.node = services.node();
        this.services = services;
        services.rpc().on(ArrayEvent.class, this::onEvent);
        services.membership().onLoss(lost -> wake());
        services.participants().logs().order.onProgress(this::wake);
        services.checkpointRequests().addSaver(this::hasRunningArrays, this::wake);
    }

    /** Only the main chare calls it. */
    void start(SteppedArray array) {
        guards.put(array.id(), array.guard);
        countRunning();
        created.add(array);
        startOrWake();
    }

    private void startOrWake() {
        if (!isStarted.getAndSet(true)) {
            services.tasks().start("step coordinator", this::run);
        }
        wake();
    }

    /** Blocks the caller until this strand has made the change, between two of its own operations. */
    <T> T call(Change<T> change, BackgroundTask caller) {
        Signal<Supplier<T>> outcome = new Signal<>();
        changeRequests.add(changes -> {
            try {
                T result = change.apply(changes);
                outcome.fire(() -> result);
            } catch (IOException e) {
                outcome.fire(() -> {
                    throw new TempoException(ErrorText.describe(e) + ".", e);
                });
            }
        });
        startOrWake();
        return caller.await(outcome, () -> "for the stepped arrays").get();
    }

    void countRunning() {
        running.incrementAndGet();
        services.termination().countStart();
    }

    void countEnded() {
        running.decrementAndGet();
        services.checkpointRequests().refuseIfNothingRuns();
        services.termination().countEnd();
    }

    boolean hasRunningArrays() {
        return running.get() > 0;
    }

    RollbackGuard guardOf(Id array) {
        return requireNonNull(guards.get(array));
    }

    private void onEvent(ArrayEvent event) {
        RollbackGuard guard = guards.get(event.array());
        if (event instanceof ArrayEvent.InputLogged && guard != null) {
            guard.warnIfSenderStartedOver();
        }
        events.add(event);
        wake();
    }

    /**
     * Notes a quiescence for later rollbacks. The signal fires with false, and the caller must wait again, if a node
     * has been lost meanwhile or earlier quiescences are still being repeated.
     */
    Signal<Boolean> noteQuiescence(int lossesBefore) {
        QuiescenceRequest request = new QuiescenceRequest(lossesBefore, new Signal<>());
        quiescenceRequests.add(request);
        wake();
        return request.isNoted;
    }

    void wake() {
        wakeUp.fire(true);
    }

    /** Lets another job use the checkpoint folder. */
    void close() {
        StepDriver started = driver;
        if (started != null) {
            started.close();
        }
    }

    /**
     * Marks the coordinator as working or idle. While it works, all chares may be waiting for it, and that must not
     * look like a deadlock.
     */
    private void setBusy(boolean isBusy) {
        services.job().countBackgroundWork(isBusy);
    }

    private void run(BackgroundTask task) {
        LiveNodes nodes = new LiveNodes(task, services.nodeTasks(), services.membership());
        StepDriver arrays = new StepDriver(this, services, nodes, events);
        driver = arrays;
        setBusy(true);
        try {
            while (true) {
                Signal<Boolean> woken = new Signal<>();
                wakeUp = woken;
                await(task, woken, work(nodes, arrays));
            }
        } catch (ChareStoppedError | PeerFailedException jobIsOver) {
            // Nothing to report: a chare that waits for an array learns from its own node that the job is over.
        } finally {
            created.forEach(arrays::add);
            arrays.abandon();
            setBusy(false);
        }
    }

    /** Does all the work that is due, and returns the nanoseconds until more is due. */
    private long work(LiveNodes nodes, StepDriver arrays) {
        try {
            arrays.recoverIfNodeIsLost();
            for (SteppedArray array = created.poll(); array != null; array = created.poll()) {
                arrays.add(array);
            }
            for (Consumer<MembershipChanges> request = changeRequests.peek();
                    request != null;
                    request = changeRequests.peek()) {
                arrays.takeEvents();
                request.accept(arrays.changes);
                changeRequests.remove();
            }
            long waitNanos = arrays.advance();
            for (QuiescenceRequest request = quiescenceRequests.peek();
                    request != null;
                    request = quiescenceRequests.peek()) {
                request.isNoted.fire(request.losses == nodes.losses() && arrays.noteQuiescence());
                quiescenceRequests.remove();
            }
            return waitNanos;
        } catch (NodeLostException | OutOfMemoryError tryAgain) {
            return 0;
        }
    }

    private void await(BackgroundTask task, Signal<Boolean> woken, long nanos) {
        Wait wait = () -> "for the stepped arrays";
        task.checkStopped();
        task.checkPeers();
        if (nanos == Long.MAX_VALUE) {
            setBusy(false);
            try {
                task.await(woken, wait);
            } finally {
                setBusy(true);
            }
        } else if (nanos > 0) {
            task.await(woken, wait, node.deadlineAfter(Duration.ofNanos(nanos)));
        }
    }
}
