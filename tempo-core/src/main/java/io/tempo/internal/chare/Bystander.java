package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.spi.Strand;

/** A thread that waits on a node without being one of its chares, for one wait. */
final class Bystander extends Waiter implements AutoCloseable {
    private final Strand strand;
    private final Signal<Boolean>.Subscription doom;

    Bystander(Node node) {
        super(node);
        Strand borrowed = node.scheduler.borrowedStrand();
        strand = borrowed;
        doom = node.doom.subscribe(ignored -> borrowed.wake());
    }

    @Override
    Strand strand() {
        return strand;
    }

    @Override
    void checkStopped() {
        if (node.shutdown.hasStoppedChares()) {
            throw new ChareStoppedError("The job was closed.");
        }
    }

    @Override
    void checkPeers() {
        node.failures.checkNoNodeLost(true);
    }

    @Override
    public void close() {
        doom.cancel();
    }
}
