package io.tempo.internal.testing;

import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ArrayManager;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.JobAborter;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.job.TerminationDetector;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.settings.Settings;
import io.tempo.internal.team.CollectivePackets;
import io.tempo.internal.team.CollectiveState;
import io.tempo.internal.team.TeamServices;
import io.tempo.spi.Environment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;

/** The lowest parts of one node, which nearly every class needs. A test builds the higher parts that it is about. */
public final class NodeParts {
    public final NodeContext context;
    public final Membership membership;
    public final Network network;
    public final Rpc rpc;
    public final JobState job = new JobState();
    public final FailureRegistry failures;
    public final TerminationDetector termination;
    public final LostNodes lostNodes;
    public final ChareServices chares;
    public final Directory directory;
    public final ArrayManager arrays = new NoManagedArrays();
    public final DeathWatch deathWatch;

    /** The packets that did not fit into the heap, and that no handler took in their place. */
    public final List<Oversized> droppedPackets = new ArrayList<>();

    private BiConsumer<Integer, String> lossHandler = this::goOnWithout;

    NodeParts(Environment environment, Settings settings, IntPredicate isCutOff) {
        context = NodeContext.of(environment, settings);
        membership = new Membership(context.count());
        network = new Network(context, environment.wire(), membership);
        rpc = new Rpc(context, network, membership);
        failures = new FailureRegistry(context, rpc, job);
        termination = new TerminationDetector(context, membership, rpc);
        lostNodes = new LostNodes(context, membership);
        chares = new ChareServices(
                context, rpc, job, failures, new JobAborter(context, network, rpc, job, failures), termination);
        directory = new Directory(chares);

        deathWatch = new DeathWatch(chares, directory, lostNodes, arrays);
        chares.aborter().start(directory);
        network.start(new Network.FaultListener() {
            @Override
            public void onHeapFull() {
                throw new AssertionError("A link has run out of heap.");
            }

            @Override
            public void onPacketDropped(Oversized packet) {
                droppedPackets.add(packet);
            }

            @Override
            public void onNodeLost(int peer, String reason) {
                // A link gives its peer up if a handler throws, and that must not pass unnoticed.
                if (!isCutOff.test(peer)) {
                    throw new AssertionError("Node " + peer + " is lost: " + reason);
                }
                lossHandler.accept(peer, reason);
            }
        });
    }

    /** Replaces what this node does when it loses another. By default it goes on without that node. */
    public void onNodeLost(BiConsumer<Integer, String> handler) {
        lossHandler = handler;
    }

    private void goOnWithout(int lost, String reason) {
        lostNodes.add(lost, reason);
        directory.giveUpOnCreationsOf(lost);
        membership.remove(lost);
    }

    /** Makes this node's chares of a creation. They take messages, and stay alive until the test runs or stops them. */
    public ChareSet create(Ref ref) {
        return directory.create(
                ref,
                null,
                set -> new CollectiveState(
                        set,
                        new TeamServices(
                                new AlgorithmTable(context.config()),
                                new CollectivePackets(context.job(), context.count()),
                                network,
                                rpc,
                                deathWatch)));
    }
}
