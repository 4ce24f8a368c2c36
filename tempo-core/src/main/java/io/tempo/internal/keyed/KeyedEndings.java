package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import io.tempo.internal.address.Id;
import io.tempo.internal.chare.ArrayManager;
import io.tempo.internal.cluster.ConfirmedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Ends keyed arrays, and reports their ends. Node 0 has all nodes halt an array, and only then tells them that it has
 * ended. So no element takes another's stop for a failure. It leaves all other arrays to the manager that it wraps.
 */
public final class KeyedEndings implements ArrayManager {
    private final KeyedArrays arrays;
    private final ArrayManager others;
    private final KeyedServices services;
    private final Rpc rpc;

    /** On node 0, the arrays that are being ended, each with its first failure. Guarded by this. */
    private final Map<KeyedArray, Outcome> ending = new HashMap<>();

    private record Halt(Id array, @Nullable Failure failure) implements ConfirmedRequest {}

    private record Finish(Id array, Outcome outcome) implements ControlMessage {}

    public KeyedEndings(KeyedArrays arrays, ArrayManager others) {
        this.arrays = arrays;
        this.others = others;
        this.services = arrays.services;
        this.rpc = services.rpc();
        rpc.on(
                KeyedMessages.EndWanted.class,
                wanted -> arrays.ifLive(wanted.array(), array -> end(array, wanted.failure())));
        rpc.onRequest(Halt.class, this::onHalt);
        rpc.on(Finish.class, finish -> arrays.ifLive(finish.array, array -> arrays.onEnded(array, finish.outcome)));
    }

    private void end(KeyedArray array, @Nullable Failure failure) {
        Outcome before;
        synchronized (this) {
            if (array.callsEnd.hasFired()) {
                return;
            }
            before = ending.get(array);
            if (before == null || before.failure() == null) {
                ending.put(array, Outcome.of(failure, true));
            }
        }
        // The program is told of one failure for each array.
        if (failure != null && (before == null || before.failure() == null)) {
            services.chares().failures().report(failure);
        }
        if (before == null) {
            services.chares().termination().countStart();
            rpc.askAll(new Halt(array.id, failure)).subscribe(all -> finish(array));
        }
    }

    private void finish(KeyedArray array) {
        Outcome outcome;
        synchronized (this) {
            outcome = requireNonNull(ending.get(array));
        }
        rpc.tellAll(new Finish(array.id, outcome));
        synchronized (this) {
            ending.remove(array);
        }
        services.chares().termination().countEnd();
    }

    /** Fires once this node's calls have ended and all that they sent has arrived. */
    private Signal<Boolean> onHalt(Halt halt) {
        KeyedArray array = arrays.find(halt.array);
        if (array == null) {
            return Signal.fired(true);
        }
        if (!array.isHalted()) {
            array.halt(halt.failure);
        }
        Signal<Boolean> over = new Signal<>();
        array.elements.ending().subscribe(over::fire);
        if (halt.failure != null && !over.hasFired()) {
            Runnable cancel = services.node().scheduler().after(services.node().stopTimeoutNanos(), () -> {
                array.elements.abandon();
                over.fire(false);
            });
            over.subscribe(inTime -> cancel.run());
        }
        Signal<Boolean> answer = new Signal<>();
        over.subscribe(inTime -> services.network().whenDrained(() -> answer.fire(true)));
        return answer;
    }

    /** On node 0, ends the arrays whose owner will make them again after its rollback. */
    public void endOwnedBy(Predicate<Id> rollsBack) {
        arrays.all().stream()
                .filter(array -> array.owner != null && rollsBack.test(array.owner))
                .forEach(array -> end(array, null));
    }

    /** On node 0, fails every array, since each had a range on the lost node or could have got one. */
    public void failAll(String lostNodeAndReason) {
        for (KeyedArray array : arrays.all()) {
            TempoException problem = new TempoException(
                    "The keyed array " + array.id + " has lost elements, because " + lostNodeAndReason);
            // A rollback makes a stepped array's own keyed arrays again, so their end is no failure.
            end(
                    array,
                    array.owner != null
                            ? null
                            : Failure.ofRuntime(services.node(), KeyedArray.addressOf(array.id), problem));
        }
    }

    @Override
    public boolean manages(Id creation) {
        return creation.kind().isKeyed() || others.manages(creation);
    }

    @Override
    public Signal<Outcome> ending(Id array) {
        return array.kind().isKeyed() ? arrays.ending(array.keyedArray()) : others.ending(array);
    }

    /** An element cannot be stopped alone, since its object may be half changed. */
    @Override
    public void stop(Id array) {
        if (array.kind().isKeyed()) {
            arrays.ifLive(array.keyedArray(), known -> known.end(null));
        } else {
            others.stop(array);
        }
    }

    @Override
    public boolean isHoldingMessages() {
        return others.isHoldingMessages();
    }

    @Override
    public Signal<Outcome> behindHeldMessages(Id creation, Signal<Outcome> end) {
        return others.behindHeldMessages(creation, end);
    }
}
