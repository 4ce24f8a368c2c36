package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.DeadlockException;
import io.tempo.spi.Strand;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A thread that waits on a node without being one of its chares, for one wait. */
final class ExternalWaiter extends Waiter implements AutoCloseable {
    final Thread thread = Thread.currentThread();
    final long serial;
    private final Strand strand;
    private volatile @Nullable String deadlock;
    private final Signal<Boolean>.Subscription aborted;

    /** The hosted chare whose driver this thread is. */
    private final @Nullable ExternalDriver driven;

    ExternalWaiter(LocalChare owner) {
        super(owner.node);
        driven = Stream.concat(
                        Stream.of(owner, node.main()),
                        node.directory.hosted().stream().map(set -> set.chareInSlot(0)))
                .filter(chare -> chare != null && !chare.hasEnded())
                .map(chare -> chare.driver)
                .filter(driver -> driver != null && thread.equals(driver.thread))
                .findFirst()
                .orElse(null);
        Strand borrowed = node.scheduler.borrowedStrand();
        strand = borrowed;
        aborted = node.aborted.subscribe(ignored -> borrowed.wake());
        serial = node.cycles.nextSerial();
        if (driven != null) {
            driven.setStandIn(this);
        } else {
            node.cycles.hostThreads().put(serial, this);
        }
    }

    @Override
    Strand strand() {
        return strand;
    }

    @Override
    void checkStopped() {
        if (driven != null) {
            driven.checkNoDeadlock();
        }
        String report = deadlock;
        if (report != null) {
            throw new DeadlockException(report);
        }
        if (node.shutdown.hasStoppedChares()) {
            if (driven != null) {
                throw new ChareStoppedError("The job was closed.");
            }
            throw NodeRegistry.closed("this call");
        }
    }

    /** Makes the wait throw. Any thread may call it. */
    void failByDeadlock(String report) {
        deadlock = report;
        strand.wake();
    }

    @Override
    void checkPeers() {
        node.failures.checkNoNodeLost(true);
    }

    @Override
    public void close() {
        aborted.cancel();
        if (driven != null) {
            driven.setStandIn(null);
        } else {
            node.cycles.hostThreads().remove(serial);
        }
    }
}
