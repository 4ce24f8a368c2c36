package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.collective.base.LocalRank;
import org.jspecify.annotations.Nullable;

/** The members of one collection that live on this node, and so meet for its collectives. */
final class Team {
    final ChareSet set;
    final CollectionRef collection;
    final LocalRank localRank;
    private @Nullable ProgressWorker worker;

    Team(ChareSet set, CollectionRef collection) {
        this.set = set;
        this.collection = collection;
        this.localRank = new LocalRank(set.node.codec, set.node.algorithms, collection.rankMap(), set.node.index);
    }

    /** Call it once, and give the rendezvous to every member. Each rendezvous leads to the next, so nothing else keeps it. */
    Rendezvous firstRendezvous() {
        return new Rendezvous(this, 1);
    }

    /** Returns -1 for a chare of this chare set that is not in the team. */
    int slotOf(ChareRef chare) {
        int index = collection.indexOf(chare.inContext(collection.context()));
        return index < 0 ? -1 : collection.rankMap().slotOf(index);
    }

    ChareRef memberIn(int slot) {
        return collection.at(localRank.member(slot));
    }

    synchronized ProgressWorker worker() {
        if (worker == null) {
            worker = new ProgressWorker(this);
        }
        return worker;
    }
}
