package io.tempo.internal.steal;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.spawn.ChareLauncher;
import io.tempo.internal.spawn.SpawnListener;
import io.tempo.internal.spawn.Spawner;

/** The parts of a node that work stealing uses. */
public record StealServices(
        ChareServices chares,
        Membership membership,
        Network network,
        LostNodes lostNodes,
        DeathWatch deathWatch,
        Spawner spawner,
        ChareLauncher launcher,
        SpawnListener listener,
        OwnedForks owned) {
    NodeContext node() {
        return chares.node();
    }
}
