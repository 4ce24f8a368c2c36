package io.tempo.internal.elastic;

import static java.util.Objects.requireNonNullElse;

import io.tempo.internal.cluster.ConfirmedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.sync.Signal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Carries node 0's changes of the {@link Membership} to the workers. Each signal fires once all live nodes have the change. */
final class NodeStates {
    /* Node 0 makes a change and sends it under this object's lock. So a new node gets each change after its Welcome, or in it. */

    private final NodeChangeServices services;
    private final Membership membership;
    private final Rpc rpc;

    /** By node, for those that are leaving and may yet stay. */
    private final Map<Integer, Signal<Boolean>> decisions = new ConcurrentHashMap<>();

    private record Introduce(int node, String address) implements ConfirmedRequest {}

    private record SetState(int node, Membership.State state, boolean mayStay) implements ConfirmedRequest {}

    private record FailuresOfLeft(List<Failure> failures) implements ControlMessage {}

    private record Announce() implements ControlMessage {}

    /** Tells a new node of the earlier ones. Those that have no state are gone, and {@code losses} has those that did not leave. */
    private record Welcome(
            Map<Integer, Membership.State> states, Map<Integer, String> losses, List<Failure> failuresOfLeft)
            implements ConfirmedRequest {}

    NodeStates(NodeChangeServices services) {
        this.services = services;
        this.membership = services.membership();
        this.rpc = services.rpc();
        on(Introduce.class, introduce -> {
            if (services.node().index() != Membership.COORDINATOR) {
                services.admissions().addPeer(introduce.node, introduce.address);
            }
        });
        on(SetState.class, change -> apply(change.node, change.state, change.mayStay));
        membership.onLoss(this::onDecided);
        on(Welcome.class, this::onWelcome);
        rpc.on(FailuresOfLeft.class, message -> services.lostNodes().addFailuresOfLeft(message.failures));
        rpc.on(Announce.class, message -> services.contexts().nodeWatch().notifyWatchers());
    }

    private <C extends ConfirmedRequest> void on(Class<C> type, Consumer<C> handler) {
        rpc.onRequest(type, change -> {
            handler.accept(change);
            return Signal.fired(true);
        });
    }

    private void apply(int node, Membership.State state) {
        apply(node, state, false);
    }

    private void apply(int node, Membership.State state, boolean mayStay) {
        if (mayStay) {
            services.lostNodes().expectDecision(node, decisions.computeIfAbsent(node, unused -> new Signal<>()));
        } else if (state == Membership.State.LEAVING) {
            services.lostNodes().expectNoDecision(node);
        }
        if (state.isActive()) {
            services.node().indices().accumulateAndGet(node + 1, Math::max);
        }
        membership.set(node, state);
        if (!mayStay) {
            onDecided(node);
        }
        services.contexts().stealing().onStateChanged();
    }

    private void onDecided(int node) {
        Optional.ofNullable(decisions.remove(node)).ifPresent(decided -> decided.fire(true));
    }

    /** Lets every node's wire reach a new node. This must be done before any node counts it as live. */
    Signal<Boolean> introduce(int node) {
        return rpc.askAll(new Introduce(node, services.admissions().addressOf(node)));
    }

    /** Makes an introduced node a live one that is joining. */
    synchronized Signal<List<Boolean>> welcome(int node) {
        // The node is added first. Then it hears of each loss that the lists below miss.
        apply(node, Membership.State.JOINING);
        Map<Integer, Membership.State> states = new TreeMap<>();
        for (int live : membership.live()) {
            Optional.ofNullable(membership.stateOf(live)).ifPresent(state -> states.put(live, state));
        }
        LostNodes lostNodes = services.lostNodes();
        Signal<Boolean> welcomed = rpc.ask(node, new Welcome(states, lostNodes.reasons(), lostNodes.failuresOfLeft()));
        return Signal.all(List.of(welcomed, set(node, Membership.State.JOINING)));
    }

    private void onWelcome(Welcome welcome) {
        services.lostNodes().addFailuresOfLeft(welcome.failuresOfLeft);
        for (int node = 1; node < services.node().index(); node++) {
            String loss = welcome.losses.get(node);
            Membership.State state = welcome.states.get(node);
            if (loss == null) {
                apply(node, requireNonNullElse(state, Membership.State.EXITING));
            }
            if (loss != null || state == null) {
                services.base().network().disconnect(node, requireNonNullElse(loss, LeavingNode.REASON));
            }
        }
    }

    Signal<Boolean> set(int node, Membership.State state) {
        return set(node, state, false);
    }

    /** With {@code mayStay}, a {@code spawn} on the node waits for its next change of state, and otherwise it throws. */
    Signal<Boolean> setLeaving(int node, boolean mayStay) {
        return set(node, Membership.State.LEAVING, mayStay);
    }

    private synchronized Signal<Boolean> set(int node, Membership.State state, boolean mayStay) {
        apply(node, state, mayStay);
        // A node that is being lost keeps its state, and the workers must judge its loss by that same state.
        return membership.stateOf(node) == state ? rpc.askAll(new SetState(node, state, mayStay)) : Signal.fired(true);
    }

    /** Makes a node exiting on node 0 alone. The workers must first have its failures. */
    synchronized void markExitingHere(int node) {
        membership.set(node, Membership.State.EXITING);
    }

    synchronized Signal<Boolean> setExiting(int node, List<Failure> failures) {
        rpc.tellAll(new FailuresOfLeft(failures));
        return set(node, Membership.State.EXITING);
    }

    /** Tells the watchers of a node that has come up. They may then use it on any node, so all must know it by now. */
    void announce() {
        rpc.tellAll(new Announce());
    }
}
