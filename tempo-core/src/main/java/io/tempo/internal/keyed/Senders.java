package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.actor.NodeRegistry;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.CurrentChare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.LocalElements;
import io.tempo.internal.element.Runner;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.sync.Signal;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Says who is calling a keyed array, and delays that caller while the array's nodes are short of room. */
final class Senders {
    private final KeyedArrays arrays;
    private final KeyedServices services;
    private final NodeContext node;
    private final FlowControl flowControl;

    /** Whether unstored elements can outlive the rollback of a stepped array. Otherwise the loss of a node ends them all. */
    private final boolean mayOutliveRollback;

    Senders(KeyedArrays arrays) {
        this.arrays = arrays;
        this.services = arrays.services;
        this.mayOutliveRollback = services.logs().areKept()
                && services.node().settings().membership().continuesAfterLoss();
        this.node = services.node();
        this.flowControl = services.flowControl();
    }

    /** Returns the runner whose thread the caller is, if that is one of this node's. */
    @SuppressWarnings("ReferenceEquality") // Two jobs in one JVM can have equal settings and numbers.
    @Nullable
    Runner runner() {
        Runner runner = Runner.current();
        return runner != null && runner.node() == node ? runner : null;
    }

    /** Begins a Tempo call, and returns the caller's {@link Call#sender}. It makes no chare for a caller that has none. */
    int enter(ChareRef array) {
        Runner runner = runner();
        if (runner != null) {
            runner.enter();
            return runner.sender();
        }
        LocalChare chare = CurrentChare.on(node);
        if (chare != null) {
            chare.enter();
            return chare.ref.hashCode();
        }
        node.scheduler().beginCall();
        if (services.chares().job().isStopped()) {
            throw CurrentChare.jobClosed(array);
        }
        services.chares().failures().throwIfJobFailed(true);
        LocalChare main = services.chares().hostThreads().main();
        if (main != null) {
            requireNonNull(main.driver).checkNotUnwindingCaller();
        }
        return Call.HOST_THREAD;
    }

    /** Blocks until node 0 knows of the call, if a rollback would undo the caller and not the elements. */
    void announceIfRepeatable(KeyedArray array) {
        boolean isStored = array.store != null;
        if (!mayOutliveRollback && !(isStored && services.logs().areKept())) {
            return;
        }
        MessageLogs logs = services.logs();
        Id owner = ownerOfCaller();
        if (owner == null || !logs.canRollBack(owner) || (!isStored && logs.canRollBack(array.owner))) {
            return;
        }
        Signal<Boolean> known = logs.unloggedCalls.announce(
                owner, logs.boundaryOf(owner).unsaved.checkpointStep(), array.id, isStored);
        if (!known.hasFired()) {
            asChare(array, chare -> chare.await(known, () -> "for node 0 to note a call to " + array.id));
        }
    }

    /** An element belongs to the stepped array that has made its keyed array. */
    private @Nullable Id ownerOfCaller() {
        Runner runner = runner();
        if (runner != null) {
            KeyedArray own = arrays.find(runner.array());
            return own == null ? null : own.owner;
        }
        LocalChare chare = CurrentChare.on(node);
        return chare == null ? null : chare.set.owner;
    }

    /** Returns the chare that a trace shows as the caller. */
    ChareRef traced(ChareRef array) {
        LocalChare caller = CurrentChare.on(node);
        LocalChare chare =
                caller != null ? caller : services.chares().hostThreads().tracedCaller();
        return chare != null ? chare.ref : array;
    }

    /** Does the waiting that a send to a chare does. Throws if {@code host} stays too full for the call. */
    void awaitRoom(KeyedArray array, int host, int bytes) {
        Runner runner = runner();
        if (host != node.index() && !services.network().hasRoom(host)) {
            Runnable wait = () -> asChare(array, chare -> services.network().awaitRoom(chare, host));
            if (runner == null) {
                wait.run();
            } else {
                runner.runWithLanePaused(wait);
            }
        }
        awaitNode(array, host, bytes, runner == null);
    }

    /** As {@link #awaitRoom}, for a call to all elements. */
    void awaitRoomOnAll(KeyedArray array, int bytes) {
        int[] homes = array.ranges().nodes();
        if (services.network().relaysTo(homes)) {
            asChare(array, chare -> services.network().awaitRoom(chare, homes));
            Arrays.stream(homes).forEach(home -> awaitNode(array, home, bytes, runner() == null));
        } else {
            Arrays.stream(homes).forEach(home -> awaitRoom(array, home, bytes));
        }
    }

    private void awaitNode(KeyedArray array, int host, int bytes, boolean mayBeDelayed) {
        boolean isLocal = host == node.index();
        // An element is not delayed for a slow array. It may be one of that array's own, and each would keep a thread.
        Signal<Boolean> opening = array.gate.opening();
        if (mayBeDelayed && (opening != null || flowControl.delaysAny())) {
            awaitArray(array, host, opening);
        }
        if (bytes >= LocalChare.BYTES_PER_MAILBOX_CHECK
                || (isLocal ? array.mayBeFull() : !flowControl.hasRoom(host, bytes))) {
            asChare(array, chare -> flowControl.checkRoom(chare, host, bytes));
            array.checkFullness();
        }
    }

    private void awaitArray(KeyedArray array, int host, @Nullable Signal<Boolean> opening) {
        if (opening != null) {
            asChare(
                    array,
                    chare -> flowControl.delay(chare, opening, () -> "for " + array.id + " to be saved or moved"));
        }
        ChareRef receiver = LocalElements.addressOn(array.id, host);
        if (flowControl.delays(receiver)) {
            asChare(array, chare -> flowControl.awaitReceiver(chare, receiver));
        }
    }

    private static void asChare(KeyedArray array, Consumer<LocalChare> wait) {
        NodeRegistry.asChare(KeyedArray.addressOf(array.id), (runtime, chare) -> {
            wait.accept(chare);
            return true;
        });
    }
}
