package io.tempo.internal.shared;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.sync.Signal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Knows, on node 0, which shared values are live and which nodes hold them. It never handles a value itself. */
final class SharedDirectory {
    /*
     * A value that is not listed has been released. Evictions are sent under the lock, so each reaches a node before any
     * answer that was decided later.
     *
     * A rollback repeats steps that may use a value which has since been released. So while an array can go back to before a
     * release, one holder retains its copy. That is not needed for a value which the array has shared itself: either the
     * checkpoint holds it, or a repeated step shares it again.
     */

    private static final int NO_NODE = -1;

    private final Rpc rpc;
    private final Membership membership;

    // Guarded by this.
    private final Map<SharedRef, Entry> entries = new LinkedHashMap<>();
    private final Map<SharedRef, Signal<Boolean>> evictions = new HashMap<>();

    /** The step of the newest checkpoint of each array that can roll back. */
    private final Map<Id, Long> latestSteps = new HashMap<>();

    /** How many nodes were lost when the arrays last started. With more, a rollback is due or under way. */
    private int lossesAtStart;

    private long generations;

    private final class Entry {
        Holders holders = new Holders(membership);

        /** Changes with {@link #holders}, so that late news of a dropped copy is ignored. */
        long generation = ++generations;

        /** The array and the step that would share the value again after a rollback. */
        @Nullable
        Id array;

        long step;

        /** Whether that step is being repeated, and has not got there yet. */
        boolean isExpected;

        /** Empty while the value is live. For each array that may still need it: its newest checkpoint at the release. */
        final Map<Id, Long> releasedAfter = new HashMap<>(0);

        /** The nodes that wait for the value to be loaded or shared again. */
        final List<Asker> askers = new ArrayList<>(0);

        boolean isLive() {
            return releasedAfter.isEmpty();
        }
    }

    private record Asker(int node, Signal<Source> answer) {}

    /** The node from which to fetch a value, or one of the two constants. */
    record Source(int node, long generation) {
        static final Source RELEASED = new Source(NO_NODE, 0);
        static final Source LOST = new Source(NO_NODE, 1);
    }

    interface Command extends Request<Boolean> {
        @Override
        default Boolean answerOfLostNode() {
            return false;
        }
    }

    /** Says that a node has a value which it has shared or loaded. */
    record Register(SharedRef value, int holder, @Nullable Id array, long step) implements Command {}

    /** Has all copies dropped that an earlier run of the same step has caused, since this run may share another value. */
    record Replace(SharedRef value) implements Command {}

    record Release(SharedRef value) implements Command {}

    /** Makes values live again, and asks which of them no node has any more. The asker then registers those. */
    record Claim(List<SharedRef> values) implements Request<List<SharedRef>> {
        @Override
        public List<SharedRef> answerOfLostNode() {
            return List.of();
        }
    }

    record Locate(SharedRef value, int asker) implements Request<Source> {
        @Override
        public Source answerOfLostNode() {
            return Source.LOST;
        }
    }

    record Fetched(SharedRef value, int holder, long generation) implements ControlMessage {}

    /** Makes a holder drop its copy. The one that is the {@code retainer} only hides it from the handles. */
    record Evict(SharedRef value, int retainer) implements Command, CombinedRequest<Boolean> {
        @Override
        public Boolean combine(Boolean first, Boolean second) {
            return first && second;
        }
    }

    SharedDirectory(Rpc rpc, Membership membership) {
        this.rpc = rpc;
        this.membership = membership;

        rpc.onRequest(Register.class, this::register);
        rpc.onRequest(Replace.class, request -> replace(request.value));
        rpc.onRequest(Release.class, request -> release(request.value));
        rpc.onRequest(Claim.class, request -> claim(request.values));
        rpc.onRequest(Locate.class, this::locate);
        rpc.on(Fetched.class, this::onFetched);
    }

    private synchronized Signal<Boolean> register(Register request) {
        Entry entry = entries.computeIfAbsent(request.value, unused -> new Entry());
        entry.holders.addComplete(request.holder);
        entry.array = request.array;
        entry.step = request.step;
        entry.isExpected = false;
        entry.releasedAfter.clear();
        answerAskers(entry);
        return Signal.fired(true);
    }

    private synchronized Signal<Source> locate(Locate request) {
        Entry entry = entries.get(request.value);
        if (entry == null) {
            return Signal.fired(Source.RELEASED);
        }
        Asker asker = new Asker(request.asker, new Signal<>());
        if (!answer(entry, asker)) {
            entry.askers.add(asker);
        }
        return asker.answer;
    }

    /** Returns false if the asker must wait, because a rollback may bring the value back. */
    private boolean answer(Entry entry, Asker asker) {
        OptionalInt source = entry.isLive() ? entry.holders.sourceFor(asker.node) : OptionalInt.empty();
        if (source.isPresent()) {
            asker.answer.fire(new Source(source.getAsInt(), entry.generation));
        } else if (!entry.isLive()) {
            asker.answer.fire(Source.RELEASED);
        } else if (!entry.isExpected && (latestSteps.isEmpty() || membership.losses() == lossesAtStart)) {
            asker.answer.fire(Source.LOST);
        }
        return asker.answer.hasFired();
    }

    private void answerAskers(Entry entry) {
        entry.askers.removeIf(asker -> answer(entry, asker));
    }

    private synchronized void onFetched(Fetched news) {
        Entry entry = entries.get(news.value);
        if (entry != null && entry.generation == news.generation) {
            entry.holders.addComplete(news.holder);
            answerAskers(entry);
        }
    }

