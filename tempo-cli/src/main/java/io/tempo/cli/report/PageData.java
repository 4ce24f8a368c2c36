package io.tempo.cli.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.tempo.cli.report.Stragglers.Straggler;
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

    static String json(String title, Trace trace, List<Load> nodes, Stragglers stragglers) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            PageData data = new PageData(json);
            json.writeStartObject();
            json.writeStringField("title", title);
            data.writeHeader(trace);
            data.writeStragglers(stragglers);
            data.writeNodes(nodes);
            data.writeTraffic("chareTraffic", Traffic.betweenChares(trace));
            data.writeTraffic("nodeTraffic", Traffic.betweenNodes(trace.header()));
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

    private void writeStragglers(Stragglers stragglers) throws IOException {
        json.writeStringField("headline", stragglers.headline());
        json.writeBooleanField("oneStandsOut", stragglers.oneStandsOut());
        json.writeArrayFieldStart("stragglers");
        for (Straggler straggler : stragglers.worst()) {
            json.writeStartObject();
            json.writeNumberField("chare", straggler.chare());
            json.writeStringField("name", straggler.nameAndPlace());
            json.writeNumberField("delayNanos", straggler.delayNanos());
            json.writeNumberField("causedNanos", straggler.causedNanos());
            json.writeNumberField("waitedNanos", straggler.waitedNanos());
            json.writeNumberField("computingNanos", straggler.load().computingNanos());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeNodes(List<Load> nodes) throws IOException {
        json.writeArrayFieldStart("nodes");
        for (Load load : nodes) {
            json.writeStartObject();
            json.writeNumberField("chares", load.chares());
            json.writeNumberField("computing", load.computingNanos());
            json.writeNumberField("waiting", load.waitingNanos());
            json.writeNumberField("sleeping", load.sleepingNanos());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeTraffic(String key, Traffic traffic) throws IOException {
        json.writeObjectFieldStart(key);
        json.writeNumberField("partiesPerBin", traffic.partiesPerBin());
        json.writeFieldName("counts");
        json.writeArray(traffic.counts(), 0, traffic.counts().length);
        json.writeFieldName("bytes");
        json.writeArray(traffic.bytes(), 0, traffic.bytes().length);
        json.writeEndObject();
    }

    private void writeTimeline(Trace trace) throws IOException {
        writeStrings("chares", trace.chares().stream().map(Trace.Chare::name).toList());
        writeStrings("labels", trace.labels().stream().map(Trace.Label::name).toList());
        Table lanes = new Table(2);
        trace.lanes().forEach(lane -> lanes.add(lane.node(), lane.chare()));
        json.writeBinaryField("lanes", lanes.pack());
        json.writeBinaryField("runs", trace.runs().pack(Trace.BYTES + 1));
        json.writeBinaryField("waits", trace.waits().pack(Trace.BYTES + 1));
        json.writeBinaryField("sleeps", trace.sleeps().pack(Trace.BYTES + 1));
        json.writeBinaryField("sends", trace.sends().pack(Trace.BYTES + 1));
        json.writeBinaryField("arrows", trace.arrows().pack());
    }

    private void writeStrings(String key, List<String> strings) throws IOException {
        json.writeFieldName(key);
        json.writeArray(strings.toArray(String[]::new), 0, strings.size());
    }
}
