package io.tempo.cli.report;

import static io.tempo.cli.report.Trace.LANE;
import static io.tempo.cli.report.Trace.NOBODY;
import static io.tempo.cli.report.Trace.PEER;
import static io.tempo.cli.report.Trace.SLICE_COLUMNS;
import static io.tempo.cli.report.Trace.START;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects events in any order, and then numbers and sorts them into a {@link Trace}. */
final class TraceBuilder {
    private static final int FLOW_ID = 2;
    private static final int FLOW_END = 3;
    private static final int SENT = 0;
    private static final int RECEIVED = 1;

    private final Header header;
    private final Map<Long, String> namesByTid = new HashMap<>();
    private final Set<Long> laneKeys = new HashSet<>();
    private final Map<String, Integer> labels = new LinkedHashMap<>();
    private final Table runs = new Table(SLICE_COLUMNS);
    private final Table waits = new Table(SLICE_COLUMNS);
    private final Table blames = new Table(SLICE_COLUMNS);
    private final Table sleeps = new Table(SLICE_COLUMNS);
    private final Table sends = new Table(SLICE_COLUMNS);
    private final Table flows = new Table(4);
    private long firstNanos = Long.MAX_VALUE;
    private long lastNanos = Long.MIN_VALUE;
    private long eventNumber;

    TraceBuilder(Header header) {
        this.header = header;
    }

    void add(Event event) {
        eventNumber++;
        switch (event.phase) {
            case "M" -> addName(event);
            case "X" -> addSlice(event);
            case "s" -> addFlow(event, SENT);
            case "f" -> addFlow(event, RECEIVED);
            default -> {}
        }
    }

    private void addName(Event event) {
        if (event.name.equals("thread_name")) {
            namesByTid.put(tid(event), event.givenName);
        }
    }

    private void addSlice(Event event) {
        switch (event.category) {
            case "run" -> addSlice(event, runs);
            case "wait" -> {
                addSlice(event, waits);
                if (event.peer != NOBODY) {
                    long blamedNanos = event.blamedNanos == Json.ABSENT
                            ? event.durationNanos
                            : Math.min(event.blamedNanos, event.durationNanos);
                    blames.add(place(event, 0), event.startNanos, blamedNanos, 0, event.peer, 0);
                }
            }
            case "sleep" -> addSlice(event, sleeps);
            case "send" -> addSlice(event, sends);
            default -> {}
        }
    }

    private void addSlice(Event event, Table slices) {
        require(event.durationNanos >= 0, "dur");
        long lane = place(event, event.durationNanos);
        if (event.peer != NOBODY) {
            know(event.peer);
        }
        int label = labels.computeIfAbsent(event.name, name -> labels.size());
        slices.add(lane, event.startNanos, event.durationNanos, label, event.peer, event.bytes);
    }

    private void addFlow(Event event, int end) {
        if (event.category.equals("message")) {
            require(event.flowId != Json.ABSENT, "id");
            flows.add(place(event, 0), event.startNanos, event.flowId, end);
        }
    }

    /**
     * Extends the time range and the set of lanes to include the event. Returns the key of its lane, which sorts by
     * node and then by chare.
     */
    private long place(Event event, long durationNanos) {
        require(event.node >= 0 && event.node < header.nodes(), "pid");
        require(event.startNanos != Json.ABSENT, "ts");
        firstNanos = Math.min(firstNanos, event.startNanos);
        lastNanos = Math.max(lastNanos, event.startNanos + durationNanos);
        long laneKey = (event.node << Integer.SIZE) | tid(event);
        if (laneKeys.add(laneKey)) {
            know(event.chare);
        }
        return laneKey;
    }

    private long tid(Event event) {
        require(event.chare >= 0 && event.chare <= Integer.MAX_VALUE, "tid");
        return event.chare;
    }

    private void know(long tid) {
        namesByTid.computeIfAbsent(tid, nameless -> "chare " + nameless);
    }

    private void require(boolean valid, String key) {
        if (!valid) {
            throw BadTraceException.damaged("event " + eventNumber + " has no valid \"" + key + "\"");
        }
    }

    Trace build() {
        long origin = laneKeys.isEmpty() ? 0 : firstNanos;
        long end = laneKeys.isEmpty() ? 0 : lastNanos;
        long[] tids = sorted(namesByTid.keySet());
        long[] lanes = sorted(laneKeys);
        for (Table events : List.of(runs, waits, blames, sleeps, sends, flows)) {
            events.replaceAll(LANE, key -> Arrays.binarySearch(lanes, key));
            events.replaceAll(START, nanos -> nanos - origin);
        }
        for (Table slices : List.of(runs, waits, blames, sleeps, sends)) {
            slices.replaceAll(PEER, tid -> tid == NOBODY ? NOBODY : Arrays.binarySearch(tids, tid));
            slices.sortBy(LANE, START);
        }
        return new Trace(
                header,
                Arrays.stream(tids).mapToObj(this::chare).toList(),
                Arrays.stream(lanes)
                        .mapToObj(key -> new Trace.Lane(
                                (int) (key >> Integer.SIZE), Arrays.binarySearch(tids, key & Integer.MAX_VALUE)))
                        .toList(),
                List.copyOf(labels.keySet()),
                runs,
                waits,
                blames,
                sleeps,
                sends,
                arrows(),
                end - origin,
                Math.clamp(header.completeUntilNanos(), origin, end) - origin);
    }

    private Trace.Chare chare(long tid) {
        String name = namesByTid.getOrDefault(tid, "");
        return new Trace.Chare(name, tid == 1 && name.equals("main"));
    }

    /** A message has no arrow if it was never received, or if its send or receive event was dropped from the trace. */
    private Table arrows() {
        flows.sortBy(FLOW_ID, FLOW_END);
        Table arrows = new Table(4);
        for (int to = 1; to < flows.size(); to++) {
            int from = to - 1;
            if (flows.get(from, FLOW_ID) == flows.get(to, FLOW_ID)
                    && flows.get(from, FLOW_END) != flows.get(to, FLOW_END)) {
                long sentNanos = flows.get(from, START);
                arrows.add(flows.get(from, LANE), sentNanos, flows.get(to, LANE), flows.get(to, START) - sentNanos);
            }
        }
        // Neighbouring rows then differ little, and pack into fewer bytes.
        arrows.sortBy(LANE, START);
        return arrows;
    }

    private static long[] sorted(Set<Long> keys) {
        return keys.stream().mapToLong(Long::longValue).sorted().toArray();
    }
}
