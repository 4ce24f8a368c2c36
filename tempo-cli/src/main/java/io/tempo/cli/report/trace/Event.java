package io.tempo.cli.report.trace;

import static io.tempo.cli.report.trace.Json.ABSENT;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One element of {@code traceEvents}, as it stands in the file. Its keys may come in any order. */
final class Event {
    String phase = "";
    String category = "";
    String name = "";
    String givenName = "";
    String operation = "";

    @Nullable
    String tag;

    String kind = "";
    long group = ABSENT;
    long call = Trace.NOBODY;
    long node = ABSENT;
    long chare = ABSENT;
    long startNanos = ABSENT;
    long durationNanos = ABSENT;
    long flowId = ABSENT;
    long peer = Trace.NOBODY;
    long bytes;

    private @Nullable JobEventArguments jobArguments;

    private Event() {}

    /** Made on demand, since few events have any. */
    JobEventArguments jobArguments() {
        if (jobArguments == null) {
            jobArguments = new JobEventArguments();
        }
        return jobArguments;
    }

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
            case "op" -> operation = Json.text(json);
            case "tag" -> tag = Json.text(json);
            case "kind" -> kind = Json.text(json);
            case "group" -> group = Json.integer(json);
            case "call" -> call = Math.max(Trace.NOBODY, Json.integer(json));
            case "peer" -> peer = Math.max(Trace.NOBODY, Json.integer(json));
            case "bytes" -> bytes = Math.max(0, Json.integer(json));
            default -> jobArguments().read(key, json);
        }
    }
}
