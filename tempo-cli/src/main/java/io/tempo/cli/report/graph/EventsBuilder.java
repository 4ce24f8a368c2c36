package io.tempo.cli.report.graph;

import static io.tempo.cli.report.trace.Trace.LANE;
import static io.tempo.cli.report.trace.Trace.START;

import io.tempo.cli.report.trace.Arrows;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Merges the slices of each chare, from all tables and all of its lanes, into one sequence of {@link Events}. */
final class EventsBuilder {
    private static final Comparator<Slice> IN_ORDER =
            Comparator.comparingLong(Slice::start).thenComparingLong(Slice::order);

    private record Slice(EventType type, int lane, int row, long start, long end, long order) {}

    private final Trace trace;
    private final Events events;
    private final Table coreWaits;

    /** By the row of a fork's start, when the fork was made. */
    private final Map<Integer, Long> forkedAt = new HashMap<>();

    private int size;
    private int chareStart;
    private @Nullable Slice run;

    EventsBuilder(Trace trace) {
        this.trace = trace;
        coreWaits = trace.coreWaits();
        int calls = trace.waits().size() + trace.sleeps().size() + trace.sends().size();
        events = new Events(
                trace, 2 * trace.runs().size() + calls + 2 * trace.chares().size());
        Table arrows = trace.arrows();
        for (int arrow = 0; arrow < arrows.size(); arrow++) {
            int wait = (int) arrows.get(arrow, Arrows.WAIT_ROW);
            if (wait != Trace.NOBODY && operationOfWait(wait).equals(Operations.START)) {
                forkedAt.put(wait, arrows.get(arrow, Arrows.SENT));
            }
        }
    }

    private String operationOfWait(int row) {
        return trace.labelOf(trace.waits(), row).operation();
    }

    Events build() {
        List<Trace.Lane> lanes = trace.lanes();
        Buckets lanesByChare = Buckets.of(
                events.chares(),
                IntStream.range(0, lanes.size()),
                lane -> lanes.get(lane).chare());
        for (int chare = 0; chare < events.chares(); chare++) {
            List<Slice> slices = new ArrayList<>();
            lanesByChare.stream(chare).forEach(lane -> collect(lane, slices));
            slices.sort(IN_ORDER);
            addChare(trace.chares().get(chare), slices);
            events.first[chare + 1] = size;
        }
        return events;
    }

    private void collect(int lane, List<Slice> slices) {
        for (EventType type : List.of(EventType.BEGIN, EventType.SEND, EventType.WAIT, EventType.SLEEP)) {
            Table table = events.tableOf(type);
            for (int row = Trace.firstStartingFrom(table, lane, 0);
                    row < table.size() && table.get(row, LANE) == lane && table.get(row, START) <= trace.wholeNanos();
                    row++) {
                slices.add(new Slice(
                        type,
                        lane,
                        row,
                        table.get(row, START),
                        trace.countedEnd(table, row),
                        table.get(row, Trace.ORDER)));
            }
        }
    }

    private void addChare(Trace.Chare chare, List<Slice> slices) {
        chareStart = size;
        run = null;
        if (!slices.isEmpty() && chare.kind() == Trace.Kind.INBOX && slices.getFirst().type != EventType.BEGIN) {
            // An inbox has no run, and is taken to begin with its first call.
            Slice call = slices.getFirst();
            add(EventType.BEGIN, call.lane, Trace.NOBODY, call.start, call.start);
        }
        for (int at = 0; at < slices.size(); at++) {
            Slice slice = slices.get(at);
            if (slice.type != EventType.BEGIN) {
                addCall(slice);
            } else if (at + 1 < slices.size() && isCauseOfRun(chare, slices.get(at + 1))) {
                beginRun(slice, slices.get(++at));
            } else {
                beginRun(slice, null);
            }
        }
        if (run != null) {
            endRun();
        } else if (size > chareStart) {
            add(EventType.END, events.lane[size - 1], Trace.NOBODY, lastEnd(), lastEnd());
        }
    }

