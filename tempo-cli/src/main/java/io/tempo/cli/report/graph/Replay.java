package io.tempo.cli.report.graph;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.trace.Trace;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;

/**
 * Works out how long a job would have run with other times for its computing or its messages. Each chare makes the same
 * calls in the same order. A node's cores go to its chares in the order in which they ask.
 */
public final class Replay {
    private static final long UNKNOWN = -1;
    private static final long LONGEST_NOTE_NANOS = 50_000;

    private final Graph graph;
    private final Events events;
    private final Cores cores;

    /** By vertex, the waits that depend on it. */
    private final Buckets waits;

    /** By vertex, the inputs of gates that it is. */
    private final Buckets inputs;

    /** The calls of elements that only take in their arguments. */
    private final BitSet takesNote = new BitSet();

    private final int[] rank;
    private final long recordedNanos;

    public Replay(Graph graph, Cores cores) {
        this.graph = graph;
        this.events = graph.events;
        this.cores = cores;
        int vertices = events.size() + graph.gates();
        waits = Buckets.of(
                vertices,
                IntStream.range(0, events.size()).filter(wait -> graph.awaited[wait] != NONE),
                wait -> graph.awaited[wait]);
        inputs = Buckets.of(vertices, IntStream.range(0, 2 * graph.gates()), graph::input);
        Run strict = new Run(Scenario.AS_RECORDED).complete();
        rank = strict.rank;
        IntStream.range(0, events.size()).filter(this::onlyTakesNote).forEach(takesNote::set);
        recordedNanos = (takesNote.isEmpty() ? strict : new Run(Scenario.AS_RECORDED).complete()).lengthNanos;
    }

    /**
     * An element takes its calls as they come. So a short call that sends nothing does not hold up the next, which in a
     * faster run might have come first. That leaves out a call for whose end another chare waits.
     */
    private boolean onlyTakesNote(int event) {
        return graph.reason[event] == Graph.Reason.MESSAGE
                && isElement(event)
                && events.type[event + 1] == EventType.END
                && events.computing[event + 1] <= LONGEST_NOTE_NANOS
                && waits.stream(event + 1).findAny().isEmpty()
                && inputs.stream(event + 1).findAny().isEmpty();
    }

    /** Between two runs an element is idle. Any other chare is being moved or rolled back. */
    private boolean isElement(int event) {
        return events.trace.chares().get(events.chareOf(event)).kind() == Trace.Kind.ELEMENT;
    }

    /** Returns how much shorter the job is in that scenario than in a replay with its recorded times. */
    public long savingOf(Scenario scenario) {
        long savedNanos = recordedNanos - new Run(scenario).complete().lengthNanos;
        // A replay can be longer than the job was, if it gives the cores out in a worse order.
        double scale = Math.min(1, (double) events.trace.wholeNanos() / (double) Math.max(1, recordedNanos));
        return Math.max(0, Math.round((double) savedNanos * scale));
    }

    /** Returns the event's place in an order in which each event starts after all that it depends on. */
    public int rankOf(int event) {
        return rank[event];
    }

    /** Returns a wait's cause if that held it up, and else {@link Events#NONE}. Following these never leads in a circle. */
    public int causeOfDelay(int wait) {
        int cause = graph.cause[wait];
        return graph.wasHeldUp[wait] && rankOf(cause) < rankOf(wait + 1) ? cause : NONE;
    }

    private final class Run {
        private final Scenario scenario;

        /** By vertex, when it was reached. */
        private final long[] reached = new long[events.size() + graph.gates()];

        private final boolean[] hasEnded = new boolean[events.size()];
        private final int[] rank = new int[events.size()];
        private final Deque<Integer> newlyReached = new ArrayDeque<>();
        private final Queue<Request> requests = new PriorityQueue<>();

        /** By node, when each of its busy cores is free again. */
        private final Map<Integer, Queue<Long>> busyUntil = new HashMap<>();

        private int started;
        private long lengthNanos;

        Run(Scenario scenario) {
            this.scenario = scenario;
            Arrays.fill(reached, UNKNOWN);
        }

        Run complete() {
            for (int chare = 0; chare < events.chares(); chare++) {
                int first = events.firstOf(chare);
                if (first < events.limitOf(chare)) {
                    reach(first, graph.awaited[first] == NONE ? events.start[first] : 0);
                }
            }
            advance();
            if (started < events.size()) {
                breakCycles();
            }
            return this;
        }

