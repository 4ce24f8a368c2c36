package io.tempo.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** Texts of traces. Times are in microseconds. */
public final class Traces {
    private Traces() {}

    /** Every later version must open this file, so it never changes. */
    public static String version1() throws IOException {
        return resource("version-1.json");
    }

    static String resource(String name) throws IOException {
        return IOUtils.resourceToString("/io/tempo/cli/report/" + name, UTF_8);
    }

    static String trace(String moreHeader, List<String> events) {
        return """
                {"otherData":{"format":"tempo-trace","version":1,"nodes":2%s},"traceEvents":[%s]}""".formatted(moreHeader, String.join(",", events));
    }

    static String run(int node, int tid, long start, long duration) {
        return slice("run", node, tid, start, duration, "");
    }

    static String waitFor(int peer, int tid, long start, long duration) {
        return slice("wait", 0, tid, start, duration, "\"peer\":" + peer);
    }

    static String send(int tid, int peer, long start, long bytes) {
        return slice("send", 0, tid, start, 0, "\"peer\":" + peer + ",\"bytes\":" + bytes);
    }

    static String slice(String category, int node, int tid, long start, long duration, String args) {
        return """
                {"ph":"X","cat":"%s","name":"x","pid":%d,"tid":%d,"ts":%d,"dur":%d,"args":{%s}}""".formatted(category, node, tid, start, duration, args);
    }
}
