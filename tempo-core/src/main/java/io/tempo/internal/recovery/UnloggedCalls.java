package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.cluster.ConfirmedRequest;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Tells node 0 which stepped arrays have called elements that no rollback undoes. Nothing can drop the repeats of such calls. */
public final class UnloggedCalls {
    /*
     * Node 0 must know of a call before it is sent, since the caller's node may be lost at any moment after that. So a node's
     * first call after each checkpoint waits for a round trip, and the later ones only look at a map.
     *
     * A filter at the elements would not do. A lost element starts afresh, takes a repeated call as new, and repeats its own
     * calls to the elements that have survived.
     */

    private final Rpc rpc;

    /** By stepped array, this node's latest announcement. */
    private final Map<Id, Announcement> announced = new ConcurrentHashMap<>();

    /** On node 0, by stepped array. */
    private final Map<Id, Calling> latest = new ConcurrentHashMap<>();

    /** On node 0, the step from which each stepped array has resumed, until the user has been warned of its calls. */
    private final Map<Id, Long> resumedAt = new ConcurrentHashMap<>();

    private record Calling(Id array, long afterStep, Id keyedArray, boolean isStored) implements ConfirmedRequest {}

    private record Announcement(long afterStep, boolean isStored, Signal<Boolean> confirmed) {}

    UnloggedCalls(Rpc rpc, UserLog log) {
        this.rpc = rpc;
        rpc.onRequest(Calling.class, calling -> {
            latest.merge(calling.array, calling, (known, next) -> next.afterStep > known.afterStep ? next : known);
            if (calling.isStored && resumedAt.remove(calling.array, calling.afterStep)) {
                log.warn(calling.array + " has resumed from step " + calling.afterStep
                        + ", and calls the stored elements of " + calling.keyedArray
                        + ". If the earlier job went beyond that step, they get its calls a second time");
            }
            return Signal.fired(true);
        });
    }

    /** On node 0, says that a stepped array begins at the checkpoint of an earlier job. */
    public void noteResume(Id array, long step) {
        resumedAt.put(array, step);
    }

    /** Fires once node 0 knows that a stepped array calls elements after its checkpoint at a step. */
    public Signal<Boolean> announce(Id array, long afterStep, Id keyedArray, boolean isStored) {
        Announcement known = announced.get(array);
        if (known == null || known.afterStep != afterStep || (isStored && !known.isStored)) {
            // Two callers may both get here. That only costs a second message.
            known = new Announcement(
                    afterStep, isStored, rpc.askCoordinator(new Calling(array, afterStep, keyedArray, isStored)));
            announced.put(array, known);
        }
        return known.confirmed;
    }

    /** On node 0, returns a keyed array that a stepped array may have called since its checkpoint at a step. */
    public Optional<Id> calledSince(Id array, long step) {
        return Optional.ofNullable(latest.get(array))
                .filter(calling -> calling.afterStep >= step)
                .map(Calling::keyedArray);
    }
}
