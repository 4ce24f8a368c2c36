package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNullElse;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ConfirmedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.element.Call;
import io.tempo.internal.job.TerminationDetector;
import io.tempo.internal.sync.Signal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends a call to all elements of an array, in two steps. First every node queues the call, and only then may any element
 * begin it. So whatever the call causes comes after it at every element, and an element that it makes does not get it.
 *
 * <p>A guest gets the call by way of its home, and so must get the release in the same way.
 */
final class Broadcasts {
    private static final int NODE_BITS = 20;

    private final NodeContext node;
    private final Rpc rpc;
    private final TerminationDetector termination;
    private final AtomicLong made = new AtomicLong();

    /** For each broadcast that is not released yet, the nodes to which this one has forwarded it, if there are any. */
    private final Map<Long, List<Integer>> holders = new ConcurrentHashMap<>();

    private record Enqueue(Id array, Call.Invocation call, List<Key> storedKeys, int senderNode)
            implements ConfirmedRequest {}

    private record Release(Id array, long broadcast) implements ControlMessage {}

    Broadcasts(KeyedArrays arrays) {
        this.node = arrays.services.node();
        this.rpc = arrays.services.rpc();
        this.termination = arrays.services.chares().termination();
        rpc.onRequest(Enqueue.class, request -> {
            arrays.ifLive(request.array, array -> enqueue(array, request));
            if (request.senderNode != node.index()) {
                termination.countCreationReceived(request.senderNode);
            }
            return Signal.fired(true);
        });
        rpc.on(Release.class, release -> {
            arrays.ifLive(release.array, array -> array.elements.release(release.broadcast));
            requireNonNullElse(holders.remove(release.broadcast), List.<Integer>of())
                    .forEach(holder -> rpc.tell(holder, release));
        });
    }

    private void enqueue(KeyedArray array, Enqueue request) {
        array.elements.postToAll(request.call, request.storedKeys, request.senderNode);
        List<Integer> others = array.elements.holders();
        if (!others.isEmpty()) {
            holders.put(request.call.broadcast(), others);
        }
    }

    /** Returns a number that no other broadcast of the job has. */
    long nextNumber() {
        return made.incrementAndGet() << NODE_BITS | node.index();
    }

    /** Sends a call without waiting. It must be encoded if the job has other nodes. */
    void send(KeyedArray array, Call.Invocation call, List<Key> storedKeys) {
        array.gate.pass(() -> {
            int[] homes = array.ranges().nodes();
            termination.countCreationsSent(homes);
            rpc.askAll(homes, new Enqueue(array.id, call, storedKeys, node.index()))
                    .subscribe(all -> rpc.tellAll(homes, new Release(array.id, call.broadcast())));
        });
    }
}