        /** Only the requests for cores must be handled in the order of time. */
        private void advance() {
            while (!newlyReached.isEmpty() || !requests.isEmpty()) {
                if (newlyReached.isEmpty()) {
                    grantCore(requests.remove());
                } else {
                    passOn(newlyReached.remove());
                }
            }
        }

        /** Clocks that differ, and causes that are guessed, can make events wait for each other. The earliest then goes on. */
        private void breakCycles() {
            IntStream blocked = IntStream.range(0, events.size()).filter(event -> !hasEnded[event]);
            for (int event : Buckets.sorted(blocked, each -> events.end[each]).toArray()) {
                if (!hasEnded[event]) {
                    end(event, reached[event] + events.duration(event));
                    advance();
                }
            }
        }

        private void reach(int vertex, long nanos) {
            reached[vertex] = nanos;
            newlyReached.add(vertex);
            if (vertex < events.size()) {
                rank[vertex] = started++;
                lengthNanos = Math.max(lengthNanos, graph.isBackground(events.chareOf(vertex)) ? 0 : nanos);
            }
        }

        private void passOn(int vertex) {
            if (vertex < events.size()) {
                tryToEnd(vertex);
            }
            for (int at = waits.startOf(vertex); at < waits.startOf(vertex + 1); at++) {
                tryToEnd(waits.at(at));
            }
            for (int at = inputs.startOf(vertex); at < inputs.startOf(vertex + 1); at++) {
                int gate = events.size() + inputs.at(at) / 2;
                long other = reached[graph.input(inputs.at(at) ^ 1)];
                if (other != UNKNOWN && reached[gate] == UNKNOWN) {
                    reach(gate, Math.max(other, reached[vertex]));
                }
            }
        }

        private void tryToEnd(int event) {
            int awaited = graph.awaited[event];
            if (hasEnded[event] || reached[event] == UNKNOWN) {
                return;
            }
            if (takesNote.get(event)) {
                end(event, reached[event]);
            } else if (awaited == NONE) {
                end(event, reached[event] + durationOf(event));
            } else if (reached[awaited] != UNKNOWN) {
                long ownEnd = reached[event] + (graph.wasHeldUp[event] ? 0 : inScenario(event, events.duration(event)));
                end(event, Math.max(ownEnd, reached[awaited] + inScenario(event, graph.transit[event])));
            }
        }

        private long durationOf(int event) {
            if (events.type[event] == EventType.SLEEP) {
                return scenario.own(event, events.duration(event));
            }
            return switch (graph.reason[event]) {
                case IDLE, REPEATED -> 0;
                default -> inScenario(event, events.duration(event));
            };
        }

        private long inScenario(int wait, long nanos) {
            if (graph.isStartup(wait)) {
                return scenario.startup(wait, nanos);
            }
            return graph.usesNetwork[wait] ? scenario.network(wait, nanos) : nanos;
        }

        private void end(int event, long nanos) {
            hasEnded[event] = true;
            int next = event + 1;
            if (next == events.size() || events.isFirst(next)) {
                return;
            }
            long readyNanos = nanos + (isElement(next) ? 0 : events.absent(next));
            if (scenario.hasCoreForEachChare()) {
                reach(next, readyNanos + scenario.own(next, events.computing[next]));
            } else if (cores.limitOf(events.nodeOf(next)) == 0 || !events.sharesCores(next)) {
                reach(next, readyNanos + events.queued[next] + heldBy(next));
            } else if (events.held(next) == 0) {
                reach(next, readyNanos);
            } else {
                requests.add(new Request(readyNanos, events.start[next], next));
            }
        }

        private long heldBy(int event) {
            return scenario.preempted(event, events.preempted[event]) + scenario.own(event, events.computing[event]);
        }

        private void grantCore(Request request) {
            int node = events.nodeOf(request.event);
            Queue<Long> busy = busyUntil.computeIfAbsent(node, unused -> new PriorityQueue<>());
            long freeNanos = busy.size() < cores.limitOf(node) ? 0 : busy.remove();
            long doneNanos = Math.max(request.nanos, freeNanos) + heldBy(request.event);
            busy.add(doneNanos);
            reach(request.event, doneNanos);
        }
    }

    /** Of two requests at one instant, the one that was served first in the job comes first. */
    private record Request(long nanos, long recordedNanos, int event) implements Comparable<Request> {
        private static final Comparator<Request> ORDER = Comparator.comparingLong(Request::nanos)
                .thenComparingLong(Request::recordedNanos)
                .thenComparingInt(Request::event);

        @Override
        public int compareTo(Request other) {
            return ORDER.compare(this, other);
        }
    }
}
