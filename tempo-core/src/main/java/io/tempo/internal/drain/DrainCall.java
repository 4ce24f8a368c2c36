package io.tempo.internal.drain;

import io.tempo.internal.cluster.Network;
import io.tempo.internal.collective.Collective;
import io.tempo.internal.collective.algorithm.DisseminationBarrier;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.sync.Waiter;
import io.tempo.internal.team.Rendezvous;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code drain}. It runs while the members handle their messages, and ends when no node has work left.
 *
 * <pre>
 * messages  three barriers, and at most a probe and its answer for each message between two nodes
 * </pre>
 */
final class DrainCall extends Collective<@Nullable Void> {
    /*
     * After the first barrier, all that the members sent before they entered has arrived. After the second, all work that
     * the members have caused is done. The nodes then close, and the third barrier keeps every member from returning and
     * sending until all have.
     *
     * A message from outside the collection can give a node new work at any moment, and its handler may send to other
     * members. The third barrier reports such work, and the nodes then open again and go back to the second.
     */

    private static final Call CALL = Call.of("drain", Call.NONE);

    private final Rendezvous rendezvous;
    private final NodeActivity activity;
    private final Network network;

    DrainCall(Rendezvous rendezvous, NodeActivity activity, Network network) {
        super(rendezvous.team.localRank, CALL);
        this.rendezvous = rendezvous;
        this.activity = activity;
        this.network = network;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        Waiter leader = rendezvous.team.nonBlockingLeader();
        int step = 0;
        if (port.ranks() > 1) {
            network.awaitDrained(leader);
            DisseminationBarrier.any(port, step++, false);
        }
        while (!rendezvous.isOver()) {
            leader.await(activity.settle(), new DrainWait(rendezvous));
            DisseminationBarrier.any(port, step++, false);
            if (!DisseminationBarrier.any(port, step++, activity.close())) {
                break;
            }
            activity.reopen();
        }
        return null;
    }

    @Override
    public @Nullable Void finish(@Nullable Object shared) {
        return null;
    }
}
