package io.tempo.internal.context;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.spawn.NameRegistry;
import io.tempo.internal.testing.NodeParts;

/** Makes contexts that can receive, sleep and hold names. The services for all other calls are missing. */
final class Contexts {
    private Contexts() {}

    /** Call it at most once for each node. */
    static ChareContext of(NodeParts node, LocalChare chare) {
        StepControl noSteps = new StepControl() {
            @Override
            public void onClockRead(LocalChare reader) {}

            @Override
            public void onRegistered(ChareRef registrar, String name, ChareRef named) {}

            @Override
            public boolean requestMove(ChareRef member, int targetNode) {
                return false;
            }
        };
        NameRegistry names = new NameRegistry(node.rpc, node.deathWatch);
        ContextServices services = new ContextServices(
                null,
                null,
                node.deathWatch,
                null,
                null,
                node.failures,
                null,
                null,
                null,
                null,
                names,
                null,
                null,
                null,
                noSteps);
        return new ChareContext(services, chare, chare.ref);
    }
}
