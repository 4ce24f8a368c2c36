package io.tempo.internal.team;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import java.util.ArrayList;
import java.util.List;

/**
 * Aborts a call if a member of its team ends without having entered it. While all chares of the set are alive, this
 * costs one subscription. After that it costs one for each absent member, so that a member's end concerns only the calls
 * of its own teams.
 */
final class MemberEndWatch {
    private final Rendezvous call;
    private final Signal<Boolean>.Subscription firstEnd;

    // Guarded by this.
    private final List<Signal<Outcome>.Subscription> absentMembers = new ArrayList<>(0);
    private boolean isCancelled;

    MemberEndWatch(Rendezvous call) {
        this.call = call;
        this.firstEnd = call.team.firstEnd.subscribe(ignored -> watchAbsentMembers());
    }

    private void watchAbsentMembers() {
        Team team = call.team;
        for (int slot = 0; slot < team.localRank.slots() && !call.isOver(); slot++) {
            if (!call.hasArrived(slot)) {
                watch(slot, team.memberIn(slot));
            }
        }
    }

    private void watch(int slot, ChareRef member) {
        LocalChare chare = call.team.set.chare(member.index());
        if (chare == null) {
            call.memberEnded(slot);
            return;
        }
        Signal<Outcome>.Subscription subscription = chare.ending.subscribe(outcome -> call.memberEnded(slot));
        synchronized (this) {
            if (!isCancelled) {
                absentMembers.add(subscription);
                return;
            }
        }
        subscription.cancel();
    }

    void cancel() {
        firstEnd.cancel();
        synchronized (this) {
            isCancelled = true;
        }
        absentMembers.forEach(subscription -> subscription.cancel());
    }
}
