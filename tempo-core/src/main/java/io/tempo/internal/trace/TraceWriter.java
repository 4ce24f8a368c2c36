package io.tempo.internal.trace;

import static io.tempo.internal.trace.TraceOutput.micros;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tempo.internal.trace.job.JobHistory;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Writes the events of all nodes in the Chrome trace format. The same records always give the same bytes. */
public final class TraceWriter {
    private static final int VERSION = 2;

    private final List<Recording> byNode;
    private final JobHistory history;

    private TraceWriter(List<Recording> byNode, JobHistory history) {
        this.byNode = byNode;
        this.history = history;
    }

    public static void write(Path file, List<Recording> byNode, JobHistory history, boolean isSimulated)
            throws IOException {
        TraceWriter trace = new TraceWriter(byNode, history);
        try (Writer out = new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), UTF_8))) {
            out.write("{\"otherData\":" + trace.header(isSimulated)
                    + ",\n\"displayTimeUnit\":\"ns\",\n\"traceEvents\":[");
            trace.writeEvents(new TraceOutput(out));
            out.write("\n]}\n");
        }
    }

    private void writeEvents(TraceOutput out) throws IOException {
        ChareNumbers chares = new ChareNumbers(byNode);
        List<NodeSlices> nodes = IntStream.range(0, byNode.size())
                .mapToObj(node -> new NodeSlices(node, byNode.get(node), chares))
                .toList();
        SliceWriter slices = new SliceWriter(out, chares);
        ArrowWriter arrows = new ArrowWriter(out, nodes, orderedUntilNanos());
        for (int node = 0; node < nodes.size(); node++) {
            out.processName(node, "node " + node);
            nodes.get(node).forEach(slice -> {
                slices.write(slice);
                arrows.writeStartOf(slice);
            });
        }
        slices.writeMissingNames();
        arrows.writeEnds();
        new JobEventWriter(out, chares, nodes.size()).write(history.events());
    }

    /**
     * Returns the time until which sends and receives pair up by their order. A rollback drops some messages, and delivers
     * others again. And a chare that has moved may have done some of its sends or receives on a node whose events are lost.
     */
    private long orderedUntilNanos() {
        return byNode.stream().anyMatch(Recording::isLost)
                ? Math.min(history.firstRollbackNanos(), history.firstMoveNanos())
                : history.firstRollbackNanos();
    }

    private String header(boolean isSimulated) {
        StringJoiner links = new StringJoiner(",", "[", "]");
        for (int node = 0; node < byNode.size(); node++) {
            for (Recording.Traffic link : byNode.get(node).traffic()) {
                links.add("[" + node + "," + link.peer() + "," + link.packets() + "," + link.bytes() + "]");
            }
        }
        OptionalLong completeUntil = byNode.stream()
                .filter(recording -> recording.dropped() > 0)
                .mapToLong(Recording::completeUntilNanos)
                .min();
        return "{\"format\":\"tempo-trace\",\"version\":" + VERSION + ",\"nodes\":" + byNode.size() + ",\"simulated\":"
                + isSimulated + ",\"cores\":"
                + byNode.stream().map(Recording::cores).toList() + ",\"dropped\":"
                + byNode.stream().mapToLong(Recording::dropped).sum()
                + (completeUntil.isPresent() ? ",\"completeUntil\":" + micros(completeUntil.getAsLong()) : "")
                + ",\"droppedJobEvents\":" + history.dropped()
                + ",\"lost\":"
                + IntStream.range(0, byNode.size())
                        .filter(node -> byNode.get(node).isLost())
                        .boxed()
                        .toList()
                + ",\"links\":" + links + "}";
    }
}
