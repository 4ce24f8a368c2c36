package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.DeadlockException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import org.jspecify.annotations.Nullable;

/** One wait, such as for a {@link Pending}, by a thread that runs no chare's body. */
public final class ExternalWaiter extends Waiter implements AutoCloseable {
    final Thread thread = Thread.currentThread();
    public final long serial;
    private final ChareServices services;
    private final Strand strand;
    private volatile @Nullable String deadlock;
    private final Signal<Boolean>.Subscription aborted;

    /** Null unless this thread drives the main chare or an inbox. If it does, the wait counts as that chare's wait. */
    private final @Nullable LocalChare chare;

    private final @Nullable ExternalDriver driven;

    /** {@code owner} is the chare that the caller most likely drives. */
    ExternalWaiter(ChareServices services, @Nullable LocalChare owner) {
        super(services.node());
        this.services = services;
        chare = services.hostThreads().drivenByCaller(owner);
        driven = chare == null ? null : chare.driver;
        Strand borrowed = node.scheduler().borrowedStrand();
        strand = borrowed;
        aborted = services.job().aborted.subscribe(ignored -> borrowed.wake());
        serial = services.hostThreads().nextSerial();
        if (driven != null) {
            driven.setAwaiting(this);
        } else {
            services.hostThreads().waiters().put(serial, this);
        }
    }

    public static ExternalWaiter ofCaller(ChareServices services) {
        return new ExternalWaiter(services, null);
    }

    /** Blocks the caller until a signal fires, whether or not it runs the body of a chare on that node. */
    public static <T> T awaitOnAnyThread(ChareServices services, Signal<T> signal, Wait wait) {
        LocalChare caller = CurrentChare.on(services.node());
        if (caller != null) {
            return caller.await(signal, wait);
        }
        try (ExternalWaiter waiter = ofCaller(services)) {
            return waiter.await(signal, wait);
        }
    }

    @Override
    protected @Nullable ChareRef recordedAs() {
        return chare == null ? null : chare.ref;
    }

    @Override
    public Strand strand() {
        return strand;
    }

    @Override
    public void checkStopped() {
        if (driven != null) {
            driven.checkNotCutShort();
        }
        String report = deadlock;
        if (report != null) {
            throw new DeadlockException(report);
        }
        if (services.job().isStopped()) {
            if (driven != null) {
                throw new ChareStoppedError("The job was closed.");
            }
            throw CurrentChare.jobClosed("this call");
        }
    }

    /** Makes the wait throw. Any thread may call it. */
    public void failByDeadlock(String report) {
        deadlock = report;
        strand.wake();
    }

    @Override
    public void checkPeers() {
        services.failures().throwIfJobFailed(true);
    }

    @Override
    public void close() {
        aborted.cancel();
        if (driven != null) {
            driven.setAwaiting(null);
        } else {
            services.hostThreads().waiters().remove(serial);
        }
    }
}
