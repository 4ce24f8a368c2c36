package io.tempo.internal.chare;

import io.tempo.Inbox;
import io.tempo.Tempo;
import io.tempo.internal.address.Id;
import io.tempo.internal.diagnosis.Picture;
import java.time.Duration;

/** The runtime and its main chare, as the host program sees them. */
final class MainView extends ChareView implements Tempo {
    private static final Duration STATUS_PATIENCE = Duration.ofSeconds(20);

    MainView(Cell cell) {
        super(cell, cell.ref);
    }

    @Override
    public Inbox inbox() {
        if (node.shutdown.hasBegun()) {
            throw new IllegalStateException("The job is closed, so it can open no inbox.");
        }
        return new InboxView(node.spawner.host(Id.Kind.INBOX));
    }

    @Override
    public void awaitAll() {
        cell.enter();
        node.census.awaitAll(cell);
        node.failures.throwUntold();
    }

    @Override
    public String status() {
        if (node.shutdown.hasBegun()) {
            return "The job is closed.";
        }
        Picture picture = new Steadfast(node)
                .awaitThroughInterrupts(
                        Survey.ofJob(node), "for the job's status", node.deadlineAfter(STATUS_PATIENCE));
        return picture == null
                ? "Not every node answered within " + STATUS_PATIENCE.toSeconds() + " s."
                : picture.asStatus();
    }

    @Override
    public void close() {
        node.shutdown.close();
    }

    private static final class InboxView extends ChareView implements Inbox {
        InboxView(Cell cell) {
            super(cell, cell.ref);
        }

        @Override
        public void close() {
            cell.stop();
        }
    }
}
