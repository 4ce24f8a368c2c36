package io.tempo.internal.messaging;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.job.JobState;
import io.tempo.internal.mailbox.Envelope;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Tells this node's chares which nodes are alive, and sends those that watch a message after each change. */
public final class NodeWatch {
    private final NodeContext node;
    private final Membership membership;
    private final JobState job;
    private final Timers timers;

    /** Guarded by this. So each watcher gets the lists in the order in which they were true. */
    private final Set<Watch> watches = new LinkedHashSet<>();

    private static final class Watch {
        final LocalChare watcher;
        final ChareRef address;
        final Tag<List<Integer>> tag;
        List<Integer> known;

        Watch(LocalChare watcher, ChareRef address, Tag<List<Integer>> tag, List<Integer> known) {
            this.watcher = watcher;
            this.address = address;
            this.tag = tag;
            this.known = known;
        }
    }

    public NodeWatch(NodeContext node, Membership membership, JobState job, Timers timers) {
        this.node = node;
        this.membership = membership;
        this.job = job;
        this.timers = timers;
        membership.onLoss(lost -> notifyWatchers());
    }

    public List<Integer> liveNodes() {
        return List.copyOf(Arrays.stream(membership.active()).boxed().toList());
    }

    /** Starts a watch that ends with the watcher's {@link LocalChare#scope}. */
    public void watch(LocalChare watcher, ChareRef address, Tag<List<Integer>> tag) {
        if (node.isAlone()) {
            return;
        }
        Watch watch;
        synchronized (this) {
            watch = new Watch(watcher, address, tag, liveNodes());
            watches.add(watch);
        }
        Runnable endExpectation = timers.expectOutsideEvent();
        watcher.scope().subscribe(outcome -> {
            synchronized (this) {
                watches.remove(watch);
            }
            endExpectation.run();
        });
    }

    /** Sends the live nodes to each watcher that knows others. */
    public synchronized void notifyWatchers() {
        if (watches.isEmpty() || job.aborted.hasFired()) {
            return;
        }
        List<Integer> live = liveNodes();
        for (Watch watch : watches) {
            if (!watch.known.equals(live)) {
                watch.known = live;
                watch.watcher.mailbox.deliver(new Envelope(watch.address.context(), watch.address, watch.tag, live));
            }
        }
    }
}
