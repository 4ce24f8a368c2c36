package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.internal.checkpoint.Disk;
import io.tempo.spi.Strand;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;

/** A background strand that does one piece of work for a stepped array. Its waits end when the job does. */
final class BackgroundTask extends Waiter implements Disk {
    /** What a simulated disk takes. Its bytes move at 1 GB/s. */
    private static final long SYNC_NANOS = 100_000;

    private final Strand strand;

    @SuppressWarnings("NullAway") // The strand uses this object only once it is started.
    private BackgroundTask(Node node, String name, Consumer<BackgroundTask> work) {
        super(node);
        strand = node.scheduler.newBackgroundStrand(name, () -> run(work));
    }

    static void start(Node node, String name, Consumer<BackgroundTask> work) {
        new BackgroundTask(node, name + "@node" + node.index, work).strand.start();
    }

    private void run(Consumer<BackgroundTask> work) {
        Thread.currentThread().setContextClassLoader(node.classLoader);
        Signal<Boolean>.Subscription aborted = node.aborted.subscribe(ignored -> strand.wake());
        try {
            work.accept(this);
        } finally {
            aborted.cancel();
        }
    }

    void awaitDrain() {
        await(node.peers.drained(), () -> "for the links to drain");
    }

    @Override
    public void moved(long bytes) {
        node.scheduler.declareWork(bytes);
        checkStopped();
    }

    @Override
    public void sync(FileChannel channel) throws IOException {
        if (node.scheduler.isSimulated()) {
            node.scheduler.declareWork(SYNC_NANOS);
        } else {
            channel.force(true);
        }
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
        node.failures.checkNoNodeLost(false);
    }
}
