package io.tempo.internal.spawn;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.TerminationDetector;
import io.tempo.internal.sync.Signal;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Finds the least loaded node. */
public final class LoadProbe {
    private static final int NODES_COMPARED = 8;

    private final NodeContext node;
    private final Rpc rpc;
    private final TerminationDetector termination;

    /** Rotates the node that is asked first. That node also wins a tie. */
    private final AtomicInteger turn = new AtomicInteger();

    private record Load(int node, double runningPerCore, int creations) {}

    public LoadProbe(NodeContext node, Rpc rpc, TerminationDetector termination) {
        this.node = node;
        this.rpc = rpc;
        this.termination = termination;
        rpc.onRequest(ReadLoad.class, request -> Signal.fired(load(request)));
    }

    /**
     * Returns the least loaded of a few nodes. Each request arrives after this node's earlier creations, so the answers
     * include them.
     */
    public int leastLoaded(LocalChare caller) {
        int first = turn.getAndIncrement();
        int[] asked = IntStream.range(0, Math.min(NODES_COMPARED, node.count()))
                .map(offset -> Math.floorMod(node.index() + first + offset, node.count()))
                .toArray();
        return caller
                .await(
                        rpc.askEach(asked, new ReadLoad(node.index(), caller.driver == null)),
                        () -> "for the nodes' loads")
                .stream()
                .min(Comparator.comparingDouble(Load::runningPerCore).thenComparingInt(Load::creations))
                .orElseThrow()
                .node();
    }

    private record ReadLoad(int asker, boolean isAskerRunnable) implements Request<Load> {
        @Override
        public Load answerOfLostNode() {
            return new Load(asker, Double.MAX_VALUE, 0);
        }
    }

    /** The asking chare does not count as load, since it will most likely wait for the result next. */
    private Load load(ReadLoad request) {
        int running = node.scheduler().runnable() - (request.asker == node.index() && request.isAskerRunnable ? 1 : 0);
        return new Load(node.index(), (double) running / node.scheduler().parallelism(), termination.running());
    }
}
