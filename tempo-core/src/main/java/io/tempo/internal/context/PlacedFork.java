package io.tempo.internal.context;

import io.tempo.Chare;
import io.tempo.Computation;
import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.spawn.Spawner;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A fork on a node that its caller has chosen. It is done when its chare has ended or it is cancelled, whichever is first. */
final class PlacedFork implements PendingResult.Work<PlacedFork.End> {
    private final ContextServices services;
    private final ChareRef chare;
    private final Results.ResultTable table;
    private final Signal<Outcome> ending;
    private final Signal<End> done = new Signal<>();

    /** @param outcome null if the fork is cancelled */
    record End(@Nullable Outcome outcome) {}

    private PlacedFork(ContextServices services, ChareRef chare) {
        this.services = services;
        this.chare = chare;
        this.table = services.results().tableOf(chare);
        this.ending = table.ending();
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // It is a copy of the computation's R.
    static <R extends @Nullable Object> Pending<R> start(
            ContextServices services, LocalChare caller, int target, Computation<Chare, ? extends R> body) {
        Ref ref = services.spawner().chare(caller, target, new Spawner.Program(body, true), services.results()::expect);
        PlacedFork fork = new PlacedFork(services, (ChareRef) ref);
        fork.ending.subscribe(outcome -> fork.done.fire(new End(outcome)));
        Wait wait = new DependentWait.ForEnd("await", "result", ref);
        return new PendingResult<End, R>(
                caller.set.services, caller, fork.done, wait, end -> (R) fork.resultOf(end), fork);
    }

    private @Nullable Object resultOf(End end) {
        if (end.outcome == null) {
            throw PendingResult.cancelled();
        }
        services.failures().throwIfFailed(end.outcome);
        return table.take(0);
    }

    @Override
    public @Nullable Failure failureIn(End end) {
        return end.outcome == null ? null : end.outcome.failure();
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Only the first of several ends is kept.
    public Signal<Boolean> cancel() {
        End cancelled = new End(null);
        done.fire(cancelled);
        if (done.value() != cancelled) {
            return Signal.fired(false);
        }
        // It may have failed already, or be lost with its node, and nobody will await that.
        ending.subscribe(outcome -> Optional.ofNullable(outcome.failure()).ifPresent(services.failures()::markTold));
        return services.stopper().cancel(chare);
    }
}
