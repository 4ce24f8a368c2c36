package io.tempo.internal.elastic;

import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ExternalWaiter;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.job.Failure;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeLostException;
import io.tempo.spi.Admissions;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Changes the nodes of a running job. Every node has one, and only node 0's is called. Any thread may call it. */
public final class NodeManager {
    private final NodeChangeServices services;
    private final NodeContext node;
    private final Membership membership;
    private final NodeStates states;
    private final NodeJoins joins;

    /** The removals that are under way, by node. */
    private final Map<Integer, Removal> removals = new ConcurrentHashMap<>();

    /**
     * @param answer fires when the node has left, or with the reason why it has not
     * @param over fires with the same, but after a refusal only once the moves have ended and are undone
     */
    private record Removal(Signal<Optional<String>> answer, Signal<Optional<String>> over, Signal<Boolean> isGone) {}

    /** {@code exit} ends this node when it has left the job. */
    public NodeManager(NodeChangeServices services, Runnable exit) {
        this.services = services;
        this.node = services.node();
        this.membership = services.membership();
        this.states = new NodeStates(services);
        this.joins = new NodeJoins(services, states);
        services.base().tasks().add(new LeavingNode(services, exit));
        membership.onLoss(lost -> {
            if (!services.job().aborted.hasFired() && lost != Membership.COORDINATOR) {
                services.admissions().removePeer(lost);
                if (node.index() == Membership.COORDINATOR
                        && services.lostNodes().contains(lost)) {
                    services.admissions().killWorker(lost);
                }
            }
            Optional.ofNullable(removals.get(lost)).ifPresent(removal -> removal.isGone.fire(true));
        });
    }

    static String describe(int nodes) {
        return nodes == 1 ? "1 node" : nodes + " nodes";
    }

    /** Lets workers join from now on. */
    public void listen() {
        services.admissions().listen(new Admissions.Listener() {
            @Override
            public @Nullable String refusal() {
                return joins.refusal();
            }

            @Override
            public void onAdmitted(int worker) {
                joins.onAdmitted(worker);
            }

            @Override
            public void onLeaveWanted(int worker) {
                drain(worker, node.settings().leaveTimeout()).subscribe(refusal -> {
                    if (refusal.isPresent()
                            && !membership.isLost(worker)
                            && !services.job().isClosing()
                            && !services.job().hasFailed()) {
                        node.log().warn("node " + worker + " has not left: " + refusal.get());
                    }
                });
            }
        });
    }

    /** As {@link Tempo#addNode}. */
    public int addNode() {
        checkRunning();
        return await(joins.add(), Wait.in("addNode", () -> "for a new node to join"))
                .get();
    }

    /** As {@link Tempo#removeNode}. */
    public void removeNode(int worker) {
        checkRunning();
        if (node.checkNode(worker) == Membership.COORDINATOR) {
            throw new IllegalArgumentException("Node 0 runs the main chare, and cannot leave the job.");
        }
        if (membership.isLost(worker)) {
            throw new IllegalArgumentException("Node " + worker + " is no longer in the job, whose live nodes are "
                    + Arrays.toString(membership.active()) + ".");
        }
        Optional<String> refusal = await(
                remove(worker, false, node.settings().leaveTimeout()),
                Wait.in("removeNode", () -> "for node " + worker + " to leave"));
        checkRunning();
        if (refusal.isPresent()) {
            throw new TempoException("Node " + worker + " cannot be removed: " + refusal.get() + ".");
        }
    }

    /**
     * As {@link #removeNode}, without blocking, for a worker that will end in any case. So it waits even for a chare that cannot
     * move, for as long as {@code limit}, and gives the worker nothing back if it fails. The signal fires when the
     * worker has left, or with a clause that says why it has not.
     */
    public Signal<Optional<String>> drain(int worker, Duration limit) {
        return remove(worker, true, limit);
    }

    private Signal<Optional<String>> remove(int worker, boolean endsAnyway, Duration limit) {
        Removal removal = new Removal(new Signal<>(), new Signal<>(), new Signal<>());
        Removal earlier = removals.putIfAbsent(worker, removal);
        if (earlier != null && !endsAnyway && !earlier.answer.hasFired()) {
            return earlier.answer;
        } else if (earlier != null) {
            earlier.over.subscribe(refusal -> (refusal.isEmpty() ? earlier.over : remove(worker, endsAnyway, limit))
                    .subscribe(removal.answer::fire));
            return removal.answer;
        }
        services.tasks().start("removal of node " + worker, task -> {
            Optional<String> refusal = Optional.of("the job is ending");
            try {
                task.await(joins.over(worker), () -> "for node " + worker + " to join");
                refusal = new NodeRemoval(services, states, worker, endsAnyway, task)
                        .run(limit, removal.isGone, clause -> removal.answer.fire(Optional.of(clause)));
            } catch (ChareStoppedError | PeerFailedException jobIsOver) {
                // Whoever waits for the removal learns that from the job's state.
            } finally {
                removals.remove(worker);
                removal.over.fire(refusal);
                removal.answer.fire(refusal);
            }
        });
        return removal.answer;
    }

    private void checkRunning() {
        services.base().chares().failures().throwIfJobFailed(true);
        if (services.job().isClosing()) {
            throw new IllegalStateException("The job is closed, so its nodes cannot change.");
        }
    }

    private <T> T await(Signal<T> signal, Wait wait) {
        Runnable endExpectation = services.contexts().timers().expectOutsideEvent();
        try {
            return ExternalWaiter.awaitOnAnyThread(services.base().chares(), signal, wait);
        } finally {
            endExpectation.run();
        }
    }

    /** Has the keyed arrays go on without a lost worker's elements. It does not block. */
    public void continueWithout(int lost, String reason) {
        services.keyedArrays().warnOfLoss(lost);
        Failure loss = Failure.ofLostNode(node, lost, reason);
        services.job().countBackgroundWork(true);
        services.tasks().start("repair after node " + lost, task -> {
            try {
                services.exclusively(task, () -> {
                    services.keyedArrays().repair(loss, task);
                    return true;
                });
            } catch (NodeLostException | ChareStoppedError | PeerFailedException over) {
                // The job is over, or another loss brings another repair.
            } catch (IOException e) {
                services.keyedArrays().failAll(ErrorText.describe(e));
            } finally {
                services.job().countBackgroundWork(false);
            }
        });
    }
}
