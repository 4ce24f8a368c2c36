package io.tempo.internal.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.typesafe.config.ConfigUtil;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.trace.Activity.Category;
import io.tempo.internal.trace.Events.Event;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Writes the events of all nodes in the Chrome trace format. The same records always give the same bytes. */
public final class TraceWriter {
    private static final int VERSION = 2;

    private static final Comparator<ChareRef> DISPLAY_ORDER = Comparator.comparingInt(
                    (ChareRef chare) -> chare.id().creator())
            .thenComparingLong(chare -> chare.id().counter())
            .thenComparingInt(ChareRef::index)
            .thenComparing(chare -> chare.id().elementName());

    private final Writer out;
    private final List<Recording> byNode;
    private final Map<ChareRef, Integer> threadIds = new TreeMap<>(DISPLAY_ORDER);

    /** By channel, its sends and its receives. */
    private final Map<Long, List<ArrowEnd>> departures = new HashMap<>();

    private final Map<Long, List<ArrowEnd>> arrivals = new LinkedHashMap<>();
    private final Map<Id, Integer> groups = new HashMap<>();
    private final Map<Long, Integer> collectiveCalls = new HashMap<>();

    /** By short-lived inbox, the chare for which it made a call. */
    private final Map<ChareRef, ChareRef> shownAs = new HashMap<>();

    private final BitSet namedSomewhere = new BitSet();

    private long arrows;
    private String separator = "\n";

    private record ArrowEnd(int node, int threadId, long atNanos) {}

    private TraceWriter(Writer out, List<Recording> byNode) {
        this.out = out;
        this.byNode = byNode;
    }

