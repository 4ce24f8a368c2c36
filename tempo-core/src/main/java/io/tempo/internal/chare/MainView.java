package io.tempo.internal.chare;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.DeadlockException;
import io.tempo.Inbox;
import io.tempo.Steps;
import io.tempo.Tempo;
import io.tempo.internal.address.Id;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The runtime and its main chare, as the host program sees them. */
final class MainView extends ChareView implements Tempo {

    MainView(Cell cell) {
        super(cell, cell.ref);
    }

    @Override
    public ArrayProxy array(ArraySpec spec, Steps<?, ?> steps) {
        cell.enter();
        return (ArrayProxy) node.stepping.create(cell, spec, steps, false, ref -> {});
    }

    @Override
    public <R extends @Nullable Object> List<R> compute(ArraySpec spec, Steps<?, R> steps) {
        cell.enter();
        return this.<R>resultsOf(node.stepping.create(cell, spec, steps, true, node.results::expect), spec.size());
    }

    @Override
    public long firstStep(ArrayProxy array) {
        cell.enter();
        Id id = node.resolve(array).id();
        if (!id.isStepped()) {
            throw new IllegalArgumentException(array + " takes no steps, since it was not made from Steps.");
        }
        return node.stepping.firstStep(id);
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
        try {
            node.census.awaitAll(cell);
        } catch (DeadlockException deadlock) {
            node.failures.throwUntold(deadlock);
            throw deadlock;
        }
        node.failures.throwUntold();
    }

    @Override
    public void awaitQuiescence() {
        cell.enter();
        node.stepping.awaitQuiescence(cell);
        node.failures.throwUntold();
    }

    @Override
    public String status() {
        return Survey.status(node);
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
