package io.tempo.simulator;

import static java.util.Objects.requireNonNull;

import io.tempo.spi.Admissions;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Lets simulated nodes join the running job and leave it, when the program or a fault asks for that. */
final class SimulatedAdmissions implements Admissions {
    private final IntSupplier startNode;
    private volatile @Nullable Listener listener;

    /** {@code startNode} starts a worker with the next index, and returns that. */
    SimulatedAdmissions(IntSupplier startNode) {
        this.startNode = startNode;
    }

    @Override
    public void listen(Listener runtime) {
        listener = runtime;
    }

    @Override
    public synchronized CompletionStage<Integer> startWorker() {
        return CompletableFuture.completedStage(admit());
    }

    private int admit() {
        int node = startNode.getAsInt();
        requireNonNull(listener).onAdmitted(node);
        return node;
    }

    /** Has a worker ask for a place, as {@code tempo node} does. Nothing happens if the job has no room. */
    synchronized void join() {
        Listener runtime = listener;
        if (runtime != null && runtime.refusal() == null) {
            admit();
        }
    }

    synchronized void leave(int node) {
        Listener runtime = listener;
        if (runtime != null) {
            runtime.onLeaveWanted(node);
        }
    }
}
