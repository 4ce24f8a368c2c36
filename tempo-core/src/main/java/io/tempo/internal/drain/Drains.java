package io.tempo.internal.drain;

import io.tempo.internal.address.Id;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.team.Rendezvous;
import io.tempo.internal.team.Team;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Runs the drains of this node's members, and passes each probe from another node to the drain that it is for. */
public final class Drains {
    private final Network network;
    private final Rpc rpc;
    private final Map<Probe, NodeActivity> running = new ConcurrentHashMap<>();

    /** What a member does with a message. */
    public interface Handler {
        void handle(Envelope envelope) throws Exception;
    }

    /** See {@link NodeActivity#onProbe}. It names one drain. */
    private record Probe(Id collection, long context, long callNumber) implements Request<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return false;
        }
    }

    public Drains(Network network, Rpc rpc) {
        this.network = network;
        this.rpc = rpc;
        rpc.onRequest(Probe.class, probe -> {
            // No probe leaves before all members have entered. So without an entry, the drain is over or has no members
            // here.
            NodeActivity activity = running.get(probe);
            return activity == null ? Signal.fired(true) : activity.onProbe();
        });
    }

    /** Does one member's part in a drain, and blocks until the drain is over. */
    public void run(LocalChare member, int slot, Rendezvous call, Patterns<?> patterns, Handler handler)
            throws Exception {
        Team team = call.team;
        Probe probe = new Probe(team.collection.id(), team.collection.context(), call.number);
        NodeActivity activity = running.computeIfAbsent(
                probe, unused -> new NodeActivity(team.localRank.slots(), host -> rpc.ask(host, probe)));
        try {
            Object unused = call.enterAsync(member, slot, new DrainCall(call, activity, network));
            new DrainLoop(member, call, activity, patterns).run(handler);
        } finally {
            // This does nothing unless the member leaves early.
            call.abort(member.ref);
            if (running.remove(probe, activity)) {
                activity.end();
            }
        }
    }
}
