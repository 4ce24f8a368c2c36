package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.internal.address.Id;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the branches on this node by id. */
final class Directory {
    /*
     * A message can overtake the creation of its target, by way of a third node. Each creator sends its creations in
     * counter order, so the last counter heard from it tells the two kinds of absence apart: above it, the creation is
     * still to come and the message is held; otherwise the branch has ended. Only failed branches stay after their end.
     *
     * A stepped array, whose counter is negative, is sent nothing before all its branches exist.
     *
     * Held actions run before the branch is published, so nothing that came later can pass them.
     */
    private final Node node;
    private final Map<Id, Branch> branches = new ConcurrentHashMap<>();

    private final Set<Branch> hosted = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private final Map<Integer, Long> lastCounterByCreator = new HashMap<>();
    private final Map<Id, List<Held>> held = new LinkedHashMap<>();
    private final Set<Integer> lostCreators = new HashSet<>();

    private record Held(Consumer<Branch> action, Runnable ifCreationIsLost) {}

    Directory(Node node) {
        this.node = node;
    }

    @Nullable
    Branch find(Id id) {
        return branches.get(id);
    }

    /** Runs {@code action} on the branch, now or when it is created. Returns false instead if it has ended. */
    boolean ifLive(Id id, Consumer<Branch> action) {
        return ifLive(id, action, () -> {});
    }

    /** As above. If the action is held and then the creator's node is lost, {@code ifCreationIsLost} runs instead. */
    boolean ifLive(Id id, Consumer<Branch> action, Runnable ifCreationIsLost) {
        Branch branch = branches.get(id);
        if (branch == null && id.creator() != node.index) {
            synchronized (this) {
                if (isUnheardOf(id) && !lostCreators.contains(id.creator())) {
                    held.computeIfAbsent(id, key -> new ArrayList<>()).add(new Held(action, ifCreationIsLost));
                    return true;
                }
                branch = branches.get(id);
            }
        }
        if (branch != null) {
            action.accept(branch);
        }
        return branch != null;
    }

    private synchronized boolean isUnheardOf(Id id) {
        return !id.isOfEarlierJob()
                && id.counter() >= 0
                && id.counter() > lastCounterByCreator.getOrDefault(id.creator(), -1L);
    }

    /** Tells whether a creation never came, and never will. */
    synchronized boolean isCreationLost(Id id) {
        return lostCreators.contains(id.creator()) && isUnheardOf(id);
    }

    /** Lets go of all that waits for the creations of a lost node. */
    void giveUpOnCreationsOf(int lost) {
        List<Held> dropped = new ArrayList<>();
        synchronized (this) {
            lostCreators.add(lost);
            held.keySet().stream()
                    .filter(id -> id.creator() == lost)
                    .toList()
                    .forEach(id -> dropped.addAll(requireNonNull(held.remove(id))));
        }
        dropped.forEach(waiting -> waiting.ifCreationIsLost.run());
    }

    void add(Branch branch) {
        if (branch.id.kind().isHosted()) {
            hosted.add(branch);
        } else {
            node.census.branchBegan();
        }
        if (branch.id.creator() == node.index) {
            branches.put(branch.id, branch);
        } else {
            synchronized (this) {
                requireNonNullElse(held.remove(branch.id), List.<Held>of())
                        .forEach(waiting -> waiting.action.accept(branch));
                branches.put(branch.id, branch);
                lastCounterByCreator.merge(branch.id.creator(), branch.id.counter(), Math::max);
            }
        }
        // The shutdown sets its mark and then lists the branches, so one of us stops this one.
        if (node.shutdown.hasStoppedChares()) {
            branch.stop();
        }
    }

    void retire(Branch branch) {
        if (branch.failure() == null) {
            forget(branch);
        }
        hosted.remove(branch);
    }

    /** A stepped array may have its next branch here already. */
    void forget(Branch branch) {
        branches.remove(branch.id, branch);
    }

    /** Returns the branches of the main chare and the open inboxes. */
    Set<Branch> hosted() {
        return hosted;
    }

    Collection<Branch> branches() {
        return branches.values();
    }

    void forEach(Consumer<Branch> action) {
        branches.values().forEach(action);
    }
}
