package io.tempo.cli.report.trace;

import static io.tempo.cli.report.trace.Trace.NOBODY;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code args} that only a job event has, as they stand in the file. */
final class JobEventArguments {
    private String kind = "";
    private @Nullable String array;
    private long step = NOBODY;
    private final List<Long> nodes = new ArrayList<>();
    private String reason = "";
    private String detail = "";
    private long count;
    private final List<JobEvent.Route> routes = new ArrayList<>();

    void read(String key, JsonParser json) throws IOException {
        switch (key) {
            case "event" -> kind = Json.text(json);
            case "array" -> array = Json.text(json);
            case "step" -> step = numberIn(json);
            case "node" -> nodes.add(numberIn(json));
            case "lost" -> Json.forEachElement(json, () -> nodes.add(numberIn(json)));
            case "reason" -> reason = Json.text(json);
            case "detail" -> detail = Json.text(json);
            case "count" -> count = Math.max(0, Json.integer(json));
            case "routes" -> Json.forEachElement(json, () -> routes.add(readRoute(json)));
            default -> {}
        }
    }

    private static long numberIn(JsonParser json) throws IOException {
        return Math.max(NOBODY, Json.integer(json));
    }

    private static JobEvent.Route readRoute(JsonParser json) throws IOException {
        var route = new Object() {
            long from = NOBODY;
            long to = NOBODY;
            long count;
            String which = "";
        };
        Json.forEachField(json, key -> {
            switch (key) {
                case "from" -> route.from = numberIn(json);
                case "to" -> route.to = numberIn(json);
                case "count" -> route.count = Math.max(0, Json.integer(json));
                case "which" -> route.which = Json.text(json);
                default -> {}
            }
        });
        return new JobEvent.Route(route.from, route.to, route.count, route.which);
    }

    /** Returns nothing for a kind of event that only a later release knows. */
    Optional<JobEvent> toJobEvent(Event event, long originNanos, int group) {
        return Arrays.stream(JobEvent.Kind.values())
                .filter(known -> known.name().equalsIgnoreCase(kind))
                .findFirst()
                .map(known -> new JobEvent(
                        known,
                        event.startNanos - originNanos,
                        event.durationNanos,
                        array,
                        group,
                        step,
                        event.bytes,
                        List.copyOf(nodes),
                        detail,
                        known == JobEvent.Kind.MOVE
                                ? new JobEvent.Move(step == NOBODY, reason, count, List.copyOf(routes))
                                : null));
    }
}
