package io.tempo.internal.diagnosis;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.RankMap;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The wait-for graph of a job. It finds the waits that no running chare can end, in time and space linear in the number
 * of waits. Anything that the reports do not mention counts as running.
 */
public final class WaitGraph {
    /** The vertex that stands for all who are not known to wait. */
    private static final int RUNNING = 0;

    private final List<WaitReport> reports;
    private final Map<Id, int[]> charesById = new HashMap<>();
    private final Map<Subject, Integer> otherVertices = new HashMap<>();
    private final Map<List<Subject>, Set<String>> scheduledTags = new HashMap<>();
    private final Edges waitsFor = new Edges();
    private final Edges waitedForBy = new Edges();
    private int vertices = RUNNING + 1;

    /** For each vertex, how many more of the vertices that it waits for must be able to proceed before it can. */
    private int[] blockers = new int[1];

    private interface WaiterAction {
        void accept(int node, Stall stall, int position);
    }

    private WaitGraph(List<WaitReport> reports) {
        this.reports = reports;
    }

    public static List<Deadlock> deadlocksIn(List<WaitReport> reports) {
        WaitGraph graph = new WaitGraph(reports);
        graph.build();
        BitSet stuck = graph.stuckVertices();
        return stuck.isEmpty() ? List.of() : graph.group(stuck);
    }

    private void forEachWaiter(WaiterAction action) {
        for (WaitReport report : reports) {
            for (Stall stall : report.stalls()) {
                for (int position = 0; position < stall.count(); position++) {
                    action.accept(report.node(), stall, position);
                }
            }
        }
    }

    private void build() {
        reports.stream()
                .flatMap(report -> report.timers().stream())
                .forEach(timer -> scheduledTags
                        .computeIfAbsent(List.of(timer.from(), timer.to()), unused -> new HashSet<>())
                        .add(timer.tagName()));
        forEachWaiter((node, stall, position) -> addVertex(stall.waiter(position)));
        forEachWaiter((node, stall, position) -> addEdges(stall.waiter(position), stall.needOf(position)));
    }

    private int addVertex(Subject subject) {
        int vertex = vertices++;
        blockers = Edges.withRoomFor(blockers, vertex);
        if (subject instanceof Subject.OneChare chare) {
            int[] byIndex = Edges.withRoomFor(charesById.getOrDefault(chare.id(), new int[0]), chare.index());
            byIndex[chare.index()] = vertex;
            charesById.put(chare.id(), byIndex);
        } else {
            otherVertices.put(subject, vertex);
        }
        return vertex;
    }

    private void addEdges(Subject waiter, @Nullable Need need) {
        if (need == null) {
            return;
        }
        int vertex = vertexOf(waiter);
        for (Subject awaited : need.subjects()) {
            addEdge(vertex, need.isMessage() && isScheduled(awaited, waiter, need) ? RUNNING : vertexOf(awaited));
        }
        if (need.isMessage()) {
            blockers[vertex] = 1;
        }
    }

    private boolean isScheduled(Subject from, Subject to, Need need) {
        Set<String> names = scheduledTags.isEmpty() ? null : scheduledTags.get(List.of(from, to));
        return names != null && (need.tagName() == null || names.contains(need.tagName()));
    }

    private void addEdge(int waiter, int awaited) {
        waitsFor.add(waiter, awaited);
        waitedForBy.add(awaited, waiter);
        blockers[waiter]++;
    }

    private int vertexOf(Subject subject) {
        if (subject instanceof Subject.OneChare chare) {
            int[] byIndex = charesById.get(chare.id());
            return byIndex != null && chare.index() < byIndex.length ? byIndex[chare.index()] : RUNNING;
        }
        Integer known = otherVertices.get(subject);
        if (known != null) {
            return known;
        }
        int group = addVertex(subject);
        partsOf(subject)
                .mapToInt(this::vertexOf)
                .filter(part -> part != RUNNING)
                .forEach(part -> addEdge(group, part));
        return group;
    }

