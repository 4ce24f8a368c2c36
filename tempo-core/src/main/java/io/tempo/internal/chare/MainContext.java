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
final class MainContext extends ChareContext implements Tempo {

    MainContext(LocalChare chare) {
        super(chare, chare.ref);
    }

    @Override
    public ArrayProxy array(ArraySpec spec, Steps<?, ?> steps) {
        chare.enter();
        return (ArrayProxy) node.stepping.create(chare, spec, steps, false, ref -> {});
    }

    @Override
    public <R extends @Nullable Object> List<R> compute(ArraySpec spec, Steps<?, R> steps) {
        chare.enter();
        return this.<R>resultsOf(node.stepping.create(chare, spec, steps, true, node.results::expect), spec.size());
    }

    @Override
    public long firstStep(ArrayProxy array) {
        chare.enter();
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
        return new InboxContext(node.spawner.host(Id.Kind.INBOX));
    }

    @Override
    public void awaitAll() {
        chare.enter();
        try {
            node.census.awaitAll(chare);
        } catch (DeadlockException deadlock) {
            node.failures.throwUntold(deadlock);
            throw deadlock;
        }
        node.failures.throwUntold();
    }

    @Override
    public void awaitQuiescence() {
        chare.enter();
        node.stepping.awaitQuiescence(chare);
        node.failures.throwUntold();
    }

    @Override
    public String status() {
        return StatusCollector.status(node);
    }

    @Override
    public void close() {
        node.shutdown.close();
    }

    private static final class InboxContext extends ChareContext implements Inbox {
        InboxContext(LocalChare chare) {
            super(chare, chare.ref);
        }

        @Override
        public void close() {
            chare.stop();
        }
    }
}