    private synchronized Signal<Boolean> replace(SharedRef value) {
        Entry entry = entries.get(value);
        if (entry != null) {
            entry.isExpected = true;
            evict(value, entry, NO_NODE);
        }
        return evicted(value);
    }

    private synchronized Signal<Boolean> release(SharedRef value) {
        Entry entry = entries.get(value);
        if (entry != null && entry.isLive()) {
            entry.releasedAfter.putAll(latestSteps);
            entry.releasedAfter.remove(entry.array);
            if (entry.releasedAfter.isEmpty()) {
                remove(value, entry);
            } else {
                evict(value, entry, entry.holders.anyComplete().orElse(NO_NODE));
                answerAskers(entry);
            }
        }
        return evicted(value);
    }

    private void remove(SharedRef value, Entry entry) {
        entries.remove(value);
        evict(value, entry, NO_NODE);
        entry.askers.forEach(asker -> asker.answer.fire(Source.RELEASED));
    }

    private void evict(SharedRef value, Entry entry, int retainer) {
        int[] nodes = entry.holders.nodes();
        entry.holders = new Holders(membership);
        entry.generation = ++generations;
        if (retainer != NO_NODE) {
            entry.holders.addComplete(retainer);
        }
        if (nodes.length > 0) {
            Signal<Boolean> done = Signal.all(List.of(evicted(value), rpc.askAll(nodes, new Evict(value, retainer))))
                    .map(both -> true);
            evictions.put(value, done);
            done.subscribe(ignored -> forgetEviction(value, done));
        }
    }

    private synchronized void forgetEviction(SharedRef value, Signal<Boolean> done) {
        evictions.remove(value, done);
    }

    /** Fires when all evictions of a value so far are done. */
    private Signal<Boolean> evicted(SharedRef value) {
        Signal<Boolean> done = evictions.get(value);
        return done != null ? done : Signal.fired(true);
    }

    private synchronized Signal<List<SharedRef>> claim(List<SharedRef> values) {
        List<SharedRef> missing = new ArrayList<>();
        for (SharedRef value : values) {
            Entry entry = entries.get(value);
            if (entry != null && entry.holders.anyComplete().isPresent()) {
                entry.releasedAfter.clear();
            } else {
                missing.add(value);
                if (entry != null) {
                    evict(value, entry, NO_NODE);
                }
            }
        }
        return Signal.all(missing.stream().map(this::evicted).toList()).map(all -> missing);
    }

    /** Returns a node that has the value, or nothing if the value is released or lost. */
    synchronized OptionalInt holderOf(SharedRef value) {
        Entry entry = entries.get(value);
        return entry == null || !entry.isLive() ? OptionalInt.empty() : entry.holders.anyComplete();
    }

    /** Stops relying on the copies of a node that leaves. Returns the generations of the values that no other node has. */
    synchronized Map<SharedRef, Long> removeHolder(int node) {
        Map<SharedRef, Long> sole = new LinkedHashMap<>();
        entries.forEach((value, entry) -> {
            if (!entry.holders.tryRemove(node)) {
                sole.put(value, entry.generation);
            }
        });
        return sole;
    }

    /** Makes node 0 a holder, and runs {@code keep}, unless the value has been released or replaced since that generation. */
    synchronized void takeOver(SharedRef value, long generation, Runnable keep) {
        Entry entry = entries.get(value);
        if (entry != null && entry.generation == generation) {
            keep.run();
            entry.holders.addComplete(Membership.COORDINATOR);
        }
    }

    synchronized List<SharedRef> live() {
        return entries.keySet().stream()
                .filter(value -> holderOf(value).isPresent())
                .toList();
    }

    synchronized Signal<List<Boolean>> releaseAllBut(Set<SharedRef> kept) {
        return Signal.all(List.copyOf(entries.keySet()).stream()
                .filter(value -> !kept.contains(value))
                .map(this::release)
                .toList());
    }

    synchronized void onLoaded(Id array, long step) {
        latestSteps.put(array, step);
        for (Entry entry : entries.values()) {
            // The start function has the step -1, and runs again if there is no checkpoint.
            entry.isExpected |= array.equals(entry.array) && (step == 0 || entry.step >= step);
            if (entry.releasedAfter.getOrDefault(array, -1L) >= step) {
                entry.releasedAfter.clear();
            }
        }
    }

    synchronized void onStarted(int losses) {
        lossesAtStart = losses;
        entries.values().forEach(this::answerAskers);
    }

    synchronized void onSaved(Id array, long step) {
        latestSteps.put(array, step);
    }

    synchronized void forgetBefore(Id array, long oldestStep) {
        for (Map.Entry<SharedRef, Entry> listed : new LinkedHashMap<>(entries).entrySet()) {
            Map<Id, Long> releasedAfter = listed.getValue().releasedAfter;
            if (releasedAfter.getOrDefault(array, Long.MAX_VALUE) < oldestStep) {
                releasedAfter.remove(array);
                if (releasedAfter.isEmpty()) {
                    remove(listed.getKey(), listed.getValue());
                }
            }
        }
    }

    synchronized void onRetired(Id array) {
        latestSteps.remove(array);
        forgetBefore(array, Long.MAX_VALUE);
        for (Entry entry : entries.values()) {
            entry.isExpected &= !array.equals(entry.array);
            answerAskers(entry);
        }
    }
}
