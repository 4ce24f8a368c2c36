package io.tempo.internal.cluster;

import static java.util.Objects.requireNonNullElse;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Admissions;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which nodes belong to the job, and in which state, as this node knows it. Node 0 decides every change of state, and makes it
 * here before it tells the workers.
 */
public final class Membership {
    /** The node that runs the main chare and makes the job's decisions. The job ends if it is lost. */
    public static final int COORDINATOR = 0;

    private final Set<Integer> removed = ConcurrentHashMap.newKeySet();
    private final List<IntConsumer> lossListeners = new CopyOnWriteArrayList<>();

    private final Map<Integer, Signal<Boolean>> leaves = new ConcurrentHashMap<>();

    /** By node, and null for one that this node has not heard of. It is replaced, and never changed in place. */
    private volatile @Nullable State[] states;

    // Guarded by this.
    private final Set<Integer> frozen = new HashSet<>();
    private int losses;

    /** A live node's part in the job. */
    public enum State {
        /** It gets the messages for all nodes, and holds nothing yet. */
        JOINING,
        /** It takes new work. */
        UP,
        /** It takes no new work, and hands over what it holds. If that fails, it may be up again. */
        LEAVING,
        /** It holds nothing any more, and is about to end. */
        EXITING;

        /** Tells whether such a node may hold work, so that the job must make up for its loss. */
        public boolean isActive() {
            return this == UP || this == LEAVING;
        }
    }

    /** Makes the membership of a job's start, when all nodes are up. */
    public Membership(int nodes) {
        states = new State[nodes];
        Arrays.fill(states, State.UP);
    }

    /** Returns what a node knows at its own start. One that joins a running job knows only node 0 and itself. */
    public static Membership atStartOf(NodeContext node, Admissions admissions) {
        if (admissions.equals(Admissions.NONE) || node.index() < node.settings().nodes()) {
            return new Membership(node.count());
        }
        Membership late = new Membership(1);
        late.set(node.index(), State.JOINING);
        return late;
    }

    private int[] select(Predicate<State> isChosen) {
        @Nullable State[] known = states;
        return IntStream.range(0, known.length)
                .filter(node -> known[node] != null && isChosen.test(known[node]) && !isLost(node))
                .toArray();
    }

    /** Returns the nodes in any state, in ascending order. */
    public int[] live() {
        return select(state -> true);
    }

    /** Returns the nodes that may hold work, in ascending order. The program knows these as the live nodes. */
    public int[] active() {
        return select(State::isActive);
    }

    /** Returns the nodes that take new work, in ascending order. */
    public int[] up() {
        return select(state -> state == State.UP);
    }

    /** Returns null unless the node is live. */
    public @Nullable State stateOf(int node) {
        @Nullable State[] known = states;
        return node < known.length && !isLost(node) ? known[node] : null;
    }

    public boolean isUp(int node) {
        return stateOf(node) == State.UP;
    }

    /** Tells whether a node is gone, by a fault or because it has left. */
    public boolean isLost(int node) {
        return !removed.isEmpty() && removed.contains(node);
    }

    /** Counts the nodes that were lost while they were active. */
    public synchronized int losses() {
        return losses;
    }

    /** Changes the state of a node, or adds the node. It does nothing for one that is frozen or gone. */
    public void set(int node, State state) {
        synchronized (this) {
            if (frozen.contains(node)) {
                return;
            }
            @Nullable State[] changed = Arrays.copyOf(states, Math.max(states.length, node + 1));
            changed[node] = state;
            states = changed;
        }
        if (state == State.LEAVING) {
            leaving(node).fire(true);
        } else {
            leaves.computeIfPresent(node, (same, leave) -> leave.hasFired() ? null : leave);
        }
    }

    /** Returns a signal that has fired if a node is leaving, and otherwise fires when it next begins to. */
    public Signal<Boolean> leaving(int node) {
        return leaves.computeIfAbsent(node, same -> new Signal<>());
    }

    /**
     * Ends the changes to the state of a node that is about to be removed, and returns that state. What follows from a loss
     * depends on the state, which therefore must not change meanwhile.
     */
    public synchronized State freeze(int node) {
        frozen.add(node);
        return requireNonNullElse(stateOf(node), State.JOINING);
    }

    /** Listeners run in the order added, after a node has left {@link #live} for any reason. They must not block. */
    public void onLoss(IntConsumer listener) {
        lossListeners.add(listener);
    }

    public void remove(int node) {
        synchronized (this) {
            boolean wasActive = freeze(node).isActive();
            if (!removed.add(node)) {
                return;
            }
            losses += wasActive ? 1 : 0;
        }
        lossListeners.forEach(listener -> listener.accept(node));
    }
}
