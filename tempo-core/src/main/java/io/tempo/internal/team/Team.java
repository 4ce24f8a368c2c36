package io.tempo.internal.team;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.settings.Algorithm;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import org.jspecify.annotations.Nullable;

/** The members of one collection or split that are on this node. They enter each collective call at one rendezvous. */
public final class Team {
    /** A team that makes fewer calls than this would not gain enough for the memory of a {@link SpinAllreduce}. */
    private static final int CALLS_BEFORE_SPINNING = 8;

    public final ChareSet set;
    final CollectiveState state;
    public final CollectionRef collection;
    public final LocalRank localRank;
    final TreeShape shape;
    final BlockSpin spin;

    /** Fires when the first chare of the set has ended, whether or not it is in this team. */
    final Signal<Boolean> firstEnd;

    private final boolean maySpin;
    private volatile @Nullable SpinAllreduce spinAllreduce;
    private @Nullable ProgressWorker worker;

    public Team(ChareSet set, CollectionRef collection) {
        this.set = set;
        this.state = CollectiveState.of(set);
        this.collection = collection;
        this.localRank =
                new LocalRank(set.node.codec(), state.services.algorithms(), collection.rankMap(), set.node.index());
        this.shape = new TreeShape(localRank.slots(), set.node.scheduler().parallelism());
        this.spin = new BlockSpin(shape, set.node.scheduler());
        this.firstEnd = state.firstEndNear(collection.at(localRank.member(0)));
        // A trace needs the order of the arrivals, and a forced algorithm may have to refuse a call.
        this.maySpin = localRank.ranks() == 1
                && shape.slots > 1
                && shape.blockSize == 1
                && shape.nodes.size() == 1
                && set.node.recorder() == null
                && localRank.algorithms().allreduce(1, 0) == Algorithm.RECURSIVE_DOUBLING;
    }

    /** Call it once, and give the result to every member. Each rendezvous links to the next, so the team keeps none. */
    public Rendezvous firstRendezvous() {
        return new Rendezvous(this, 1);
    }

    /** Returns null unless members should try a {@link SpinAllreduce} before the rendezvous with this serial number. */
    public @Nullable SpinAllreduce spinAllreduceFor(long serial) {
        if (spinAllreduce == null && maySpin && serial > CALLS_BEFORE_SPINNING) {
            synchronized (this) {
                if (spinAllreduce == null) {
                    spinAllreduce = new SpinAllreduce(localRank.slots());
                }
            }
        }
        return spinAllreduce;
    }

    ChareRef memberIn(int slot) {
        return collection.at(localRank.member(slot));
    }

    /** Returns the waiter that leads this team's non-blocking calls. */
    public Waiter nonBlockingLeader() {
        return worker();
    }

    synchronized ProgressWorker worker() {
        if (worker == null) {
            worker = new ProgressWorker(this);
        }
        return worker;
    }
}