    /** An element and a queued fork have no thread to wait on. Their run begins with the receive of what made them run. */
    private boolean isCauseOfRun(Trace.Chare chare, Slice next) {
        return next.type == EventType.WAIT
                && operationOfWait(next.row)
                        .equals(chare.kind() == Trace.Kind.ELEMENT ? Operations.RECEIVE : Operations.START);
    }

    private void beginRun(Slice next, @Nullable Slice cause) {
        endRun();
        long ready = cause == null ? next.start : Math.min(next.start, forkedAt.getOrDefault(cause.row, next.start));
        int before = Trace.firstStartingFrom(coreWaits, next.lane, next.start) - 1;
        if (before >= 0 && coreWaits.get(before, LANE) == next.lane && Trace.endOf(coreWaits, before) > lastEnd()) {
            ready = Math.min(ready, coreWaits.get(before, START));
        }
        ready = Math.max(ready, lastEnd());
        if (cause == null) {
            add(EventType.BEGIN, next.lane, next.row, ready, ready);
        } else {
            add(EventType.WAIT, cause.lane, cause.row, size == chareStart ? ready : lastEnd(), ready);
        }
        run = next;
    }

    private void endRun() {
        Slice ending = run;
        if (ending != null) {
            long endNanos = Math.max(ending.end, lastEnd());
            add(EventType.END, ending.lane, ending.row, endNanos, endNanos);
            run = null;
        }
    }

    /** Leaves out what another thread did in the chare's name while the chare was in a call, as a timer does. */
    private void addCall(Slice call) {
        boolean isAfterRun = run != null && call.start > run.end;
        if (!isAfterRun && call.start >= lastEnd()) {
            add(call.type, call.lane, call.row, call.start, readyAfter(call));
        }
    }

    /** Returns the call's end without the wait for a core that it ends with, which is the last one that begins in it. */
    private long readyAfter(Slice call) {
        int last = Trace.firstStartingFrom(coreWaits, call.lane, call.end) - 1;
        boolean isInside =
                last >= 0 && coreWaits.get(last, LANE) == call.lane && coreWaits.get(last, START) >= call.start;
        return isInside
                ? call.end - (Math.min(call.end, Trace.endOf(coreWaits, last)) - coreWaits.get(last, START))
                : call.end;
    }

    private long lastEnd() {
        return size == chareStart ? 0 : events.end[size - 1];
    }

    private void add(EventType type, int lane, int row, long start, long end) {
        events.type[size] = type;
        events.lane[size] = lane;
        events.row[size] = row;
        events.start[size] = start;
        events.end[size] = end;
        if (run != null) {
            divideStretch(run, start);
        }
        size++;
    }

    /** Divides the time from the last event until {@code to}. What lies before the start of the run was queued. */
    private void divideStretch(Slice within, long to) {
        int previous = size - 1;
        long returned = events.type[previous] == EventType.BEGIN
                ? within.start
                : Trace.endOf(events.tableOf(events.type[previous]), events.row[previous]);
        long from = Math.clamp(returned, Math.min(lastEnd(), to), to);
        long queued = 0;
        long preempted = 0;
        for (int row = Math.max(0, Trace.firstStartingFrom(coreWaits, within.lane, from) - 1);
                row < coreWaits.size();
                row++) {
            long lane = coreWaits.get(row, LANE);
            if (lane > within.lane || (lane == within.lane && coreWaits.get(row, START) >= to)) {
                break;
            }
            long overlap = lane < within.lane
                    ? 0
                    : Math.min(to, Trace.endOf(coreWaits, row)) - Math.max(from, coreWaits.get(row, START));
            overlap = Math.clamp(overlap, 0, to - from - queued - preempted);
            if (trace.labelOf(coreWaits, row).operation().equals(Operations.PREEMPTED)) {
                preempted += overlap;
            } else {
                queued += overlap;
            }
        }
        events.preempted[size] = preempted;
        events.computing[size] = to - from - queued - preempted;
        events.queued[size] = from - lastEnd() + queued;
    }
}
