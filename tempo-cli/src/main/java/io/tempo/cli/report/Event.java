package io.tempo.cli.report;

import static io.tempo.cli.report.Json.ABSENT;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;

/** One element of {@code traceEvents}, as it stands in the file. Its keys may come in any order. */
final class Event {
    String phase = "";
    String category = "";
    String name = "";
    String givenName = "";
    long node = ABSENT;
    long chare = ABSENT;
    long startNanos = ABSENT;
    long durationNanos = ABSENT;
    long flowId = ABSENT;
    long peer = Trace.NOBODY;
    long bytes;
    long blamedNanos = ABSENT;

    private Event() {}

    static Event read(JsonParser json) throws IOException {
        Event event = new Event();
        Json.forEachField(json, key -> event.readField(key, json));
        return event;
    }

    private void readField(String key, JsonParser json) throws IOException {
        switch (key) {
            case "ph" -> phase = Json.text(json);
            case "cat" -> category = Json.text(json);
            case "name" -> name = Json.text(json);
            case "pid" -> node = Json.integer(json);
            case "tid" -> chare = Json.integer(json);
            case "ts" -> startNanos = Json.microsAsNanos(json);
            case "dur" -> durationNanos = Json.microsAsNanos(json);
            case "id" -> flowId = Json.integer(json);
            case "args" -> Json.forEachField(json, argument -> readArgument(argument, json));
            default -> {}
        }
    }

    private void readArgument(String key, JsonParser json) throws IOException {
        switch (key) {
            case "name" -> givenName = Json.text(json);
            case "peer" -> peer = Math.max(Trace.NOBODY, Json.integer(json));
            case "blamed" -> blamedNanos = Math.max(0, Json.microsAsNanos(json));
            case "bytes" -> bytes = Math.max(0, Json.integer(json));
            default -> {}
        }
    }
}
