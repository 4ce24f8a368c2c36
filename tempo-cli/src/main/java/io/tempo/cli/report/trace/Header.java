package io.tempo.cli.report.trace;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The trace's {@code otherData}, which holds the facts about the whole job. */
public final class Header {
    private static final int NEWEST_VERSION = 2;
    private static final int MAX_NODES = 1 << 20;

    public record Link(int from, int to, long packets, long bytes) {}

    private String format = "";
    private long version;
    private long nodes;
    private boolean simulated;
    private long dropped;
    private long droppedJobEvents;
    private long completeUntilNanos = Json.ABSENT;
    private final List<long[]> links = new ArrayList<>();

    private long[] lost = {};
    private long[] cores = {};

    private Header() {}

    static Header read(JsonParser json) throws IOException {
        Header header = new Header();
        Json.forEachField(json, key -> header.readField(key, json));
        header.check();
        return header;
    }

    private void readField(String key, JsonParser json) throws IOException {
        switch (key) {
            case "format" -> format = Json.text(json);
            case "version" -> version = Json.integer(json);
            case "nodes" -> nodes = Json.integer(json);
            case "simulated" -> simulated = json.hasToken(JsonToken.VALUE_TRUE);
            case "dropped" -> dropped = Math.max(0, Json.integer(json));
            case "droppedJobEvents" -> droppedJobEvents = Math.max(0, Json.integer(json));
            case "completeUntil" -> completeUntilNanos = Json.microsAsNanos(json);
            case "cores" -> cores = readIntegers(json);
            case "lost" -> lost = readIntegers(json);
            case "links" -> Json.forEachElement(json, () -> links.add(readIntegers(json)));
            default -> {}
        }
    }

    private static long[] readIntegers(JsonParser json) throws IOException {
        LongStream.Builder integers = LongStream.builder();
        Json.forEachElement(json, () -> integers.add(Json.integer(json)));
        return integers.build().toArray();
    }

    private void check() {
        if (!format.equals("tempo-trace")) {
            throw BadTraceException.foreign();
        }
        if (version > NEWEST_VERSION) {
            throw new BadTraceException("is a trace of version " + version + ", and this Tempo reads up to version "
                    + NEWEST_VERSION + ". Use a newer Tempo.");
        }
        if (version < 1 || nodes < 1 || nodes > MAX_NODES) {
            throw BadTraceException.damaged("its otherData has no valid version and node count");
        }
        if (!links.stream().allMatch(this::isLink)) {
            throw BadTraceException.damaged("a link is not [from, to, packets, bytes] between two of its nodes");
        }
    }

    private boolean isLink(long[] link) {
        return link.length >= 4
                && Arrays.stream(link, 0, 4).allMatch(n -> n >= 0)
                && Math.max(link[0], link[1]) < nodes;
    }

    public int version() {
        return (int) version;
    }

    /** Returns the nodes whose events are missing. */
    public List<Long> lostNodes() {
        return Arrays.stream(lost).boxed().toList();
    }

    public long droppedJobEvents() {
        return droppedJobEvents;
    }

    public int nodes() {
        return (int) nodes;
    }

    /** Returns how many chares of a node can compute at once, or zero if the trace does not say. */
    public int coresOf(int node) {
        return node < cores.length ? Math.clamp(cores[node], 0, Integer.MAX_VALUE) : 0;
    }

    public boolean simulated() {
        return simulated;
    }

    /** Returns a sentence, or an empty text if no node was lost. */
    public String lossNote() {
        String nodeList = Arrays.stream(lost).mapToObj(String::valueOf).collect(Collectors.joining(", "));
        return lost.length == 0
                ? ""
                : "The job lost " + (lost.length == 1 ? "node " : "nodes ") + nodeList
                        + ", so the trace lacks what happened there, and "
                        + (version == 1 ? "has no arrows." : "any arrows after a move or a rollback.");
    }

    public long dropped() {
        return dropped;
    }

    /**
     * Returns the time in the file up to which no event was dropped. It is unlimited if none was, or if the trace does
     * not say.
     */
    long completeUntilNanos() {
        return dropped > 0 && completeUntilNanos != Json.ABSENT ? completeUntilNanos : Long.MAX_VALUE;
    }

    public List<Link> links() {
        return links.stream()
                .map(link -> new Link((int) link[0], (int) link[1], link[2], link[3]))
                .toList();
    }
}
