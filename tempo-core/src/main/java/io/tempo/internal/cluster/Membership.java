package io.tempo.internal.cluster;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Which nodes of the job are alive, as this node knows it. */
public final class Membership {
    /** The node that runs the main chare and makes the job's decisions. The job ends if it is lost. */
    public static final int COORDINATOR = 0;

    private final int nodes;
    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();
    private final List<IntConsumer> lossListeners = new CopyOnWriteArrayList<>();

    public Membership(int nodes) {
        this.nodes = nodes;
    }

    /** Returns the nodes that are not lost, in ascending order. */
    public int[] live() {
        return IntStream.range(0, nodes).filter(node -> !isLost(node)).toArray();
    }

    public int liveCount() {
        return nodes - lost.size();
    }

    public boolean isLost(int node) {
        return !lost.isEmpty() && lost.contains(node);
    }

    /** Listeners run in the order added, after the node has left {@link #live}. They must not block. */
    public void onLoss(IntConsumer listener) {
        lossListeners.add(listener);
    }

    public void remove(int node) {
        if (lost.add(node)) {
            lossListeners.forEach(listener -> listener.accept(node));
        }
    }
}
