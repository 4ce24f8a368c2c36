package io.tempo.internal.chare;

import java.util.Comparator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Finds the least loaded node. */
final class LoadProbe {
    private static final int NODES_COMPARED = 8;

    private final Node node;

    /** Moves the first node asked, which is also the one that wins a tie. */
    private final AtomicInteger turn = new AtomicInteger();

    private record Load(int node, double runningPerCore, int creations) {}

    LoadProbe(Node node) {
        this.node = node;
    }

    /** The request travels behind this node's earlier creations, so the answers count them. */
    int leastLoaded(LocalChare caller) {
        int first = turn.getAndIncrement();
        int[] asked = IntStream.range(0, Math.min(NODES_COMPARED, node.count))
                .map(offset -> Math.floorMod(node.index + first + offset, node.count))
                .toArray();
        return caller
                .await(
                        node.peers.askAll(asked, new HowBusy(node.index, caller.driver == null)),
                        () -> "for the nodes' loads")
                .stream()
                .min(Comparator.comparingDouble(Load::runningPerCore).thenComparingInt(Load::creations))
                .orElseThrow()
                .node();
    }

    /** The asker does not count, as it likely waits for the result next. */
    private record HowBusy(int asker, boolean isAskerRunnable) implements Request<Load> {
        @Override
        public Signal<Load> answerOn(Node node) {
            int running = node.scheduler.runnable() - (asker == node.index && isAskerRunnable ? 1 : 0);
            return Signal.fired(
                    new Load(node.index, (double) running / node.scheduler.parallelism(), node.census.sets()));
        }

        @Override
        public Load answerOfLostNode() {
            return new Load(asker, Double.MAX_VALUE, 0);
        }
    }
}
