package io.tempo.internal.trace;

import static io.tempo.internal.trace.TraceOutput.nameOf;
import static io.tempo.internal.trace.TraceOutput.quote;
import static java.util.stream.Collectors.joining;

import io.tempo.internal.address.Id;
import io.tempo.internal.trace.TraceOutput.Track;
import io.tempo.internal.trace.job.JobEvent;
import io.tempo.internal.trace.job.Transfers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the job's events as slices of a process of their own, named "job". */
final class JobEventWriter {
    private final TraceOutput out;
    private final ChareNumbers chares;
    private final int pid;

    /** By track, the end of its last slice. Perfetto does not allow two slices of one track to overlap in part. */
    private final List<Long> trackEnds = new ArrayList<>();

    /** @param subject what the slice's name has after the kind of event */
    private record Text(String event, String subject, String arguments) {}

    JobEventWriter(TraceOutput out, ChareNumbers chares, int pid) {
        this.out = out;
        this.chares = chares;
        this.pid = pid;
    }

    /** Takes the events in the order of their starts. */
    void write(List<JobEvent> events) throws IOException {
        if (!events.isEmpty()) {
            out.processName(pid, "job");
            out.event("\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":" + pid + ",\"args\":{\"sort_index\":-1}");
        }
        for (JobEvent event : events) {
            Text text = textOf(event.facts());
            out.slice(
                    "job",
                    text.event + " of " + text.subject,
                    freeTrackFor(event),
                    event.startNanos(),
                    event.endNanos(),
                    "\"event\":\"" + text.event + "\"," + text.arguments);
        }
    }

    private Track freeTrackFor(JobEvent event) throws IOException {
        int row = 0;
        while (row < trackEnds.size() && trackEnds.get(row) > event.startNanos()) {
            row++;
        }
        Track track = new Track(pid, chares.count() + 1 + row);
        if (row == trackEnds.size()) {
            trackEnds.add(0L);
            out.event("\"ph\":\"M\",\"cat\":\"job\",\"name\":\"thread_name\"," + track.toJson()
                    + ",\"args\":{\"name\":\"events\"}");
        }
        trackEnds.set(row, event.endNanos());
        return track;
    }

    private Text textOf(JobEvent.Facts facts) {
        return switch (facts) {
            case JobEvent.Move move -> ofArray("move", move.array(), argumentsOf(move));
            case JobEvent.Checkpoint saved ->
                ofArray("checkpoint", saved.array(), "\"step\":" + saved.step() + ",\"bytes\":" + saved.bytes());
            case JobEvent.Restart restart ->
                restart.lostNodes().isEmpty()
                        ? ofArray("resume", restart.array(), "\"step\":" + restart.step())
                        : ofArray(
                                "recovery",
                                restart.array(),
                                "\"step\":" + restart.step() + ",\"lost\":" + restart.lostNodes());
            case JobEvent.Join join -> ofNode("join", join.node(), "");
            case JobEvent.Leave leave -> ofNode("leave", leave.node(), "");
            case JobEvent.Loss loss -> ofNode("loss", loss.node(), detail(loss.reason()));
        };
    }

    private Text ofArray(String event, @Nullable Id array, String arguments) {
        return array == null
                ? new Text(event, "the phases", arguments)
                : new Text(
                        event,
                        array.toString(),
                        "\"array\":" + quote(array.toString()) + ",\"group\":" + chares.groupOf(array) + ","
                                + arguments);
    }

    private static Text ofNode(String event, int node, String moreArguments) {
        return new Text(event, "node " + node, "\"node\":" + node + moreArguments);
    }

    private static String detail(String text) {
        return text.isEmpty() ? "" : ",\"detail\":" + quote(text);
    }

    private static String argumentsOf(JobEvent.Move move) {
        return (move.step().isPresent() ? "\"step\":" + move.step().getAsLong() + "," : "")
                + "\"reason\":\"" + nameOf(move.reason()) + "\"" + detail(move.detail())
                + ",\"count\":" + move.transfers().count()
                + move.transfers().routes().stream()
                        .map(JobEventWriter::toJson)
                        .collect(joining(",", ",\"routes\":[", "]"));
    }

    private static String toJson(Transfers.Route route) {
        return "{\"from\":" + route.from() + ",\"to\":" + route.to() + ",\"count\":" + route.count() + ",\"which\":"
                + quote(String.join(", ", route.names()) + (route.hasMore() ? ", ..." : "")) + "}";
    }
}
