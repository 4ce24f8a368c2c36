package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.job.JobAborter;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the chare sets on this node by id. */
public final class Directory implements JobAborter.Waiters {
    /*
     * A message can arrive before the creation of its target, if the creator has told a third node the address. So an
     * id that is not here has either ended, or is still to come. Each creator sends its creations in the order of their
     * counters. If the id's counter is above the last one received from its creator, the creation is still to come, and
     * the message is held. Otherwise its chares have ended. Only a failed set stays here after its end. A stepped array
     * has a negative counter, and is sent nothing before its sets exist on all nodes.
     *
     * Held actions run before the set is published, so that no later action can overtake them.
     */
    private final NodeContext node;
    private final ChareServices services;
    private final Map<Id, ChareSet> sets = new ConcurrentHashMap<>();

    private volatile boolean isStoppingNewChares;

    // Guarded by this.
    private final Map<Integer, Long> lastCounterByCreator = new HashMap<>();
    private final Map<Id, List<Held>> held = new LinkedHashMap<>();
    private final Set<Integer> lostCreators = new HashSet<>();

    private record Held(Consumer<ChareSet> action, Runnable ifCreationIsLost) {}

    public Directory(ChareServices services) {
        this.node = services.node();
        this.services = services;
        services.rpc()
                .on(
                        ChareSet.SiblingFailed.class,
                        message -> ifLive(message.failure().culprit.id(), set -> set.fail(message.failure())));
    }

    @Nullable
    public ChareSet find(Id id) {
        return sets.get(id);
    }

    /** Runs {@code action} on the chare set, now or when it is created. Returns false instead if it has ended. */
    public boolean ifLive(Id id, Consumer<ChareSet> action) {
        return ifLive(id, action, () -> {});
    }

    /**
     * As {@link #ifLive(Id, Consumer)}. If the action is held and the creator's node is then lost,
     * {@code ifCreationIsLost} runs instead.
     */
    public boolean ifLive(Id id, Consumer<ChareSet> action, Runnable ifCreationIsLost) {
        ChareSet set = sets.get(id);
        if (set == null && id.creator() != node.index()) {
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

    /** Tells whether a creation has not arrived and never will, because its creator's node is lost. */
    synchronized boolean isCreationLost(Id id) {
        return lostCreators.contains(id.creator()) && isUnheardOf(id);
    }

    /** Drops the actions that are held for creations which a lost node will now never send. */
    public void giveUpOnCreationsOf(int lost) {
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

    /**
     * Makes the chares of a creation that belong on this node. They can receive messages at once, and are not yet
     * started.
     */
    public ChareSet create(Ref ref, @Nullable Id owner, Function<ChareSet, MemberListener> newListener) {
        ChareSet set = new ChareSet(services, ref, owner, newListener, this::onAllEnded);
        add(set);
        return set;
    }

    private void add(ChareSet set) {
        if (set.id.kind().isHosted()) {
            services.hostThreads().add(set);
        } else {
            services.termination().countStart();
        }
        if (set.id.creator() == node.index()) {
            sets.put(set.id, set);
        } else {
            synchronized (this) {
                requireNonNullElse(held.remove(set.id), List.<Held>of()).forEach(waiting -> waiting.action.accept(set));
                sets.put(set.id, set);
                lastCounterByCreator.merge(set.id.creator(), set.id.counter(), Math::max);
            }
        }
        // Closing marks the job as stopped and then lists the sets. So either it finds this set, or this check finds
        // the mark.
        if (services.job().isStopped() || (isStoppingNewChares && !set.id.kind().isHosted())) {
            set.stop();
        }
    }

    /** While this is on, a chare is stopped before it begins. Turn it on before listing the sets in order to stop them. */
    public void setStoppingNewChares(boolean isOn) {
        isStoppingNewChares = isOn;
    }

    /** Lets the monitors find a set whose messages and end are somebody else's business, until it is forgotten. */
    void list(ChareSet set) {
        sets.put(set.id, set);
    }

    private void onAllEnded(ChareSet set) {
        if (set.failure() == null) {
            forget(set);
        }
        services.hostThreads().remove(set);
    }

    /** Removes this set, but no other with the same id. An array whose members have moved may have a newer set here. */
    public void forget(ChareSet set) {
        sets.remove(set.id, set);
    }

    public Collection<ChareSet> sets() {
        return sets.values();
    }

    public void forEach(Consumer<ChareSet> action) {
        sets.values().forEach(action);
    }

    @Override
    public void wakeAll() {
        forEach(ChareSet::wakeAll);
    }

    @Override
    public void wakeMain() {
        LocalChare main = services.hostThreads().main();
        if (main != null) {
            main.strand().wake();
        }
    }
}