    /** Returns all who must act for a subject that no node has reported. */
    private Stream<Subject> partsOf(Subject subject) {
        return switch (subject) {
            case Subject.Members members ->
                membersOf(
                        members.collection(),
                        members.indices() == null
                                ? IntStream.range(0, members.collection().size())
                                : members.indices().stream());
            // The node still owes a message for this call, and none of its waiting members is in it.
            case Subject.Collective call -> {
                RankMap rankMap = call.team().rankMap();
                yield membersOf(call.team(), Arrays.stream(rankMap.members(rankMap.rankOfNode(call.node()))));
            }
            case Subject.OpenCall call -> call.missing().stream().mapToObj(index -> replierOf(call, index));
            default -> Stream.empty();
        };
    }

    private static Stream<Subject> membersOf(CollectionRef collection, IntStream indices) {
        return indices.mapToObj(index -> Subject.of(collection.at(index)));
    }

    private Subject replierOf(Subject.OpenCall call, int index) {
        Subject.OneChare actor = Subject.of(
                call.target() instanceof CollectionRef members ? members.at(index) : (ChareRef) call.target());
        Subject deferred = new Subject.DeferredReply(call.callerNode(), call.ticket(), actor);
        return otherVertices.containsKey(deferred) ? deferred : actor;
    }

    /**
     * Removes every vertex that can proceed. Each one that is left waits for another that is left, so it leads to a
     * cycle.
     */
    private BitSet stuckVertices() {
        BitSet stuck = new BitSet();
        stuck.set(0, vertices);
        removeWhileCountIsZero(stuck, blockers, waitedForBy);
        return stuck;
    }

    /** Removes each vertex whose count is zero and decrements the counts of its targets, until no count is zero. */
    private void removeWhileCountIsZero(BitSet remaining, int[] counts, Edges edges) {
        Deque<Integer> removed = new ArrayDeque<>();
        for (int start = remaining.nextSetBit(0); start >= 0; start = remaining.nextSetBit(start + 1)) {
            if (counts[start] == 0) {
                removed.push(start);
            }
            while (!removed.isEmpty()) {
                int vertex = removed.pop();
                remaining.clear(vertex);
                edges.forEachTarget(vertex, target -> {
                    if (--counts[target] == 0 && remaining.get(target)) {
                        removed.push(target);
                    }
                });
            }
        }
    }

    private List<Deadlock> group(BitSet stuck) {
        BitSet onCycle = (BitSet) stuck.clone();
        int[] stuckWaiters = new int[vertices];
        stuck.stream().forEach(vertex -> waitsFor.forEachTarget(vertex, awaited -> stuckWaiters[awaited]++));
        removeWhileCountIsZero(onCycle, stuckWaiters, waitsFor);

        int[] components = components(stuck);
        Map<Integer, Deadlock> deadlocks = new TreeMap<>();
        forEachWaiter((node, stall, position) -> {
            Subject waiter = stall.waiter(position);
            int vertex = vertexOf(waiter);
            if (stuck.get(vertex) && stall.need() != null) {
                deadlocks
                        .computeIfAbsent(components[vertex], unused -> new Deadlock())
                        .add(node, waiter, stall, onCycle.get(vertex));
            }
        });
        return deadlocks.values().stream().map(Deadlock::complete).toList();
    }

    /** Returns for each stuck vertex the lowest one that is connected to it through stuck vertices. */
    private int[] components(BitSet stuck) {
        int[] components = new int[vertices];
        Deque<Integer> reached = new ArrayDeque<>();
        stuck.stream().forEach(lowest -> {
            IntConsumer reach = vertex -> {
                if (stuck.get(vertex) && components[vertex] == 0) {
                    components[vertex] = lowest;
                    reached.push(vertex);
                }
            };
            reach.accept(lowest);
            while (!reached.isEmpty()) {
                int vertex = reached.pop();
                waitsFor.forEachTarget(vertex, reach);
                waitedForBy.forEachTarget(vertex, reach);
            }
        });
        return components;
    }
}
