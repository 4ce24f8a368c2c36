package io.tempo.internal.job;

import io.tempo.internal.address.Id;
import io.tempo.internal.sync.Signal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Whether the job is running, closing, stopped or failed, as this node knows it. */
public final class JobState {
    /** Fires when the job's chares are stopped or the job has failed. Either ends every wait. */
    public final Signal<Boolean> aborted = new Signal<>();

    private final AtomicInteger backgroundWork = new AtomicInteger();
    private final AtomicInteger openFutures = new AtomicInteger();
    private final List<Workload> workloads = new CopyOnWriteArrayList<>();
    private final Map<Id, Signal<Boolean>> nextRollbacks = new ConcurrentHashMap<>();
    private volatile boolean isClosing;
    private volatile boolean isStopped;
    private volatile @Nullable Failure failure;

    /** Tells whether the job has begun to close. Its chares may still run. */
    public boolean isClosing() {
        return isClosing;
    }

    public void markClosing() {
        isClosing = true;
    }

    /** Tells whether closing has reached the stage at which every chare counts as stopped. */
    public boolean isStopped() {
        return isStopped;
    }

    public void markStopped() {
        isClosing = true;
        isStopped = true;
    }

    /** Tells whether the whole job has failed, by a lost node or a full heap. */
    public boolean hasFailed() {
        return failure != null;
    }

    @Nullable
    public Failure failure() {
        return failure;
    }

    void markFailed(Failure cause) {
        failure = cause;
    }

    /**
     * Notes that the runtime has begun or ended work that may wake a chare. No deadlock is reported during such work.
     */
    public void countBackgroundWork(boolean hasBegun) {
        backgroundWork.addAndGet(hasBegun ? 1 : -1);
    }

    /** Notes that {@code toFuture} has made a future on this node, or that its callbacks have run. */
    public void countFuture(boolean isOpen) {
        openFutures.addAndGet(isOpen ? 1 : -1);
    }

    public boolean hasOpenFutures() {
        return openFutures.get() > 0;
    }

    /** Fires when the next rollback of a stepped array has stopped its chares on this node. */
    public Signal<Boolean> nextRollbackOf(Id array) {
        return nextRollbacks.computeIfAbsent(array, id -> new Signal<>());
    }

    public void onRollback(Id array) {
        Optional.ofNullable(nextRollbacks.remove(array)).ifPresent(rollback -> rollback.fire(true));
    }

    public void addWorkload(Workload workload) {
        workloads.add(workload);
    }

    public List<Workload> workloads() {
        return workloads;
    }

    /** As {@link Workload#stampIfStill}, for all of this node's workloads. */
    public long workloadStamp() {
        return Workload.sum(workloads.stream().mapToLong(Workload::stampIfStill));
    }

    /** As {@link Workload#stampIfStill(Id)}, for all workloads. */
    public long workloadStamp(Id owner) {
        return Workload.sum(workloads.stream().mapToLong(workload -> workload.stampIfStill(owner)));
    }

    public boolean hasBackgroundWork() {
        return backgroundWork.get() > 0;
    }
}
