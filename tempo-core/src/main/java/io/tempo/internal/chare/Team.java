package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.collective.Site;
import org.jspecify.annotations.Nullable;

/** The members of one collection that live on this node, and so meet for its collectives. */
final class Team {
    final Branch branch;
    final CollectionRef collection;
    final Site site;
    private @Nullable Deputy deputy;

    Team(Branch branch, CollectionRef collection) {
        this.branch = branch;
        this.collection = collection;
        this.site = new Site(branch.node.codec, branch.node.algorithms, collection.roster(), branch.node.index);
    }

    /** Call it once, and give the meeting to every member. Each meeting leads to the next, so nothing else keeps it. */
    Meeting firstMeeting() {
        return new Meeting(this, 1);
    }

    /** Returns -1 for a chare of this branch that is not in the team. */
    int slotOf(ChareRef chare) {
        int index = collection.indexOf(chare.inContext(collection.context()));
        return index < 0 ? -1 : collection.roster().slotOf(index);
    }

    ChareRef memberIn(int slot) {
        return collection.at(site.member(slot));
    }

    synchronized Deputy deputy() {
        if (deputy == null) {
            deputy = new Deputy(this);
        }
        return deputy;
    }
}