    public static void write(Path file, List<Recording> byNode, boolean isSimulated) throws IOException {
        try (Writer out = new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), UTF_8))) {
            new TraceWriter(out, byNode).write(isSimulated);
        }
    }

    private void write(boolean isSimulated) throws IOException {
        byNode.forEach(recording -> recording.chares().forEach(this::noteInbox));
        byNode.forEach(recording -> recording.chares().forEach(totals -> threadIds.put(shown(totals), 0)));
        AtomicInteger count = new AtomicInteger();
        threadIds.replaceAll((chare, none) -> count.incrementAndGet());

        out.write("{\"otherData\":" + header(isSimulated) + ",\n\"displayTimeUnit\":\"ns\",\n\"traceEvents\":[");
        for (int node = 0; node < byNode.size(); node++) {
            emit("{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":" + node + ",\"args\":{\"name\":\"node " + node
                    + "\"}}");
            writeSlices(node);
        }
        for (Map.Entry<ChareRef, Integer> chare : threadIds.entrySet()) {
            if (!namedSomewhere.get(chare.getValue())) {
                writeName(chare.getKey().node(), chare.getValue(), chare.getKey());
            }
        }
        // The events of a lost node are missing, so sends and receives can no longer be paired by their order.
        if (byNode.stream().noneMatch(Recording::isLost)) {
            writeArrows();
        }
        out.write("\n]}\n");
    }

    private void noteInbox(ChareTotals totals) {
        ChareRef chare = totals.shownAs;
        if (chare != null) {
            shownAs.put(totals.chare, chare);
        }
    }

    private ChareRef shown(ChareTotals totals) {
        return shownAs.getOrDefault(totals.chare, totals.chare);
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
                + ",\"lost\":"
                + IntStream.range(0, byNode.size())
                        .filter(node -> byNode.get(node).isLost())
                        .boxed()
                        .toList()
                + ",\"links\":" + links + "}";
    }

    private int threadIdOf(ChareTotals totals) {
        return requireNonNull(threadIds.get(shown(totals)));
    }

    private static String place(int node, int threadId) {
        return "\"pid\":" + node + ",\"tid\":" + threadId;
    }

    private void writeSlices(int node) throws IOException {
        Recording recording = byNode.get(node);
        Map<Integer, Activity> activities = new HashMap<>();
        recording.activities().forEach(totals -> activities.put(totals.index, totals.activity));
        int indices = recording.chares().isEmpty() ? 0 : recording.chares().getLast().index + 1;
        int[] ids = new int[indices];
        ChareRef[] chares = new ChareRef[indices];
        for (ChareTotals totals : recording.chares()) {
            ids[totals.index] = threadIdOf(totals);
            chares[totals.index] = totals.chare;
        }
        for (Events part : recording.events()) {
            writeSlices(node, part, activities, chares, ids);
        }
    }

    private void writeSlices(int node, Events events, Map<Integer, Activity> activities, ChareRef[] chares, int[] ids)
            throws IOException {
        BitSet named = new BitSet();
        for (int row = 0; row < events.size(); row++) {
            Event event = events.get(row);
            Activity activity = requireNonNull(activities.get(event.activity()));
            String place = place(node, ids[event.chare()]);
            if (!named.get(event.chare())) {
                named.set(event.chare());
                writeName(node, ids[event.chare()], chares[event.chare()]);
            }
            String name = activity.operation() + (activity.tag() == null ? "" : " " + activity.tag());
            emit("{\"ph\":\"X\",\"cat\":\"" + activity.category().name().toLowerCase(Locale.ROOT) + "\",\"name\":"
                    + ConfigUtil.quoteString(name) + "," + place + ",\"ts\":" + micros(event.startNanos()) + ",\"dur\":"
                    + micros(event.endNanos() - event.startNanos()) + arguments(activity, event, ids) + "}");
            if (event.channel() != Channels.NONE && !Channels.isCollectiveCall(event.channel())) {
                (activity.category() == Category.SEND ? departures : arrivals)
                        .computeIfAbsent(event.channel(), channel -> new ArrayList<>(1))
                        .add(new ArrowEnd(node, ids[event.chare()], event.endNanos()));
            }
        }
    }

    private void writeName(int node, int threadId, ChareRef chare) throws IOException {
        namedSomewhere.set(threadId);
        emit("{\"ph\":\"M\",\"name\":\"thread_name\"," + place(node, threadId) + ",\"args\":{\"name\":"
                + ConfigUtil.quoteString(chare.toString()) + ",\"kind\":\""
                + chare.id().kind().name().toLowerCase(Locale.ROOT)
                + "\",\"group\":" + groups.computeIfAbsent(chare.id().keyedArray(), id -> groups.size()) + "}}");
    }

    private String arguments(Activity activity, Event event, int[] ids) {
        if (activity.category() == Category.RUN || activity.category() == Category.CORE) {
            return "";
        }
        boolean hasPeer = event.peer() != Events.NO_CHARE;
        return ",\"args\":{\"op\":" + ConfigUtil.quoteString(activity.operation())
                + (activity.tag() == null ? "" : ",\"tag\":" + ConfigUtil.quoteString(activity.tag()))
                + ",\"bytes\":" + event.bytes()
                + (hasPeer ? ",\"peer\":" + ids[event.peer()] : "")
                + (hasPeer && activity.category() == Category.WAIT ? ",\"blamed\":" + micros(event.blamedNanos()) : "")
                + (Channels.isCollectiveCall(event.channel())
                        ? ",\"call\":"
                                + collectiveCalls.computeIfAbsent(event.channel(), call -> collectiveCalls.size())
                        : "")
                + "}";
    }

    private void writeArrows() throws IOException {
        for (Map.Entry<Long, List<ArrowEnd>> channel : arrivals.entrySet()) {
            List<ArrowEnd> sent = inOrder(departures.getOrDefault(channel.getKey(), List.of()));
            List<ArrowEnd> received = inOrder(channel.getValue());
            for (int at = 0; at < Math.min(sent.size(), received.size()); at++) {
                ArrowEnd from = sent.get(at);
                ArrowEnd to = received.get(at);
                String arrow = "\"cat\":\"message\",\"name\":\"message\",\"id\":" + ++arrows + ",";
                emit("{\"ph\":\"s\"," + arrow + place(from.node, from.threadId) + ",\"ts\":" + micros(from.atNanos)
                        + "}");
                // The clocks of two hosts can differ by more than a message takes.
                emit("{\"ph\":\"f\",\"bp\":\"e\"," + arrow + place(to.node, to.threadId) + ",\"ts\":"
                        + micros(Math.max(from.atNanos, to.atNanos)) + "}");
            }
        }
    }

    /** Sorts by time, since a chare that moved has events on several nodes. */
    private static List<ArrowEnd> inOrder(List<ArrowEnd> ends) {
        return ends.stream().sorted(Comparator.comparingLong(ArrowEnd::atNanos)).toList();
    }

    private void emit(String event) throws IOException {
        out.write(separator);
        out.write(event);
        separator = ",\n";
    }

    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }
}
