package io.tempo.cli.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.tempo.cli.report.analysis.Analysis;
import io.tempo.cli.report.analysis.Verdict;
import io.tempo.cli.report.events.EventList;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;

/** Writes the data that the page's scripts draw, as JSON that is safe inside a script element. */
final class PageData {
    private static final JsonFactory JSON =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final JsonGenerator json;

    private PageData(JsonGenerator json) {
        this.json = json;
    }

    static String json(String title, Trace trace, List<Load> nodes, Analysis analysis) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            PageData data = new PageData(json);
            json.writeStartObject();
            json.writeStringField("title", title);
            data.writeHeader(trace);
            data.writeVerdict(analysis.verdict());
            data.writeRoots(analysis.roots());
            json.writeBinaryField("criticalPath", analysis.criticalPath().pack());
            data.writeNodes(nodes, trace.header().lostNodes());
            data.writeOperations(OperationTotal.allIn(trace));
            json.writeBinaryField("chareTraffic", Traffic.betweenChares(trace).pack());
            json.writeBinaryField(
                    "nodeTraffic", Traffic.betweenNodes(trace.header()).pack());
            json.writeFieldName("events");
            EventList.of(trace).writeTo(json);
            data.writeNames(trace);
            data.writeTimeline(trace);
            json.writeEndObject();
        }
        // Only "<" can end a script element or open a comment in it, and JSON has it only within strings.
        return text.toString().replace("<", "\\u003c");
    }

    private void writeHeader(Trace trace) throws IOException {
        json.writeBooleanField("simulated", trace.header().simulated());
        json.writeNumberField("dropped", trace.header().dropped());
        json.writeStringField("lossNote", trace.header().lossNote());
        json.writeNumberField("endNanos", trace.endNanos());
        json.writeNumberField("wholeNanos", trace.wholeNanos());
    }

    private void writeVerdict(Verdict verdict) throws IOException {
        json.writeObjectFieldStart("verdict");
        json.writeStringField("text", verdict.text());
        writeNumbers("chares", verdict.chares());
        writeNumbers("nodes", verdict.nodes());
        json.writeEndObject();
    }

    private void writeNumbers(String key, List<Integer> numbers) throws IOException {
        json.writeArrayFieldStart(key);
        for (int number : numbers) {
            json.writeNumber(number);
        }
        json.writeEndArray();
    }

    private void writeRoots(List<Analysis.Root> roots) throws IOException {
        json.writeArrayFieldStart("roots");
        for (Analysis.Root root : roots) {
            json.writeStartObject();
            json.writeNumberField("chare", root.chare());
            json.writeStringField("name", root.name());
            json.writeNumberField("directNanos", root.directNanos());
            json.writeNumberField("indirectNanos", root.indirectNanos());
            json.writeNumberField("onPathNanos", root.onPathNanos());
            json.writeNumberField("ownNanos", root.ownNanos());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeNodes(List<Load> nodes, List<Long> lost) throws IOException {
        json.writeArrayFieldStart("nodes");
        for (int node = 0; node < nodes.size(); node++) {
            Load load = nodes.get(node);
            json.writeStartObject();
            json.writeBooleanField("isLost", lost.contains((long) node));
            json.writeNumberField("chares", load.chares());
            json.writeNumberField("computing", load.computingNanos());
            json.writeNumberField("core", load.coreWaitNanos());
            json.writeNumberField("waiting", load.waitingNanos());
            json.writeNumberField("sleeping", load.sleepingNanos());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeOperations(List<OperationTotal> totals) throws IOException {
        json.writeArrayFieldStart("operations");
        for (OperationTotal total : totals) {
            json.writeStartObject();
            json.writeStringField("operation", total.kind().operation());
            json.writeStringField("tag", total.kind().tag());
            json.writeBooleanField("hosted", total.kind().hosted());
            json.writeNumberField("calls", total.calls());
            json.writeNumberField("bytes", total.bytes());
            json.writeNumberField("waitedNanos", total.waitedNanos());
            json.writeNumberField("longestNanos", total.longestNanos());
            json.writeNumberField("longestWait", total.longestWait());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeNames(Trace trace) throws IOException {
        json.writeArrayFieldStart("chares");
        for (Trace.Chare chare : trace.chares()) {
            json.writeString(chare.name());
        }
        json.writeEndArray();
        json.writeArrayFieldStart("labels");
        for (Trace.Label label : trace.labels()) {
            json.writeStartObject();
            json.writeStringField("name", label.name());
            json.writeStringField("operation", label.operation());
            json.writeStringField("tag", label.tag());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeTimeline(Trace trace) throws IOException {
        Table lanes = new Table(2);
        trace.lanes().forEach(lane -> lanes.add(lane.node(), lane.chare()));
        json.writeBinaryField("lanes", lanes.pack());
        json.writeBinaryField("runs", trace.runs().pack(Trace.DURATION + 1));
        json.writeBinaryField("sleeps", trace.sleeps().pack(Trace.DURATION + 1));
        json.writeBinaryField("coreWaits", trace.coreWaits().pack(Trace.DURATION + 1));
        json.writeBinaryField("waits", trace.waits().pack(Trace.BYTES + 1));
        json.writeBinaryField("sends", trace.sends().pack(Trace.BYTES + 1));
        json.writeBinaryField("arrows", trace.arrows().pack());
    }
}
