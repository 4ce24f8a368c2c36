package io.tempo.cli.report.events;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tempo.cli.report.trace.JobEvent;
import io.tempo.cli.report.trace.Trace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's events in the order of their starts, with the effect of each move.
 *
 * @param dropped how many events the job could not keep
 * @param areInferred whether the trace has no job events, so that these are only the moves that its runs reveal
 */
public record EventList(List<Entry> entries, long dropped, boolean areInferred) {
    /** Only a move has an effect. */
    public record Entry(JobEvent event, @Nullable MoveEffect effect) {}

    public static EventList of(Trace trace) {
        boolean areInferred = trace.header().version() == 1;
        List<JobEvent> events = areInferred ? MovesInRuns.of(trace) : trace.jobEvents();
        Map<Integer, MoveJudge> judges = new HashMap<>();
        List<Entry> entries = new ArrayList<>();
        for (JobEvent event : events) {
            JobEvent.Move move = event.move();
            entries.add(new Entry(
                    event,
                    move == null
                            ? null
                            : judges.computeIfAbsent(
                                            event.group(),
                                            group -> new MoveJudge(trace, events, group, move.isOfElements()))
                                    .effectOf(event)));
        }
        return new EventList(entries, trace.header().droppedJobEvents(), areInferred);
    }

    /** Writes the object that the page has as {@code report.events}. */
    public void writeTo(JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeNumberField("dropped", dropped);
        json.writeBooleanField("areInferred", areInferred);
        json.writeArrayFieldStart("list");
        for (Entry entry : entries) {
            json.writeStartObject();
            write(entry.event, json);
            if (entry.effect != null) {
                write(entry.effect, json);
            }
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void write(JobEvent event, JsonGenerator json) throws IOException {
        json.writeStringField("kind", event.kind().name().toLowerCase(Locale.ROOT));
        json.writeNumberField("start", event.startNanos());
        json.writeNumberField("duration", event.durationNanos());
        json.writeStringField("array", event.array());
        json.writeNumberField("step", event.step());
        json.writeNumberField("bytes", event.bytes());
        json.writeStringField("detail", event.detail());
        json.writeFieldName("nodes");
        json.writeArray(
                event.nodes().stream().mapToLong(Long::longValue).toArray(),
                0,
                event.nodes().size());
        JobEvent.Move move = event.move();
        if (move != null) {
            write(move, json);
        }
    }

    private static void write(JobEvent.Move move, JsonGenerator json) throws IOException {
        json.writeBooleanField("isOfElements", move.isOfElements());
        json.writeStringField("reason", move.reason());
        json.writeNumberField("count", move.count());
        json.writeArrayFieldStart("routes");
        for (JobEvent.Route route : move.routes()) {
            json.writeStartObject();
            json.writeNumberField("from", route.from());
            json.writeNumberField("to", route.to());
            json.writeNumberField("count", route.count());
            json.writeStringField("which", route.which());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void write(MoveEffect effect, JsonGenerator json) throws IOException {
        json.writeStringField("verdict", effect.verdict().name());
        json.writeNumberField("beforeNanos", effect.beforeNanos());
        json.writeNumberField("afterNanos", effect.afterNanos());
        json.writeNumberField("unitsBefore", effect.unitsBefore());
        json.writeNumberField("unitsAfter", effect.unitsAfter());
    }
}
