package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.actor.Caller;
import io.tempo.internal.actor.OpenCalls;
import io.tempo.internal.address.Id;
import io.tempo.internal.job.Failure;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.NodeLostException;
import io.tempo.internal.task.NodeTask;
import io.tempo.internal.task.NodeTasks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the calls to elements whose replies were lost with a node, and makes them throw. */
final class LostCalls {
    /*
     * A caller does not know where its call is, since calls are forwarded and move with their elements. So the nodes note their
     * open calls, drain the links until each of those is at its element, and list the replies that they owe. A reply that is sent
     * before that list is made arrives before the next step. A noted call that is then neither answered nor owed is lost.
     */

    private static final long POLL_NANOS = 100_000;

    private final KeyedArrays arrays;
    private volatile @Nullable OpenCalls noted;

    LostCalls(KeyedArrays arrays) {
        this.arrays = arrays;
    }

    /** Node 0 leads. No element moves meanwhile, and only another loss can hold the array. */
    static void fail(Id array, Failure loss, NodeTasks.On<LostCalls> nodes) throws IOException {
        nodes.run((calls, task) -> calls.note(array, task));
        nodes.run((calls, task) -> task.awaitDrain());
        List<Caller> owed = nodes.ask((calls, task) -> calls.listOwed(array, task), NodeTask.Combiner.concatenation());
        nodes.run((calls, task) -> {
            Set<Caller> known = new HashSet<>(owed);
            requireNonNull(calls.noted)
                    .failUnless(ticket -> known.contains(new Caller(task.node.index(), ticket)), loss);
            calls.noted = null;
        });
    }

    private void note(Id array, BackgroundTask task) {
        OpenCalls open = arrays.services.replies().callsToElementsOf(array);
        noted = open;
        while (!haveLeft(open, array)) {
            task.pause(
                    () -> "for the callers of " + array, task.node.scheduler().nowNanos() + POLL_NANOS);
        }
        task.awaitDrain();
    }

    /** Throws if another loss has closed the gate, since a call in there would fail and then run. That loss brings a repair too. */
    private boolean haveLeft(OpenCalls open, Id array) {
        // In this order, a call that has entered the gate is not missed.
        boolean areSent = open.areSent();
        KeyedArray share = arrays.find(array);
        if (share != null && share.gate.opening() != null) {
            throw new NodeLostException();
        }
        return areSent;
    }

    private List<Caller> listOwed(Id array, BackgroundTask task) {
        // A reply is deferred before its call ends, so in this order none is missed.
        List<Caller> owed = new ArrayList<>();
        arrays.ifLive(array, share -> owed.addAll(share.callers()));
        owed.addAll(arrays.services.replies().deferredCallers());
        task.awaitDrain();
        return owed;
    }
}
