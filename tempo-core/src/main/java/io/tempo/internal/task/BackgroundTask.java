package io.tempo.internal.task;

import io.tempo.ChareStoppedError;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.checkpoint.Disk;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.JobState;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Strand;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;

/**
 * Runs one piece of work on a background strand. Its waits throw when the job closes or fails.
 */
public final class BackgroundTask extends Waiter implements Disk {
    /** How long a simulated disk takes to sync. Such a disk reads and writes 1 GB a second. */
    private static final long SYNC_NANOS = 100_000;

    private final Starter starter;
    private final Strand strand;

    @SuppressWarnings("NullAway") // The strand uses this object only once it is started.
    private BackgroundTask(Starter starter, String name, Consumer<BackgroundTask> work) {
        super(starter.node);
        this.starter = starter;
        strand = node.scheduler().newBackgroundStrand(name, () -> run(work));
    }

    /** Starts the tasks of one node. */
    public record Starter(NodeContext node, Network network, JobState job, FailureRegistry failures) {
        public void start(String name, Consumer<BackgroundTask> work) {
            new BackgroundTask(this, name + "@node" + node.index(), work).strand.start();
        }
    }

    private void run(Consumer<BackgroundTask> work) {
        Thread.currentThread().setContextClassLoader(node.classLoader());
        Signal<Boolean>.Subscription aborted = starter.job.aborted.subscribe(ignored -> strand.wake());
        try {
            work.accept(this);
        } finally {
            aborted.cancel();
        }
    }

    public void awaitDrain() {
        starter.network.awaitDrained(this);
    }

    @Override
    public void moved(long bytes) {
        node.scheduler().declareWork(bytes);
        checkStopped();
    }

    @Override
    public void sync(FileChannel channel) throws IOException {
        if (node.scheduler().isSimulated()) {
            node.scheduler().declareWork(SYNC_NANOS);
        } else {
            channel.force(true);
        }
    }

    @Override
    public Strand strand() {
        return strand;
    }

    @Override
    public void checkStopped() {
        if (starter.job.isStopped()) {
            throw new ChareStoppedError("The job was closed.");
        }
    }

    @Override
    public void checkPeers() {
        starter.failures.throwIfJobFailed(false);
    }
}
