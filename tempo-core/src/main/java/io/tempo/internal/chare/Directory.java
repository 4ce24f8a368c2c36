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

/** Finds the chare sets on this node by id. */
final class Directory {
    /*
     * A message can overtake the creation of its target, by way of a third node. Each creator sends its creations in
     * counter order, so the last counter heard from it tells the two kinds of absence apart: above it, the creation is
     * still to come and the message is held; otherwise the chare set has ended. Only failed chare sets stay after their end.
     *
     * A stepped array, whose counter is negative, is sent nothing before all its chare sets exist.
     *
     * Held actions run before the chare set is published, so nothing that came later can pass them.
     */
    private final Node node;
    private final Map<Id, ChareSet> sets = new ConcurrentHashMap<>();

    private final Set<ChareSet> hosted = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private final Map<Integer, Long> lastCounterByCreator = new HashMap<>();
    private final Map<Id, List<Held>> held = new LinkedHashMap<>();
    private final Set<Integer> lostCreators = new HashSet<>();

    private record Held(Consumer<ChareSet> action, Runnable ifCreationIsLost) {}

    Directory(Node node) {
        this.node = node;
    }

    @Nullable
    ChareSet find(Id id) {
        return sets.get(id);
    }

    /** Runs {@code action} on the chare set, now or when it is created. Returns false instead if it has ended. */
    boolean ifLive(Id id, Consumer<ChareSet> action) {
        return ifLive(id, action, () -> {});
    }

    /** As above. If the action is held and then the creator's node is lost, {@code ifCreationIsLost} runs instead. */
    boolean ifLive(Id id, Consumer<ChareSet> action, Runnable ifCreationIsLost) {
        ChareSet set = sets.get(id);
        if (set == null && id.creator() != node.index) {
            synchronized (this) {
                if (isUnheardOf(id) && !lostCreators.contains(id.creator())) {
                    held.computeIfAbsent(id, key -> new ArrayList<>()).add(new Held(action, ifCreationIsLost));
                    return true;
                }
                set = sets.get(id);
            }
        }
        if (set != null) {
            action.accept(set);
        }
        return set != null;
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

    void add(ChareSet set) {
        if (set.id.kind().isHosted()) {
            hosted.add(set);
        } else {
            node.census.setBegan();
        }
        if (set.id.creator() == node.index) {
            sets.put(set.id, set);
        } else {
            synchronized (this) {
                requireNonNullElse(held.remove(set.id), List.<Held>of()).forEach(waiting -> waiting.action.accept(set));
                sets.put(set.id, set);
                lastCounterByCreator.merge(set.id.creator(), set.id.counter(), Math::max);
            }
        }
        // The shutdown sets its mark and then lists the chare sets, so one of us stops this one.
        if (node.shutdown.hasStoppedChares()) {
            set.stop();
        }
    }

    void retire(ChareSet set) {
        if (set.failure() == null) {
            forget(set);
        }
        hosted.remove(set);
    }

    /** A stepped array may have its next chare set here already. */
    void forget(ChareSet set) {
        sets.remove(set.id, set);
    }

    /** Returns the chare sets of the main chare and the open inboxes. */
    Set<ChareSet> hosted() {
        return hosted;
    }

    Collection<ChareSet> sets() {
        return sets.values();
    }

    void forEach(Consumer<ChareSet> action) {
        sets.values().forEach(action);
    }
}
