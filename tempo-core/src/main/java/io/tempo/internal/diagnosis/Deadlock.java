package io.tempo.internal.diagnosis;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A cycle of waits, or several connected cycles, together with everyone who waits for them. */
public final class Deadlock {
    private final Map<Integer, Map<Id, IntStream.Builder>> indicesByNode = new TreeMap<>();
    private final Map<Integer, List<LocalMembers>> charesByNode = new TreeMap<>();
    private final Set<Subject.OpenCall> calls = new LinkedHashSet<>();
    private final List<Subject.HostThread> hostThreads = new ArrayList<>();
    private long fingerprint;

    void add(int node, Subject waiter, Stall stall, boolean isOnCycle) {
        if (waiter instanceof Subject.OneChare chare) {
            indicesByNode
                    .computeIfAbsent(node, unused -> new LinkedHashMap<>())
                    .computeIfAbsent(chare.id(), unused -> IntStream.builder())
                    .add(chare.index());
        } else if (waiter instanceof Subject.HostThread thread) {
            hostThreads.add(thread);
        }
        if (isOnCycle) {
            // Mix each hash first. Neighbours have consecutive hashes, so plain sums would often be equal for different
            // cycles.
            fingerprint += waiter instanceof Subject.OneChare ? new SplittableRandom(waiter.hashCode()).nextLong() : 0;
            if (requireNonNull(stall.need()).subjects().getFirst() instanceof Subject.OpenCall call) {
                calls.add(call);
            }
        }
    }

    Deadlock complete() {
        indicesByNode.forEach((node, indices) -> charesByNode.put(
                node,
                indices.entrySet().stream()
                        .map(entry -> new LocalMembers(
                                entry.getKey(), entry.getValue().build().toArray()))
                        .toList()));
        indicesByNode.clear();
        return this;
    }

    /** Returns the waiting chares, the main chare and inboxes included. */
    public Map<Integer, List<LocalMembers>> charesByNode() {
        return charesByNode;
    }

    /** Returns the calls of entry methods that are part of a cycle. */
    public Set<Subject.OpenCall> calls() {
        return calls;
    }

    public List<Subject.HostThread> hostThreads() {
        return hostThreads;
    }

    /** Returns the main chare and the inboxes among the waiters. */
    public List<Id> hostedChares() {
        return charesByNode.getOrDefault(0, List.of()).stream()
                .map(LocalMembers::id)
                .filter(id -> id.kind().isHosted())
                .toList();
    }

    /** Returns a number that stays the same while the same chares form the cycle, whoever else waits for them. */
    public long fingerprint() {
        return fingerprint;
    }
}
