package io.tempo.internal.steal;

import io.tempo.internal.address.Id;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The forks on this node that the chares of stepped arrays have made. Checkpoints and rollbacks know only chares, so
 * they first have an array's forks begin.
 */
public final class OwnedForks {
    private final Set<Id> unqueued = ConcurrentHashMap.newKeySet();
    private final Map<Id, Activity> activities = new ConcurrentHashMap<>();

    private final AtomicInteger jobRollbacks = new AtomicInteger();

    private volatile boolean queuesNone;

    /** It is set before the network starts. */
    private Runnable beginQueued = () -> {};

    /** How many of an array's forks and reports wait on this node, and how often that has changed. */
    private record Activity(long waiting, long changes) {
        static final Activity NONE = new Activity(0, 0);

        Activity plus(Activity other) {
            return new Activity(waiting + other.waiting, changes + other.changes);
        }
    }

    void onStopQueueing(Runnable action) {
        beginQueued = action;
    }

    /**
     * Begins the array's queued forks, and from now on each one as soon as it is made or arrives. Once every node has done
     * this and then drained its links, each of the array's forks is a chare or has ended.
     */
    public void stopQueueing(Id array) {
        // Mark the array first. A fork that enters the queue too late to be found there then sees the mark.
        unqueued.add(array);
        beginQueued.run();
    }

    public void resumeQueueing(Id array) {
        unqueued.remove(array);
    }

    /** Turns {@link #stopQueueing} on or off for all forks, whoever has made them. */
    public void setQueueingNone(boolean isOn) {
        queuesNone = isOn;
        beginQueued.run();
    }

    /** Says that the whole job goes back to a checkpoint, so that no fork from before may run again. */
    public void onJobRollback() {
        jobRollbacks.incrementAndGet();
    }

    int jobRollbacks() {
        return jobRollbacks.get();
    }

    boolean mustBeginAtOnce(Fork.Lineage lineage) {
        return queuesNone || (lineage.owner() != null && unqueued.contains(lineage.owner()));
    }

    void countWaiting(Fork.Lineage lineage, int change) {
        if (lineage.owner() != null) {
            activities.merge(lineage.owner(), new Activity(change, 1), Activity::plus);
        }
    }

    /**
     * Returns a number that changes whenever one of the array's forks, or a report of one, passes this node. Returns
     * nothing if one waits here now.
     */
    public OptionalLong readActivity(Id array) {
        Activity activity = activities.getOrDefault(array, Activity.NONE);
        return activity.waiting > 0 ? OptionalLong.empty() : OptionalLong.of(activity.changes);
    }
}
