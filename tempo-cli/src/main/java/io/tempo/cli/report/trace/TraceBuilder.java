package io.tempo.cli.report.trace;

import static io.tempo.cli.report.trace.Trace.LANE;
import static io.tempo.cli.report.trace.Trace.NOBODY;
import static io.tempo.cli.report.trace.Trace.PEER;
import static io.tempo.cli.report.trace.Trace.START;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects events in any order, and then numbers and sorts them into a {@link Trace}. */
final class TraceBuilder {
    private static final int SLICE_COLUMNS = Trace.ORDER + 1;
    private static final int SENT = 0;
    private static final int RECEIVED = 1;

    private final Header header;
    private final ChareList chares = new ChareList();
    private final Set<Long> laneKeys = new HashSet<>();
    private final Map<Trace.Label, Integer> labels = new LinkedHashMap<>();
    private final Table runs = new Table(SLICE_COLUMNS);
    private final Table waits = new Table(Trace.CALL + 1);
    private final Table sleeps = new Table(SLICE_COLUMNS);
    private final Table sends = new Table(SLICE_COLUMNS);
    private final Table coreWaits = new Table(SLICE_COLUMNS);
    private final Table flows = new Table(4);
    private final List<Event> jobEvents = new ArrayList<>();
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
        if (event.name.equals("thread_name") && !event.category.equals("job")) {
            chares.name(tid(event), event);
        }
    }

    private void addSlice(Event event) {
        switch (event.category) {
            case "run" -> addSlice(event, runs);
            case "wait" -> addSlice(event, waits);
            case "sleep" -> addSlice(event, sleeps);
            case "core" -> addSlice(event, coreWaits);
            case "send" -> addSlice(event, sends);
            case "job" -> addJobEvent(event);
            default -> {}
        }
    }

    private void addSlice(Event event, Table slices) {
        require(event.durationNanos >= 0, "dur");
        long lane = place(event, event.durationNanos);
        if (event.peer != NOBODY) {
            chares.know(event.peer);
        }
        String operation = event.operation.isEmpty() ? event.name : event.operation;
        int label = labels.computeIfAbsent(new Trace.Label(event.name, operation, event.tag), unseen -> labels.size());
        slices.add(
                lane, event.startNanos, event.durationNanos, label, event.peer, event.bytes, eventNumber, event.call);
    }

    private void addJobEvent(Event event) {
        require(event.startNanos != Json.ABSENT, "ts");
        require(event.durationNanos >= 0, "dur");
        jobEvents.add(event);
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
            chares.know(event.chare);
        }
        return laneKey;
    }

    private long tid(Event event) {
        require(event.chare >= 0 && event.chare <= Integer.MAX_VALUE, "tid");
        return event.chare;
    }

    private void require(boolean valid, String key) {
        if (!valid) {
            throw BadTraceException.damaged("event " + eventNumber + " has no valid \"" + key + "\"");
        }
    }

    Trace build() {
        long origin = laneKeys.isEmpty() ? 0 : firstNanos;
        long end = laneKeys.isEmpty() ? 0 : lastNanos;
        long[] tids = chares.sortedTids();
        long[] keys = laneKeys.stream().mapToLong(Long::longValue).sorted().toArray();
        for (Table events : List.of(runs, waits, sleeps, sends, coreWaits, flows)) {
            events.replaceAll(LANE, key -> Arrays.binarySearch(keys, key));
            events.replaceAll(START, nanos -> nanos - origin);
        }
        for (Table slices : List.of(runs, waits, sleeps, sends, coreWaits)) {
            slices.replaceAll(PEER, tid -> tid == NOBODY ? NOBODY : Arrays.binarySearch(tids, tid));
            slices.sortBy(LANE, START);
        }
        List<Trace.Lane> lanes = Arrays.stream(keys)
                .mapToObj(key ->
                        new Trace.Lane((int) (key >> Integer.SIZE), Arrays.binarySearch(tids, key & Integer.MAX_VALUE)))
                .toList();
        List<Trace.Label> allLabels = List.copyOf(labels.keySet());
        return new Trace(
                header,
                chares.build(),
                lanes,
                allLabels,
                runs,
                waits,
                sleeps,
                sends,
                coreWaits,
                Arrows.of(flows, sends, waits, lanes, allLabels),
                jobEventsFrom(origin),
                end - origin,
                Math.clamp(header.completeUntilNanos(), origin, end) - origin);
    }

    private List<JobEvent> jobEventsFrom(long originNanos) {
        return jobEvents.stream()
                .flatMap(event -> event
                        .jobArguments()
                        .toJobEvent(
                                event, originNanos, event.group == Json.ABSENT ? NOBODY : chares.numberOf(event.group))
                        .stream())
                .sorted(Comparator.comparingLong(JobEvent::startNanos))
                .toList();
    }
}
