package io.tempo.cli.report;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds a trace of two nodes whose chares have names. Times are in microseconds. */
final class TraceText {
    private final List<String> events = new ArrayList<>();
    private final Map<Integer, Integer> nodes = new HashMap<>();
    private String moreHeader = "";

    TraceText header(String fields) {
        moreHeader += "," + fields;
        return this;
    }

    /** The chare's later slices lie on this node. */
    TraceText run(int tid, String name, int node, long from, long to) {
        nodes.put(tid, node);
        events.add("""
                {"ph":"M","name":"thread_name","pid":%d,"tid":%d,"args":{"name":%s}}""".formatted(node, tid, quoted(name)));
        return slice("run", tid, "run", "", from, to, "");
    }

    TraceText waits(int tid, String operation, long from, long to) {
        return slice("wait", tid, operation, "", from, to, "");
    }

    TraceText sleeps(int tid, long from, long to) {
        return slice("sleep", tid, "sleep", "", from, to, "");
    }

    TraceText lacksCore(int tid, long from, long to) {
        return slice("core", tid, "queued", "", from, to, "");
    }

    TraceText sends(int sender, int receiver, String operation, String tag, long bytes, long at) {
        return slice("send", sender, operation, tag, at, at, ",\"bytes\":" + bytes + ",\"peer\":" + receiver);
    }

    /** Adds a send, the receive that waits for it, and the arrow between them. */
    TraceText message(int sender, int receiver, String tag, long bytes, long sent, long waitsFrom, long received) {
        sends(sender, receiver, "send", tag, bytes, sent);
        slice("wait", receiver, "receive", tag, waitsFrom, received, ",\"bytes\":" + bytes + ",\"peer\":" + sender);
        return arrow(sender, sent, receiver, received);
    }

    /** A reply's send names no receiver. */
    TraceText reply(int sender, int receiver, long bytes, long sent, long waitsFrom, long received) {
        slice("send", sender, "reply", "", sent, sent, ",\"bytes\":" + bytes);
        slice("wait", receiver, "ask", "", waitsFrom, received, ",\"peer\":" + sender);
        return arrow(sender, sent, receiver, received);
    }

    private TraceText arrow(int sender, long sent, int receiver, long received) {
        int id = events.size();
        String end = """
                {"ph":"%s","cat":"message","name":"message","id":%d,"pid":%d,"tid":%d,"ts":%d}""";
        events.add(end.formatted("s", id, nodes.get(sender), sender, sent));
        events.add(end.formatted("f", id, nodes.get(receiver), receiver, received));
        return this;
    }

    private TraceText slice(String category, int tid, String operation, String tag, long from, long to, String more) {
        String name = quoted((operation + " " + tag).strip());
        String args = "\"op\":" + quoted(operation) + (tag.isEmpty() ? "" : ",\"tag\":" + quoted(tag)) + more;
        events.add("""
                {"ph":"X","cat":"%s","name":%s,"pid":%d,"tid":%d,"ts":%d,"dur":%d,"args":{%s}}""".formatted(category, name, nodes.get(tid), tid, from, to - from, args));
        return this;
    }

    private static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    Path writeTo(Path file) throws IOException {
        return Files.writeString(file, Traces.trace(moreHeader, events));
    }
}
